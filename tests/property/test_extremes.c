/* Every kernel, past the points where a 32-bit sequence number or tick count would wrap. */
#include "run/run.h"
#include "scenario/models/catalogue.h"
#include "scenario/scenario_file.h"
#include "support/test.h"

static const char scenario_text[] =
    "{\"duration\": \"1000d\", \"hosts\": {\"box\": {\"kernel\": \"$kernel\", \"hz\": 1000}},"
    " \"params\": {\"kernel\": \"\", \"rounds\": 1, \"size\": 1, \"pause\": 0},"
    " \"connections\": {\"c\": {\"client\": {\"process\": \"a\", \"sndbuf\": \"1M\"},"
    "                           \"server\": {\"process\": \"b\", \"rcvbuf\": \"1M\"}}},"
    " \"processes\": {"
    "  \"a\": {\"host\": \"box\", \"program\": [{\"repeat\": \"$rounds\", \"do\": ["
    "    {\"sleep\": \"$pause\"}, {\"write\": 8}, {\"write\": \"$size\"}, {\"read\": 1}]}]},"
    "  \"b\": {\"host\": \"box\", \"program\": [{\"repeat\": \"$rounds\", \"do\": ["
    "    {\"read\": \"$size + 8\"}, {\"write\": 1}]}]}}}";

static Summary *finished_run(const char *kernel, const char *const *settings, int64_t bytes)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *choice = g_strconcat("kernel=", kernel, NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)settings);
    g_strv_builder_add(builder, choice);
    g_auto(GStrv) all = g_strv_builder_end(builder);
    g_autoptr(ScenarioFile) source = scenario_file_from_text(scenario_text, "long", NULL, NULL);
    g_autoptr(Scenario) scenario =
        scenario_build(source, &(ScenarioChanges){.settings = (const char *const *)all}, &error);
    g_assert_no_error(error);
    Summary *summary = scenario_run(scenario, NULL, NULL);
    g_assert_cmpint(summary->ended, ==, ENDED_FINISHED);
    g_assert_cmpint(summary->connections[0].from[SIDE_CLIENT].bytes, ==, bytes);
    return summary;
}

/* The largest segments, so that it takes few events. */
static void five_gibibytes(const void *kernel)
{
    summary_free(finished_run(kernel,
                              STRINGS("size=5GiB", "hosts.box.loopback_mtu=65535",
                                      "hosts.box.overrides.kernel.mss.max=0",
                                      "hosts.box.overrides.kernel.memory.cluster=64k"),
                              (INT64_C(5) << 30) + 8));
}

static void nine_hundred_days(const void *kernel)
{
    g_autoptr(Summary) summary =
        finished_run(kernel, STRINGS("rounds=900", "size=100", "pause=1d"), INT64_C(900) * 108);
    assert_between(time_to_s(summary->end), 900 * 86400, 900 * 86401);
    g_assert_cmpint(summary->stalls.longest, <, TIME_S);
}

TEST_CASES(extremes)
{
    g_autoptr(GPtrArray) kernels = catalogue_list(BUILTIN_KERNEL);
    for (guint i = 0; i < kernels->len; i++) {
        const char *name = g_intern_string(((const Builtin *)kernels->pdata[i])->name);
        g_autofree char *far = g_strconcat("/five_gibibytes/", name, NULL);
        g_autofree char *late = g_strconcat("/nine_hundred_days/", name, NULL);
        g_test_add_data_func(far, name, five_gibibytes);
        g_test_add_data_func(late, name, nine_hundred_days);
    }
}
