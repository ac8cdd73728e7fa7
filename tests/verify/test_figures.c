#include "verify/workbench.h"

TEST(figures, come_from_paths_parameters_and_earlier_figures)
{
    g_autoptr(TempFolder) folder = workbench_new(
        "'figures': {'busy-s': 'marks.job.count * $work', 'share': 'figures.busy-s / 4s',"
        " 'kb': {'value': '-$size * marks.job.count / 1kB'}, 'copy': '$work', 'fixed': 1e-9}");
    g_autoptr(Outcome) run = STALLSIM_IN(folder, "run", "bench.json", "--json");
    assert_between(outcome_number(run, "figures.busy-s"), 0.999999, 1.000001);
    assert_between(outcome_number(run, "figures.share"), 0.249999, 0.250001);
    assert_between(outcome_number(run, "figures.kb"), -102.400001, -102.399999);
    g_assert_cmpfloat(outcome_number(run, "figures.copy"), ==, 0.01);
    assert_between(outcome_number(run, "figures.fixed"), 0.999e-9, 1.001e-9);

    g_autoptr(Outcome) set =
        STALLSIM_IN(folder, "run", "bench.json", "--json", "--set", "size=2kB");
    assert_between(outcome_number(set, "figures.kb"), -200.000001, -199.999999);
}

TEST(figures, are_null_where_undefined)
{
    g_autoptr(TempFolder) folder = workbench_new(
        "'figures': {'zero': '1 / stalls.count', 'path': '0 * processes.worker.finished_s',"
        " 'least': 'min(1, figures.zero)', 'inverse': '1 / (1 / 0)', 'huge': '1e300 * 1e300'}");
    g_autoptr(Outcome) run = STALLSIM_IN(folder, "run", "bench.json", "--json");
    const cJSON *figures = json_at(outcome_json(run), "figures");
    g_assert_cmpint(cJSON_GetArraySize(figures), ==, 5);
    for (const cJSON *figure = figures->child; figure; figure = figure->next)
        g_assert_true(cJSON_IsNull(figure));
}

TEST(figures, show_in_the_report_as_plain_text)
{
    g_autoptr(TempFolder) folder = workbench_new(
        "'figures': {'jobs': {'value': 'marks.job.count', 'unit': 'a\\tb', 'description': '$5'}}");
    g_autoptr(Outcome) run = STALLSIM_IN(folder, "run", "bench.json");
    assert_contains(run->out, "\njobs      100  a b   $5\n");
}

/* Each copy makes 7 marks after a pause of 200 ms, 114 after one of 50 ms, and 3 after one that
 * belongs to neither kind. */
static Outcome *run_bursts(const char *bursts, const char *setting)
{
    g_autoptr(TempFolder) folder = workbench_new(bursts);
    g_autofree char *program = g_strdup(
        "processes.worker.program=[{'mark': 'job'}, {'repeat': 5, 'do': ["
        " {'compute': '199ms'}, {'mark': 'other'},"
        " {'repeat': 7, 'do': [{'compute': '1ms'}, {'mark': 'job'}]},"
        " {'compute': '99ms'}, {'repeat': 3, 'do': [{'compute': '1ms'}, {'mark': 'job'}]},"
        " {'compute': '49ms'}, {'repeat': 114, 'do': [{'compute': '1ms'}, {'mark': 'job'}]}]}]");
    return STALLSIM_IN(folder, "run", "bench.json", "--json", "--set",
                       g_strdelimit(program, "'", '"'), "--set", "duration=1min", "--set",
                       "hosts.box.cpus=2", "--set", setting);
}

#define BURSTS                                                         \
    "'bursts': {'long': {'mark': 'job', 'pause': ['150ms', '200ms']}," \
    " 'short': {'mark': 'job', 'pause': ['50ms', '60ms']},"            \
    " 'none': {'mark': 'job', 'pause': ['1s', '2s']}},"                \
    "'figures': {'bytes': '512 * bursts.short.marks'}"

TEST(bursts, give_the_marks_after_each_kind_of_pause)
{
    g_autoptr(Outcome) run = run_bursts(BURSTS, "seed=1");
    g_assert_cmpfloat(outcome_number(run, "bursts.long.count"), ==, 5);
    g_assert_cmpfloat(outcome_number(run, "bursts.long.pause_ms"), ==, 200);
    g_assert_cmpfloat(outcome_number(run, "bursts.long.marks"), ==, 7);
    g_assert_cmpfloat(outcome_number(run, "bursts.short.pause_ms"), ==, 50);
    g_assert_cmpfloat(outcome_number(run, "figures.bytes"), ==, 58368);
    g_assert_cmpfloat(outcome_number(run, "bursts.none.count"), ==, 0);
    g_assert_true(cJSON_IsNull(json_at(outcome_json(run), "bursts.none.pause_ms")));
    g_assert_true(cJSON_IsNull(json_at(outcome_json(run), "bursts.none.marks")));
}

TEST(bursts, keep_copies_apart)
{
    g_autoptr(Outcome) run = run_bursts(BURSTS, "processes.worker.copies=2");
    g_assert_cmpfloat(outcome_number(run, "bursts.long.count"), ==, 10);
    g_assert_cmpfloat(outcome_number(run, "bursts.long.marks"), ==, 7);
}

