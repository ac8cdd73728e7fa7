/* A checked sweep, and the row of each of its runs. Any number of threads may share one. */
#pragma once

#include <stdatomic.h>

#include "sweep/sweep_grid.h"
#include "sweep/sweep_table.h"

/* What these point to must outlive the sweep. */
typedef struct SweepInputs {
    const ScenarioFile *source;
    const ScenarioChanges *changes;
    const Grid *grid;   /* of at most 2^53 runs */
    int64_t max_events; /* of a run; 0 for no limit */
    TableFormat format;
} SweepInputs;

typedef struct Sweep {
    SweepInputs inputs;
    int64_t runs;
    char *id; /* a hash of all that decides the rows */
    char **columns;
    char *header;
    int varied_count;
    int summary_count;
    GHashTable *summary_places; /* from a summary path to its place among those columns, plus 1 */
} Sweep;

Sweep *sweep_new(const SweepInputs *inputs, GError **error);
void sweep_free(Sweep *sweep);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sweep, sweep_free)

/* The runs whose number leaves `index` when divided by `count`. Neighbours cost about the same, so
 * this gives every shard about the same work. */
typedef struct Shard {
    int64_t index;
    int64_t count;
} Shard;

static inline int64_t shard_size(Shard shard, int64_t runs)
{
    return (runs - shard.index + shard.count - 1) / shard.count;
}

static inline int64_t shard_run(Shard shard, int64_t position)
{
    return shard.index + position * shard.count;
}

/* What one thread keeps between its runs. */
typedef struct SweepWorker SweepWorker;

/* Setting `stop` ends a run early; its row is then worthless. */
SweepWorker *sweep_worker_new(const Sweep *sweep, const atomic_bool *stop);
void sweep_worker_free(SweepWorker *worker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SweepWorker, sweep_worker_free)

/* Appends the run's row to `line`. False if it is a row with an error. */
bool sweep_worker_run(SweepWorker *worker, int64_t run, GString *line);
