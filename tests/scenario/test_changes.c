#include "fixture.h"
#include "scenario/expanded.h"

static int64_t first_amount(const Scenario *scenario, int process)
{
    return scenario->processes[process].program.steps[0].amount.value;
}

TEST(params, one_setting_changes_every_use)
{
    g_autoptr(Scenario) bare = BUILD("size=4k");
    g_autoptr(Scenario) prefixed = BUILD("params.size=4096");
    for (int process = 0; process < 2; process++) {
        g_assert_cmpint(first_amount(bare, process), ==, 4096);
        g_assert_cmpint(first_amount(prefixed, process), ==, 4096);
    }
}

TEST(params, hold_any_value_and_build_on_each_other)
{
    g_autoptr(Scenario) scenario = BUILD(
        "params={'size': 'floor($whole / 2)', 'whole': 9, 'os': 'modern.json', 'fast': true,"
        " 'draw': {'uniform': [1, '$size * 2']}, 'buffer': 5}",
        "hosts.far.kernel=$os", "connections.rpc.client.nodelay=$fast",
        "connections.rpc.client.sndbuf=$buffer", "buffer=null", PROGRAM "[{'write': '$draw'}]");
    g_assert_cmpint(first_amount(scenario, 1), ==, 4);
    g_assert_cmpint(scenario->processes[0].program.steps[0].amount.max, ==, 8);
    g_assert_cmpstr(scenario->hosts[1].kernel_name, ==, "modern.json");
    g_assert_cmpuint(scenario->connections[0].ends[SIDE_CLIENT].options.given, ==, OPTION_NODELAY);
}

/* Each parameter uses the next twice, so taking every use afresh would never end. */
static char *doubling_params(const char *before, const char *between, const char *after)
{
    GString *text = g_string_new("params={'size': '$p0'");
    for (int i = 0; i < 48; i++)
        g_string_append_printf(text, ", 'p%d': %s$p%d%s$p%d%s", i, before, i + 1, between, i + 1,
                               after);
    return g_string_free(g_string_append(text, ", 'p48': 1}"), FALSE);
}

TEST(params, doubling_chains_end_quickly)
{
    g_autofree char *sums = doubling_params("'", " + ", "'");
    g_autoptr(Scenario) scenario = BUILD(sums);
    g_assert_cmpint(first_amount(scenario, 0), ==, INT64_C(1) << 48);
    g_autofree char *lists = doubling_params("['", "', '", "']");
    assert_refused(NULL, STRINGS(lists), "more values than the limit");
}

TEST(changes, create_append_and_remove)
{
    g_autoptr(Scenario) scenario =
        BUILD("hosts.third.kernel=kernel.json", "processes.hog.host=third",
              "processes.hog.program.0.compute=1s", "processes.app.program.1={'write': 7}",
              "processes.app.program.0=null", "hosts.near.overrides.card=null");
    g_assert_cmpint(scenario->processes[2].host, ==, 2);
    g_assert_cmpint(first_amount(scenario, 2), ==, TIME_S);
    g_assert_cmpint(scenario->processes[0].program.step_count, ==, 1);
    g_assert_cmpint(first_amount(scenario, 0), ==, 7);
}

TEST(changes, a_star_sets_every_member)
{
    g_autoptr(Scenario) scenario =
        BUILD("hosts.*.hz=250", "connections.rpc.type=tcp", "connections.*.*.nodelay=true");
    for (int i = 0; i < 2; i++) {
        g_assert_cmpint(scenario->hosts[i].kernel.clock.hz, ==, 250);
        g_assert_true(scenario->connections[0].ends[i].options.nodelay);
    }
}

#define VARIANTS                                                                            \
    "'variants': {'v2.4': {'size': 5, 'seed': 3},\n 'bad': {'hosts.far.cpus': 0}, 'typo': " \
    "{'sede': 1}}"

TEST(changes, settings_follow_the_variant_and_leave_the_source_alone)
{
    g_autoptr(Folder) folder = folder_new();
    g_autoptr(ScenarioFile) source = open_sample(folder, VARIANTS);
    g_assert_cmpstrv(scenario_file_variants(source), STRINGS("v2.4", "bad", "typo"));
    g_autoptr(Scenario) changed =
        scenario_build(source, &(ScenarioChanges){"v2.4", STRINGS("seed=4", "seed=5")}, NULL);
    g_assert_cmpint(first_amount(changed, 0), ==, 5);
    g_assert_cmpuint(changed->seed, ==, 5);
    g_autoptr(Scenario) plain = scenario_build(source, NULL, NULL);
    g_assert_cmpint(first_amount(plain, 0), ==, 100);
}

