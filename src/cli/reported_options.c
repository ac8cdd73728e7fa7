#include "cli/reported_options.h"

#include "cli/console.h"
#include "cli/watched_run.h"

const Option reported_options[] = {
    {.name = "only",
     .value = "GLOB",
     .help = "Take only the figures whose id matches, with * and ? as in the shell",
     .repeats = true},
    {.name = "jobs", .value = "N", .help = "Make N runs at a time (default: one on each core)"},
    {0},
};

bool show_runs_done(void *progress, guint done, guint total)
{
    if (progress_is_due(progress)) {
        g_autofree char *detail = g_strdup_printf("%u of %u runs", done, total);
        progress_draw(progress, (double)done / total, detail);
    }
    return !console_interrupted();
}

bool reported_measure_options(const Arguments *arguments, MeasureOptions *options, GError **error)
{
    int64_t jobs = 0;
    if (!arguments_integer(arguments, "jobs", 1, MAX_JOBS, &jobs, error))
        return false;
    options->jobs = (int)jobs;
    return watched_run_limit(arguments, &options->max_events, error);
}

bool show_stage(void *progress, const char *stage, double done)
{
    if (progress_is_due(progress))
        progress_draw(progress, done, stage);
    return !console_interrupted();
}
