/* One run with a person waiting: it shows progress, and stops on Ctrl-C, on a failed write and at
 * the limit on events. */
#pragma once

#include "base/text/output_file.h"
#include "cli/command.h"
#include "sim/record/summary.h"

/* --max-events */
extern const Option limit_options[];

typedef struct WatchedRun {
    Observer *const *observers;
    int observer_count;
    const OutputSet *files; /* may be NULL */
    int64_t max_events;     /* 0 for no limit */
} WatchedRun;

/* The value of --max-events, or the default. */
bool watched_run_limit(const Arguments *arguments, int64_t *max_events, GError **error);

/* As scenario_run, with an error that says why a run was stopped. */
Summary *watched_run(const Scenario *scenario, const WatchedRun *run, GError **error);

/* A ScenarioRunner whose `context` is a WatchedRun. */
Summary *watched_runner(void *context, const Scenario *scenario, Observer *observer,
                        GError **error);
