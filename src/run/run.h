/* One run with all that the scenario derives from it. Everything above the simulation calls this,
 * not sim_run. */
#pragma once

#include "sim/run.h"

/* As sim_run, with the summary's bursts and figures filled in. */
Summary *scenario_run(const Scenario *scenario, const RunOptions *options, GError **error);

/* Makes one run for a feature that needs several. The caller's version can show progress. */
typedef Summary *(*ScenarioRunner)(void *context, const Scenario *scenario, Observer *observer,
                                   GError **error);

#define DEFAULT_MAX_EVENTS INT64_C(2000000000)

/* As scenario_run, but fails with RUN_ERROR_STOPPED after `max_events`, unless that is 0. `options`
 * has a keep_going, which is asked once more when the run has ended. */
Summary *run_within_limit(const Scenario *scenario, const RunOptions *options, int64_t max_events,
                          GError **error);
