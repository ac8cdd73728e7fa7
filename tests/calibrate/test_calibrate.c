/* An exchange of the workbench's "talk" takes four system calls, and copies its bytes twice. So
 * 5 us a call and 10 ns a byte give 1 / (20 us + 2 * 10 ns * (size + 1)) exchanges a second. */
#include "cli/command.h"
#include "scenario/document/node.h"
#include "verify/workbench.h"

#define TALK "'metric': 'marks.job.per_s', 'variant': 'talk', "
#define BOTH_COSTS "--fit", "costs.system_call", "--fit", "costs.copy_per_byte"
#define CALIBRATE(folder, ...) STALLSIM_IN(folder, "calibrate", "bench.json", __VA_ARGS__)
#define TARGET "talk:marks.job.per_s=40000"

static TempFolder *folder_with_figures(void)
{
    return workbench_new("'reported': ["
                         "{'id': 'small', " TALK "'set': {'size': 1, 'machine': 'mine.json'},"
                         " 'value': 49900, 'range': [49000, 51000], 'kind': 'calibrated'},"
                         "{'id': 'large', " TALK "'set': {'size': 3999, 'machine': './mine.json'},"
                         " 'value': 10000, 'range': [9800, 10200], 'kind': 'calibrated'},"
                         "{'id': 'guess', " TALK "'set': {'machine': 'mine.json'},"
                         " 'value': 5, 'range': [4, 6], 'kind': 'predicted'},"
                         "{'id': 'elsewhere', " TALK
                         "'value': 5, 'range': [4, 6], 'kind': 'calibrated'}]");
}

static double nanoseconds_at(const cJSON *model, const char *path)
{
    char *unit = NULL;
    double value = g_ascii_strtod(json_string_at(model, path), &unit);
    return g_str_equal(unit, "us") ? value * 1000 : value;
}

TEST(calibrate, recovers_costs_from_the_calibrated_figures_that_use_the_model)
{
    g_autoptr(TempFolder) folder = folder_with_figures();
    g_autoptr(Outcome) run = CALIBRATE(folder, "--model", "mine.json", "--from", "base.json",
                                       BOTH_COSTS, "--out", "mine.json");
    assert_status(run, 0);
    assert_contains(run->out, "Fitted 2 factors to 2 figures");
    g_assert_cmpstr(run->err, ==, "");
    g_autoptr(cJSON) model = json_parsed(temp_read(folder, "mine.json"));
    assert_between(nanoseconds_at(model, "costs.system_call"), 4950, 5050);
    assert_between(nanoseconds_at(model, "costs.copy_per_byte"), 9.9, 10.1);
    g_assert_cmpstr(json_string_at(model, "extends"), ==, "base.json");
    g_assert_cmpstr(json_at(model, "fitted")->child->valuestring, ==,
                    "small = 49900, large = 10000");
    g_autoptr(Outcome) verify =
        STALLSIM_IN(folder, "verify", "bench.json", "--only", "small", "--only", "large");
    assert_status(verify, 0);
}

TEST(calibrate, writes_the_same_bytes_again_and_keeps_what_was_not_fitted)
{
    g_autoptr(TempFolder) folder = folder_with_figures();
    workbench_write(folder, "mine.json",
                    "{'title': 'Mine', 'extends': 'generic', 'sources': {'costs.interrupt': 'Us'},"
                    " 'costs': {'interrupt': '3us', 'system_call': '77us', 'send_ack': '9us'},"
                    " 'fitted': {'costs.send_ack': 'something else'}}");
    const char *written[2] = {NULL};
    for (int i = 0; i < 2; i++) {
        g_autoptr(Outcome) run =
            CALIBRATE(folder, "--model", "mine.json", "--from", "base.json", BOTH_COSTS, "--out",
                      "mine.json", "--jobs", i ? "1" : "2");
        assert_status(run, 0);
        written[i] = temp_read(folder, "mine.json");
    }
    g_assert_cmpstr(written[0], ==, written[1]);
    g_autoptr(cJSON) model = json_parsed(written[0]);
    g_assert_cmpstr(json_string_at(model, "title"), ==, "Mine");
    g_assert_cmpstr(json_string_at(model, "costs.interrupt"), ==, "3us");
    g_assert_cmpstr(json_at(model, "sources")->child->valuestring, ==, "Us");
    g_assert_null(strstr(written[0], "send_ack"));
}

TEST(calibrate, scales_a_group_by_one_factor_to_a_typed_target)
{
    g_autoptr(TempFolder) folder = workbench_new("");
    g_autoptr(Outcome) run = CALIBRATE(
        folder, "--model", "base.json", "--fit", "costs.system_call,costs.copy_per_byte",
        "--variant", "talk", "--target", "marks.job.per_s=11338", "--title", "Slow", "--out", "-");
    assert_contains(run->err, "Fitted 1 factor to 1 figure");
    assert_between(nanoseconds_at(outcome_json(run), "costs.system_call"), 19900, 20100);
    assert_between(nanoseconds_at(outcome_json(run), "costs.copy_per_byte"), 3.98, 4.02);
    g_assert_cmpstr(outcome_string(run, "title"), ==, "Slow");
    g_assert_cmpstr(outcome_string(run, "sources.costs"), ==, "Assumed");
    assert_contains(run->out, "talk:marks.job.per_s = 11338; scaled together with copy_per_byte");
}