TEST(bursts, end_at_the_gap)
{
    g_autoptr(Outcome) run = run_bursts(BURSTS, "bursts.long.gap=1ms");
    g_assert_cmpfloat(outcome_number(run, "bursts.long.marks"), ==, 1);
    /* Alone, it has a gap of 150 ms, and so takes in the two later runs of marks. */
    g_autoptr(Outcome) alone =
        run_bursts("'bursts': {'long': {'mark': 'job', 'pause': ['150ms', '1s']}}", "seed=1");
    g_assert_cmpfloat(outcome_number(alone, "bursts.long.marks"), ==, 7 + 3 + 114);
}

TEST(bursts, leave_out_the_warmup_and_an_unfinished_burst)
{
    g_autoptr(Outcome) run = run_bursts(BURSTS, "warmup=1900ms");
    g_assert_cmpfloat(outcome_number(run, "bursts.long.count"), ==, 1);
    g_assert_cmpfloat(outcome_number(run, "bursts.short.count"), ==, 1);
    g_assert_true(cJSON_IsNull(json_at(outcome_json(run), "bursts.short.marks")));
}

typedef struct Mistake {
    const char *name;
    const char *members;
    const char *message;
} Mistake;

#define BURST(members) "'bursts': {'b': {" members "}}"
#define ROW "'id': 'a', 'metric': 'marks.job.count', 'value': 1, 'kind': 'predicted'"
#define REPORTED(members) "'reported': [{" ROW ", 'range': [0, 2], " members "}]"

static const Mistake mistakes[] = {
    {"unknown_path", "'figures': {'f': '2 * marks.job.cont'}",
     "bench.json:2:18: figures.f: \"2 * marks.job.cont\": the summary has no number "
     "\"marks.job.cont\"; did you mean \"marks.job.count\"?"},
    {"path_after_zero", "'figures': {'f': '1 / 0 + nothing'}", "no number \"nothing\""},
    {"text_path", "'figures': {'f': 'stalls.main_cause'}", "no number \"stalls.main_cause\""},
    {"tight_minus", "'figures': {'f': 'simulated_s-1'}", "spaces around the minus"},
    {"later_figure", "'figures': {'f': 'figures.g', 'g': '1'}", "only the figures before it"},
    {"own_figure", "'figures': {'f': 'figures.f'}", "only the figures before it"},
    {"unknown_parameter", "'figures': {'f': '$wrk'}", "did you mean \"work\""},
    {"text_parameter", "'figures': {'f': '1 + $machine'}", "figures.f"},
    {"no_value", "'figures': {'f': {'unit': 's'}}", "\"value\" is missing"},
    {"list", "'figures': {'f': [1]}", "expected an expression"},
    {"unknown_mark", BURST("'mark': 'jab', 'pause': ['1ms', '2ms']"), "did you mean \"job\""},
    {"one_pause", BURST("'mark': 'job', 'pause': '1ms'"), "[shortest, longest]"},
    {"reversed_pause", BURST("'mark': 'job', 'pause': ['2ms', '1ms']"), "bursts.b.pause.1: 1ms"},
    {"long_gap", BURST("'mark': 'job', 'pause': ['1ms', '3ms'], 'gap': '2ms'"), "bursts.b.gap"},
    {"no_range", "'reported': [{" ROW "}]", "bench.json:2:14: reported.0: \"range\" is missing"},
    {"range_beside_value", "'reported': [{" ROW ", 'range': [2, 3]}]", "reported.0.range"},
    {"id_twice", "'reported': [{" ROW ", 'range': [1, 1]}, {" ROW ", 'range': [1, 1]}]",
     "reported.1.id: the id \"a\" is already used"},
    {"unknown_metric",
     "'reported': [{'id': 'a', 'metric': 'hosts.box', 'value': 1, 'range': [1, 1],"
     " 'kind': 'predicted'}]",
     "reported.0.metric: the summary has no number"},
    {"unknown_key", REPORTED("'know_miss': 'x'"), "did you mean \"known_miss\""},
    {"no_reason", REPORTED("'known_miss': ''"), "give the reason"},
    {"unknown_variant", REPORTED("'variant': 'slov'"), "reported.0.variant: unknown variant"},
    {"bad_set", REPORTED("'set': {'hosts.box.hx': 1}"), "2:14: reported.0: "},
    {"unknown_over", REPORTED("'over': {'param': 'wrk', 'values': [1]}"), "reported.0.over.param"},
    {"empty_over", REPORTED("'over': {'param': 'work', 'values': []}"), "expected 1 to 1000"},
    {"bad_over", REPORTED("'over': {'param': 'work', 'values': ['1ms', 'x']}"), "over.values.1"},
};

static void check_mistake(const void *data)
{
    const Mistake *mistake = data;
    g_autoptr(TempFolder) folder = workbench_new(mistake->members);
    g_autoptr(Outcome) check = STALLSIM_IN(folder, "check", "bench.json");
    assert_refused(check, 2, mistake->message);
}

TEST_CASES(figure_mistakes)
{
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        g_autofree char *path = g_strconcat("/figures/refuses/", mistakes[i].name, NULL);
        g_test_add_data_func(path, &mistakes[i], check_mistake);
    }
}
