/* One run with all that the scenario derives from it. Everything above the simulation calls this,
 * not sim_run. */
#pragma once

#include "sim/run.h"

/* As sim_run, with the summary's bursts and figures filled in. */
Summary *study_run(const Scenario *scenario, const RunOptions *options, GError **error);

/* Makes one run for a feature that needs several. The caller's version can show progress. */
typedef Summary *(*ScenarioRunner)(void *context, const Scenario *scenario, Observer *observer,
                                   GError **error);
