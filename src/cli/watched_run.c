#include "cli/watched_run.h"

#include "base/text/human_text.h"
#include "cli/console.h"
#include "run/run.h"

const Option limit_options[] = {
    {.name = "max-events",
     .value = "N",
     .help = "Give up on a run after N events (default 2000000000; 0 for no limit)"},
    {0},
};

typedef struct Watch {
    const WatchedRun *run;
    SimTime duration;
    Progress progress;
    GError *why_stopped;
} Watch;

bool watched_run_limit(const Arguments *arguments, int64_t *max_events, GError **error)
{
    *max_events = DEFAULT_MAX_EVENTS;
    return arguments_integer(arguments, "max-events", 0, INT64_MAX, max_events, error);
}

static char *position(const Watch *watch, SimTime now)
{
    g_autofree char *reached = human_time(now);
    g_autofree char *duration = human_time(watch->duration);
    return g_strdup_printf("%s of %s simulated", reached, duration);
}

static bool keep_going(void *context, SimTime now, G_GNUC_UNUSED uint64_t events)
{
    Watch *watch = context;
    if (progress_is_due(&watch->progress)) {
        g_autofree char *where = position(watch, now);
        progress_draw(&watch->progress, (double)now / (double)watch->duration, where);
    }
    if (console_interrupted()) {
        g_autofree char *where = position(watch, now);
        return cli_failure(&watch->why_stopped, "interrupted with %s; no file was changed", where);
    }
    return !watch->run->files || output_set_check(watch->run->files, &watch->why_stopped);
}

Summary *watched_run(const Scenario *scenario, const WatchedRun *run, GError **error)
{
    Watch watch = {.run = run, .duration = scenario->duration, .progress = progress_start()};
    const RunOptions options = {run->observers, run->observer_count, keep_going, &watch};
    g_autoptr(GError) failure = NULL;
    Summary *summary = run_within_limit(scenario, &options, run->max_events, &failure);
    progress_clear(&watch.progress);
    if (!summary)
        g_propagate_error(error, watch.why_stopped ? watch.why_stopped : g_steal_pointer(&failure));
    return summary;
}

Summary *watched_runner(void *context, const Scenario *scenario, Observer *observer, GError **error)
{
    WatchedRun watched = *(const WatchedRun *)context;
    watched.observers = &observer;
    watched.observer_count = 1;
    return watched_run(scenario, &watched, error);
}
