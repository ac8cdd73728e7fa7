/* Runs of scenarios on the thread pool, which can be limited and cancelled. */
#pragma once

#include "run/measure.h"
#include "sim/record/summary.h"

/* `stopped` is to be read atomically; once it is set, the job should give up. */
typedef void (*ParallelJob)(void *item, void *context, const int *stopped);

/* Calls `job` for each item. Fails with RUN_ERROR_STOPPED if the options' keep_going says no.
 */
bool parallel_each(const GPtrArray *items, ParallelJob job, void *context,
                   const MeasureOptions *options, GError **error);

/* As run_within_limit, for a job. */
Summary *parallel_run(const Scenario *scenario, int64_t max_events, const int *stopped,
                      GError **error);
