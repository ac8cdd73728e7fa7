#include "run/measure.h"
#include "sim/run.h"
#include "verify/workbench.h"

#define JOBS(id, value, range) \
    "{'id': '" id "', 'metric': 'marks.job.count', 'value': " #value ", 'range': " range

static TempFolder *folder_with_figures(void)
{
    /* clang-format off */
    return workbench_new("'reported': ["
        JOBS("fast", 100, "[100, 100]") ", 'kind': 'predicted', 'unit': 'jobs'},"
        JOBS("slow", 40, "[30, 50]") ", 'kind': 'calibrated', 'variant': 'slow'},"
        JOBS("set", 25, "[25, 25]") ", 'kind': 'predicted', 'variant': 'slow',"
            " 'set': {'work': '40ms'}},"
        JOBS("median", 35, "[35, 35]") ", 'kind': 'predicted',"
            " 'over': {'param': 'work', 'values': ['50ms', '1ms', '100ms', '20ms']}},"
        JOBS("bad", 80, "[70, 99]") ", 'kind': 'predicted'},"
        JOBS("known", 200, "[190, 210]") ", 'kind': 'predicted', 'known_miss': 'One CPU'},"
        JOBS("mended", 100, "[90, 110]") ", 'kind': 'predicted', 'known_miss': 'Old',"
            " 'set': {'work': '10ms'}},"
        "{'id': 'null', 'metric': 'processes.worker.finished_s', 'value': 0, 'range': [0, 9],"
            " 'kind': 'predicted'}]");
    /* clang-format on */
}

TEST(verify, gives_each_figure_as_json_in_the_files_order)
{
    g_autoptr(TempFolder) folder = folder_with_figures();
    g_autoptr(Outcome) run = STALLSIM_IN(folder, "verify", "bench.json", "--json", "--only", "m*n",
                                         "--only", "s*", "--only", "known");
    const cJSON *rows = outcome_json(run);
    g_assert_cmpint(cJSON_GetArraySize(rows), ==, 4);
    g_assert_cmpstr(json_string_at(rows, "0.id"), ==, "slow");
    g_assert_cmpstr(json_string_at(rows, "0.scenario"), ==, "bench.json");
    g_assert_cmpstr(json_string_at(rows, "0.variant"), ==, "slow");
    g_assert_cmpstr(json_string_at(rows, "0.metric"), ==, "marks.job.count");
    g_assert_cmpstr(json_string_at(rows, "0.kind"), ==, "calibrated");
    g_assert_cmpfloat(json_number_at(rows, "0.reported"), ==, 40);
    g_assert_cmpfloat(json_number_at(rows, "0.simulated"), ==, 50);
    g_assert_cmpfloat(json_number_at(rows, "0.error"), ==, 0.25);
    g_assert_true(cJSON_IsTrue(json_at(rows, "0.ok")));
    g_assert_cmpfloat(json_number_at(rows, "1.simulated"), ==, 25);
    g_assert_cmpstr(json_string_at(rows, "1.runs.0.0"), ==, "work=\"40ms\"");
    g_assert_cmpfloat(json_number_at(rows, "2.simulated"), ==, (20 + 50) / 2.0);
    g_assert_true(cJSON_IsFalse(json_at(rows, "3.ok")));
    g_assert_cmpstr(json_string_at(rows, "3.known_miss"), ==, "One CPU");
}

TEST(verify, shows_every_outcome_and_fails_on_a_miss)
{
    g_autoptr(TempFolder) folder = folder_with_figures();
    g_autoptr(Outcome) run = STALLSIM_IN(folder, "verify", "bench.json");
    assert_status(run, 1);
    assert_contains(run->err, "2 figures are out of range");
    for (const char *const *line = STRINGS(
             "fast +100 +100 +jobs +0.0% +100..100 +predicted +ok",
             "bad +80 +100 +\\+25.0% +70..99 +predicted +MISS",
             "known +200 +100 +-50.0% .* known miss", "null +0 +undefined +- .* MISS",
             " *known is a known miss: One CPU", " *mended is in range now: remove .*",
             "8 figures \\(7 predicted, 1 calibrated\\): 5 in range, 1 known miss, 2 MISSED.");
         *line; line++) {
        g_autofree char *pattern = g_strconcat("^", *line, "$", NULL);
        if (!g_regex_match_simple(pattern, run->out, G_REGEX_MULTILINE, 0))
            g_error("no line matches %s in:\n%s", pattern, run->out);
    }
    for (const char *const *jobs = STRINGS("1", "7"); *jobs; jobs++) {
        g_autoptr(Outcome) again = STALLSIM_IN(folder, "verify", "bench.json", "--jobs", *jobs);
        g_assert_cmpstr(again->out, ==, run->out);
    }
}

