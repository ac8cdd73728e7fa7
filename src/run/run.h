/* One run with all that the scenario derives from it. Everything above the simulation calls this,
 * not sim_run. */
#pragma once

#include "sim/run.h"

/* As sim_run, with the summary's bursts and figures filled in. */
Summary *study_run(const Scenario *scenario, const RunOptions *options, GError **error);
