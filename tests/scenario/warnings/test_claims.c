/* The tables of warnings against the simulation: what they call unread or clamped must be so. */
#include "base/text/json_text.h"
#include "run/run.h"
#include "scenario/models/catalogue.h"
#include "scenario/scenario_file.h"
#include "scenario/warnings/findings.h"
#include "summary/summary_walk.h"
#include "support/test.h"

/* Small writes, bulk with a slow reader, pauses, and a rival for the CPU. */
static const char sample[] =
    "{'duration': '20s', 'hosts': {'a': {'kernel': 'textbook'}, 'b': {'kernel': 'textbook'}},"
    " 'links': {'wire': {'between': ['a', 'b'], 'rate': '100Mbit/s', 'delay': '2ms', 'loss': "
    "0.03}},"
    " 'connections': {'c': {'client': {'process': 'p'}, 'server': {'process': 'q'}}},"
    " 'params': {'pause': {'sleep': '300ms'}},"
    " 'processes': {"
    "  'p': {'host': 'a', 'program': [{'repeat': 3, 'do': [{'write': 8}, {'write': 150},"
    "   {'read': 9}, {'repeat': 8, 'do': [{'write': 30000}]}, {'read': 9}, {'mark': 'm'}]}]},"
    "  'q': {'host': 'b', 'program': [{'repeat': 3, 'do': [{'read': 158}, {'write': 9}, '$pause',"
    "   {'read': 240000, 'chunk': 30000}, {'write': 9}]}]},"
    "  'rival': {'host': 'a', 'program': [{'compute': '400ms'}]}}}";

#define LOOPBACK "processes.q.host=a"
#define KERNEL "hosts.*.overrides.kernel."

static const char *const setups[][4] = {
    {NULL},
    {LOOPBACK},
    {LOOPBACK, "connections.c.type=unix", "pause={\"compute\": \"1ms\"}"},
    {"connections.c.type=udp", "hosts.*.cpus=2"},
    {"connections.c.*.sndbuf=20k", "connections.c.*.rcvbuf=20k"},
    {LOOPBACK, KERNEL "options.window_scaling=false"},
    {"hosts.*.hz=300", KERNEL "ack.on_arrival=always", KERNEL "options.sack=false"},
};

static char *run(const Scenario *scenario)
{
    g_autoptr(GError) error = NULL;
    Summary *summary = scenario_run(scenario, &(RunOptions){0}, &error);
    g_assert_no_error(error);
    g_autoptr(cJSON) json = summary_to_json(scenario, summary);
    summary_free(summary);
    GString *text = g_string_new(NULL);
    json_append(text, json, JSON_ONE_LINE);
    return g_string_free(text, FALSE);
}

/* Calls `check` on the sample with each kernel and each setup. */
static void for_each_sample(void (*check)(Scenario *scenario, void *context), void *context)
{
    g_autofree char *text = g_strdelimit(g_strdup(sample), "'", '"');
    g_autoptr(ScenarioFile) file = scenario_file_from_text(text, "sample", NULL, NULL);
    g_autoptr(GPtrArray) kernels = catalogue_list(BUILTIN_KERNEL);
    for (guint i = 0; i < kernels->len; i++) {
        g_autofree char *kernel =
            g_strconcat("hosts.*.kernel=", ((Builtin *)kernels->pdata[i])->name, NULL);
        for (size_t j = 0; j < G_N_ELEMENTS(setups); j++) {
            const char *settings[] = {kernel, setups[j][0], setups[j][1], setups[j][2], NULL};
            g_autoptr(GError) error = NULL;
            g_autoptr(Scenario) scenario =
                scenario_build(file, &(ScenarioChanges){.settings = settings}, &error);
            g_assert_no_error(error);
            g_test_message("%s, setup %zu", kernel, j);
            check(scenario, context);
        }
    }
}

static bool is_unread(const char *group, const char *name, const HostUse *host)
{
    return is_found(unread_find(group, name, host));
}

static void change_unread_fields(const FieldTable *table, void *model, const HostUse *host)
{
    for (const Field *field = table->fields; field < table->fields + table->count; field++) {
        if (!is_unread(field->group, field->name, host))
            continue;
        int64_t value = field_get(field, model);
        if (field->type == FIELD_FLAG || field->type == FIELD_RULE)
            field_set(field, model, (value + 1) % (field->max + 1));
        else
            field_set(field, model, value > 8 ? MAX(value / 8, field->min) : MIN(100, field->max));
    }
}