TEST(verify, fails_on_a_known_miss_only_when_strict)
{
    g_autoptr(TempFolder) folder = folder_with_figures();
    g_autoptr(Outcome) lenient = STALLSIM_IN(folder, "verify", "bench.json", "--only", "known");
    assert_status(lenient, 0);
    g_autoptr(Outcome) strict =
        STALLSIM_IN(folder, "verify", "bench.json", "--only", "known", "--strict");
    assert_status(strict, 1);
    g_autoptr(Outcome) mended =
        STALLSIM_IN(folder, "verify", "bench.json", "--only", "mended", "--strict", "--json");
    g_assert_true(cJSON_IsTrue(json_at(outcome_json(mended), "0.ok")));
    assert_contains(mended->err, "remove its \"known_miss\"");
}

TEST(verify, applies_set_after_a_figures_own_settings)
{
    g_autoptr(TempFolder) folder = folder_with_figures();
    g_autoptr(Outcome) run =
        STALLSIM_IN(folder, "verify", "bench.json", "--only", "set", "--set", "work=500ms");
    assert_status(run, 1);
    assert_contains(run->out, "-92.0%");
}

TEST(verify, does_not_pass_with_nothing_checked)
{
    g_autoptr(TempFolder) folder = folder_with_figures();
    g_autoptr(Outcome) typo =
        STALLSIM_IN(folder, "verify", "bench.json", "--only", "fast", "--only", "medain");
    assert_refused(typo, 2, "did you mean \"median\"");
    g_autoptr(TempFolder) bare = workbench_new("");
    g_autoptr(Outcome) empty = STALLSIM_IN(bare, "verify", "bench.json");
    assert_refused(empty, 2, "no \"reported\" figures");
}

TEST(verify, names_the_figure_whose_run_fails)
{
    g_autoptr(TempFolder) folder = folder_with_figures();
    g_autoptr(Outcome) limited = STALLSIM_IN(folder, "verify", "bench.json", "--max-events", "3");
    assert_refused(limited, 1, "bench.json: fast: the run needs more than 3 events");
    g_autoptr(Outcome) early = STALLSIM_IN(folder, "verify", "bench.json", "--set", "warmup=1s",
                                           "--set", "processes.worker.program.0.repeat=1");
    assert_refused(early, 2, "bench.json: fast: ");
}

static bool note_total(void *seen, G_GNUC_UNUSED guint done, guint total)
{
    *(guint *)seen = total;
    return true;
}

static bool stop(G_GNUC_UNUSED void *context, G_GNUC_UNUSED guint done, G_GNUC_UNUSED guint total)
{
    return false;
}

TEST(verify, shares_equal_runs_and_can_be_stopped)
{
    g_autoptr(TempFolder) folder = folder_with_figures();
    g_autoptr(GError) error = NULL;
    g_autoptr(ScenarioFile) source = scenario_file_open(temp_path(folder, "bench.json"), &error);
    g_autoptr(GPtrArray) figures = reported_list_new();
    g_assert_true(reported_read(source, NULL, figures, &error));
    guint runs = 0;
    g_autofree double *values = measure_figures(
        figures, &(MeasureOptions){.keep_going = note_total, .context = &runs}, &error);
    g_assert_no_error(error);
    g_assert_cmpfloat(values[0], ==, 100);
    g_assert_cmpuint(runs, ==, 6); /* work of 1, 10, 20, 40, 50 and 100 ms */

    g_assert_null(measure_figures(figures, &(MeasureOptions){.keep_going = stop}, &error));
    g_assert_error(error, RUN_ERROR, RUN_ERROR_STOPPED);
}

TEST(verify, takes_the_figures_of_one_variant)
{
    g_autoptr(Outcome) one = STALLSIM("verify", "moskal", "--variant", "freebsd", "--json");
    g_assert_cmpint(cJSON_GetArraySize(outcome_json(one)), ==, 1);
    g_assert_cmpstr(outcome_string(one, "0.id"), ==, "moskal-freebsd-ipv4-two");
    g_autoptr(Outcome) none = STALLSIM("verify", "moskal", "--variant", "nodelay");
    assert_refused(none, 2, "has no reported figure");
}
