/* Runs a sweep on several threads, and hands over its rows in order. */
#pragma once

#include "sweep/sweep.h"

/* Both are called on the thread of sweep_pool_run, which stops if one returns false. */
typedef struct SweepSink {
    bool (*take)(void *context, const GString *line, bool failed, GError **error);
    /* After each batch of rows, and some ten times a second. */
    bool (*tick)(void *context, GError **error);
    void *context;
} SweepSink;

/* The CPUs that this process may use. */
int sweep_pool_default_jobs(void);

/* Leaves out the first `done` runs of the shard. */
bool sweep_pool_run(const Sweep *sweep, Shard shard, int64_t done, int jobs, const SweepSink *sink,
                    GError **error);