TEST(calibrate, points_to_the_parent_from_the_outputs_folder)
{
    g_autoptr(TempFolder) folder = workbench_new("");
    workbench_write(folder, "a/mine.json", "{'extends': '../base.json'}");
    workbench_write(folder, "b/c/new.json", "");
    g_autoptr(Outcome) run =
        CALIBRATE(folder, "--model", "a/mine.json", "--set", "machine=a/mine.json", "--fit",
                  "costs.system_call", "--target", TARGET, "--out", "b/c/new.json");
    assert_status(run, 0);
    g_autoptr(Outcome) fitted = STALLSIM_IN(folder, "run", "bench.json", "--variant", "talk",
                                            "--set", "machine=b/c/new.json", "--json");
    assert_between(outcome_number(fitted, "marks.job.per_s"), 39900, 40100);
}

TEST(calibrate, fits_a_card)
{
    g_autoptr(TempFolder) folder =
        workbench_new("'links': {'wire': {'between': ['box', 'far'], 'rate': '10Gbit/s'}}");
    workbench_write(folder, "card.json", "{'frames': {'send_latency': '100us'}}");
    g_autoptr(Outcome) run = CALIBRATE(
        folder, "--model", "card.json", "--fit", "frames.send_latency", "--set",
        "hosts.far={\"kernel\": \"linux-2.4.16\", \"machine\": \"base.json\"}", "--set",
        "hosts.*.card=card.json", "--set", "processes.echo.host=far", "--set",
        "connections.pipe.type=tcp", "--target", "talk:marks.job.interval_ms.p50=1", "--out", "-");
    g_assert_cmpstr(outcome_string(run, "kind"), ==, "card");
    assert_between(nanoseconds_at(outcome_json(run), "frames.send_latency"), 450000, 500000);
}

TEST(calibrate, warns_of_more_factors_than_figures)
{
    g_autoptr(TempFolder) folder = workbench_new("");
    g_autoptr(Outcome) run =
        CALIBRATE(folder, "--model", "base.json", BOTH_COSTS, "--target", TARGET);
    assert_status(run, 0);
    assert_contains(run->err, "warning: 1 figure cannot fix 2 factors");
    g_assert_cmpstr(temp_listing(folder), ==, "base.json bench.json");
}

TEST(calibrate, fails_when_a_hosts_override_hides_the_cost)
{
    g_autoptr(TempFolder) folder = workbench_new("");
    g_autoptr(Outcome) run = CALIBRATE(
        folder, "--model", "base.json", "--fit", "costs.system_call", "--target", TARGET, "--set",
        "hosts.box.overrides.machine.costs.system_call=1ms", "--out", "new.json");
    assert_status(run, 1);
    assert_contains(run->out, "MISS");
    assert_contains(run->err, "the best fit misses 1 figure");
    assert_contains(temp_read(folder, "new.json"), "\"system_call\": \"10us\"");
}

TEST(calibrate, its_example_works)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    g_autoptr(Outcome) run = run_shell(folder, command_find("calibrate", NULL)->examples[0].line);
    assert_status(run, 0);
    assert_contains(temp_read(folder, "mine.json"), "\"extends\": \"generic\"");
}

typedef struct Misuse {
    const char *name;
    const char *words;
    const char *message;
} Misuse;

#define BASE "--model base.json --fit costs.system_call "
#define MINE "--model mine.json --from base.json --fit costs.system_call "

static const Misuse misuses[] = {
    {"no_model", "--fit costs.system_call", "needs --model"},
    {"kernel", "--model linux-2.4.16 --fit ack.delay", "only a machine or a card"},
    {"kernel_constant", "--model base.json --fit ack.delay", "is a kernel's constant"},
    {"unknown_cost", "--model base.json --fit costs.sytem_call", "did you mean"},
    {"empty_cost", "--model base.json --fit ''", "has no cost"},
    {"cost_twice", BASE "--fit costs.copy_per_byte,costs.system_call", "given twice"},
    {"zero_cost", "--model base.json --fit costs.send_ack", "starts at 0"},
    {"predicted", MINE "--only guess", "matches no \"calibrated\" figure"},
    {"unused_model", "--model generic --fit costs.system_call --set machine=base.json",
     "no \"calibrated\" figure uses generic"},
    {"unused_by_target", MINE "--target " TARGET, "no host of that run has the machine"},
    {"own_parent", BASE "--from ./base.json", "would extend itself"},
    {"no_value", BASE "--target marks.job.per_s", "expected [VARIANT:]PATH=VALUE"},
    {"unknown_path", BASE "--target marks.job.pers=1", "did you mean \"marks.job.per_s\""},
    {"lone_variant", BASE "--variant talk", "need --target"},
    {"tolerance", BASE "--target " TARGET " --tolerance 5", "--tolerance takes a share"},
    {"over_scenario", MINE "--out bench.json", "bench.json"},
    {"over_start", MINE "--out base.json", "base.json"},
    {"over_model", BASE "--target " TARGET " --out base.json", "base.json"},
};

static void check_misuse(const void *data)
{
    const Misuse *misuse = data;
    g_autoptr(TempFolder) folder = folder_with_figures();
    const char *base = temp_read(folder, "base.json");
    g_autofree char *line = g_strconcat("stallsim calibrate bench.json ", misuse->words, NULL);
    g_autoptr(Outcome) run = run_shell(folder, line);
    assert_refused(run, 2, misuse->message);
    g_assert_cmpstr(temp_read(folder, "base.json"), ==, base);
    g_assert_cmpstr(temp_listing(folder), ==, "base.json bench.json");
}

TEST_CASES(calibrate_misuses)
{
    for (size_t i = 0; i < G_N_ELEMENTS(misuses); i++) {
        g_autofree char *path = g_strconcat("/calibrate/refuses/", misuses[i].name, NULL);
        g_test_add_data_func(path, &misuses[i], check_misuse);
    }
}