TEST(changes, errors_point_into_the_variant)
{
    static const char *const rows[][2] = {
        {"bad", "test.json:9:28: hosts.far.cpus: 0 is out of range"},
        {"typo", "test.json:9:49: variants.typo.sede: unknown key or parameter 'sede'"},
        {"v2.5", "unknown variant 'v2.5'; did you mean 'v2.4'?"},
    };
    g_autoptr(Folder) folder = folder_new();
    g_autoptr(ScenarioFile) source = open_sample(folder, VARIANTS);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(scenario_build(source, &(ScenarioChanges){.variant = rows[i][0]}, &error));
        assert_error_has(error, rows[i][1]);
    }
}

TEST(changes, the_document_keeps_parameters_by_name)
{
    g_autoptr(Folder) folder = folder_new();
    g_autoptr(ScenarioFile) source = open_sample(folder, "");
    g_autoptr(cJSON) root =
        scenario_file_document(source, &(ScenarioChanges){.settings = STRINGS("size=8")}, NULL);
    g_autofree char *text = cJSON_PrintUnformatted(root);
    assert_contains(text, "\"params\":{\"size\":8}");
    assert_contains(text, "{\"write\":\"$size\"}");
}

TEST(draft, lets_other_code_check_its_own_keys)
{
    g_autoptr(Folder) folder = folder_new();
    g_autoptr(ScenarioFile) source = open_sample(folder, "'bursts': {'gap': '$size * 1ms'}");
    g_autoptr(ExpandedScenario) draft = expanded_scenario_new(source, NULL, NULL);
    g_autoptr(GError) error = NULL;
    const Reader reader = expanded_scenario_reader(draft, &error);
    const cJSON *gap = reader_member(reader_member(reader.document->root, "bursts"), "gap");
    SimTime time = 0;
    g_assert_false(reader_integer(&reader, gap, (Range){UNIT_TIME, 0, TIME_MS}, &time));
    assert_error_has(error, "test.json:8:19: bursts.gap: 100ms is out of range");
}

static const Refusal refusals[] = {
    {"no_value", {"seed"}, "--set 'seed': expected PATH=VALUE"},
    {"empty_part", {"hosts..hz=1"}, "expected a path"},
    {"broken_json", {"hosts.far={'kernel'}"}, "expected ':' after the key"},
    {"bad_value", {"size=0"}, "test.json: --set size=0: processes.app.program.0.write: 0 is out"},
    {"misspelt_param", {"sise=1"}, "did you mean 'size'?"},
    {"unused_new_param", {"params.sise=1"}, "did you mean 'size'?"},
    {"misspelt_host", {"hosts.naer.kernel=modern.json"}, "did you mean 'near'?"},
    {"misspelt_process", {"processes.deamon.nice=1"}, "did you mean 'daemon'?"},
    {"misspelt_removal", {"links.wier=null"}, "did you mean 'wire'?"},
    {"misspelt_key", {"hosts.far.cpu=2"}, "unknown key 'cpu' in hosts.far; did you mean 'cpus'?"},
    {"misspelt_constant", {"hosts.far.overrides.kernel.ack.dealy=1"}, "did you mean 'delay'?"},
    {"into_a_value", {"duration.x=1"}, "duration is a single value"},
    {"past_the_end", {"processes.app.program.2.write=1"}, "is a list of 1, and has no position"},
    {"star_of_nothing", {"sequences.*.rows=[]"}, "has no members"},
    {"unknown_param", {"seed=$sise"}, "unknown parameter 'sise'; did you mean 'size'?"},
    {"tight_minus", {"seed=$size-4"}, "put spaces around the minus"},
    {"no_dollar", {"seed=size"}, "name starts with $"},
    {"circle", {"params={'size': '$a', 'a': '$size'}"}, "in a circle"},
    {"circle_of_sums", {"size=$size + 1"}, "in a circle"},
    {"text_in_a_sum", {"params={'size': '$a * 2', 'a': true}"}, "expected a number, not true"},
    {"reserved_name", {"params={'seed': 1}"}, "cannot be called 'seed'"},
};

TEST_CASES(changes_refusals)
{
    add_refusals("changes", refusals, G_N_ELEMENTS(refusals));
}
