/* sweep_run as a library's caller uses it. */
#include "fixture.h"
#include "sweep/sweep.h"

static bool keep_two_rows(void *context, const char *line, bool failed, GError **error)
{
    GPtrArray *lines = context;
    g_assert_false(failed);
    g_ptr_array_add(lines, g_strdup(line));
    return lines->len < 2 || sweep_fail(error, "enough");
}

TEST(run, keeps_the_chosen_metrics_and_can_be_cancelled)
{
    g_autoptr(TempFolder) folder = sweep_folder_new();
    g_autoptr(GError) error = NULL;
    g_autoptr(ScenarioFile) file = scenario_file_open(temp_path(folder, "lossy.json"), NULL);
    g_autoptr(Grid) grid = grid_new();
    g_assert_true(grid_add_axis(grid, "duration=1s,2s,1000d", NULL));
    SweepInputs inputs = {file, &(ScenarioChanges){0}, grid, .metrics = STRINGS("simulated")};
    g_assert_null(sweep_new(&inputs, &error));
    assert_contains(error->message, "the summary has no \"simulated\"");
    g_clear_error(&error);

    inputs.metrics = STRINGS("simulated_s");
    g_autoptr(Sweep) sweep = sweep_new(&inputs, NULL);
    g_assert_cmpstr(sweep->header, ==, "duration,seed,simulated_s,error,run,runs,sweep\n");
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    SweepRunOptions options = {.threads = 3, .take_row = keep_two_rows, .context = lines};
    g_assert_false(sweep_run(sweep, &options, &error));
    g_assert_cmpstr(error->message, ==, "enough");
    g_assert_true(g_str_has_prefix(lines->pdata[0], "1s,1,1,,0,3,"));
    g_assert_true(g_str_has_prefix(lines->pdata[1], "2s,1,2,,1,3,"));
}