static void change_unread_keys(Scenario *scenario, ProcessSpec *process, const HostUse *host)
{
    if (is_unread("process", "nice", host))
        process->nice = process->end_count ? 19 : -20;
    if (is_unread("process", "counter", host))
        process->counter = 1;
    if (is_unread("process", "sleep_avg", host))
        process->sleep_avg = TIME_S;
    if (process->end_count > 0 && is_unread("socket", "congestion", host)) {
        SocketOptions *options = &scenario->connections[0].ends[process->ends[0].side].options;
        options->congestion = CONGESTION_CUBIC;
        options->given |= OPTION_CONGESTION;
    }
}

static void check_unread(Scenario *scenario, void *rules_met)
{
    g_autofree char *before = run(scenario);
    g_autofree HostUse *hosts = host_uses_new(scenario);
    for (int i = 0; i < scenario->host_count; i++) {
        for (const UnreadRule *rule = unread_rules; rule->settings; rule++) {
            if (condition_holds(rule->condition, &hosts[i]))
                g_hash_table_add(rules_met, (void *)rule);
        }
        change_unread_fields(&kernel_fields, &scenario->hosts[i].kernel, &hosts[i]);
        change_unread_fields(&machine_fields, &scenario->hosts[i].machine, &hosts[i]);
        change_unread_fields(&card_fields, &scenario->hosts[i].card, &hosts[i]);
    }
    for (int i = 0; i < scenario->process_count; i++)
        change_unread_keys(scenario, &scenario->processes[i], &hosts[scenario->processes[i].host]);
    g_autofree char *after = run(scenario);
    g_assert_cmpstr(before, ==, after);
}

TEST(claims, an_unread_setting_moves_no_result)
{
    g_autoptr(GHashTable) rules_met = g_hash_table_new(NULL, NULL);
    for_each_sample(check_unread, rules_met);
    for (const UnreadRule *rule = unread_rules; rule->settings; rule++) {
        if (!g_hash_table_contains(rules_met, rule))
            g_error("no sample meets \"%s\"", rule->condition);
    }
}

static bool names_a_constant(const char *word)
{
    g_auto(GStrv) parts = g_strsplit(word, ".", 2);
    const FieldTable *const tables[] = {&kernel_fields, &machine_fields, &card_fields};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        for (size_t j = 0; j < tables[i]->count; j++) {
            const Field *field = &tables[i]->fields[j];
            if (g_str_equal(field->group, parts[0]) &&
                (!parts[1] || g_str_equal(field->name, parts[1])))
                return true;
        }
    }
    return g_strv_contains(STRINGS("host", "process", "socket"), parts[0]);
}

TEST(claims, the_table_names_only_what_exists)
{
    for (const UnreadRule *rule = unread_rules; rule->settings; rule++) {
        g_auto(GStrv) settings = g_strsplit(rule->settings, " ", -1);
        for (char **setting = settings; *setting; setting++)
            g_assert_true(names_a_constant(*setting));
        g_auto(GStrv) terms = g_strsplit(rule->condition, " ", -1);
        for (char **term = terms; *term; term++) {
            g_auto(GStrv) parts = g_strsplit_set(*term, "=|", -1);
            const char *const *choices = parts[1] ? kernel_field(parts[0])->choices : NULL;
            for (char **value = parts + 1; choices && *value; value++)
                g_assert_true(g_strv_contains(choices, *value));
        }
    }
}

/* Each time gets a value that is no whole number of ticks, so nearly all are clamped or rounded. */
static void check_clamps(Scenario *scenario, void *count)
{
    int64_t divisor = 1 + *(int *)count % 3 * 15;
    for (int i = 0; i < scenario->host_count; i++) {
        for (size_t j = 0; j < kernel_fields.count; j++) {
            const Field *field = &kernel_fields.fields[j];
            KernelModel *kernel = &scenario->hosts[i].kernel;
            if (field->type == FIELD_TIME || g_str_equal(field->name, "send_ceiling"))
                field_set(field, kernel, field_get(field, kernel) / divisor + 1234567 / divisor);
        }
    }
    g_autofree char *before = run(scenario);
    g_autofree HostUse *hosts = host_uses_new(scenario);
    for (int i = 0; i < scenario->host_count; i++) {
        for (size_t j = 0; j < kernel_fields.count; j++) {
            Finding clamp = clamp_find(&kernel_fields.fields[j], &hosts[i]);
            if (!is_found(clamp) || clamp.effect)
                continue;
            field_set(&kernel_fields.fields[j], &scenario->hosts[i].kernel,
                      (int64_t)clamp.acts_as.value);
            ++*(int *)count;
        }
    }
    g_autofree char *after = run(scenario);
    g_assert_cmpstr(before, ==, after);
}

TEST(claims, a_clamped_constant_gives_the_result_of_what_it_acts_as)
{
    int count = 0;
    for_each_sample(check_clamps, &count);
    g_assert_cmpint(count, >, 1000);
}
