#include "run/parallel.h"

#include "base/thread_pool.h"
#include "run/run.h"

typedef struct Batch {
    const GPtrArray *items;
    ParallelJob job;
    void *context;
    const MeasureOptions *options;
} Batch;

static void *run_item(void *context, int64_t index, G_GNUC_UNUSED void **local, const int *stopped)
{
    const Batch *batch = context;
    batch->job(batch->items->pdata[index], batch->context, stopped);
    return NULL;
}

static bool ask_caller(void *context, int64_t finished, GError **error)
{
    const Batch *batch = context;
    const MeasureOptions *options = batch->options;
    if (!options->keep_going ||
        options->keep_going(options->context, (guint)finished, batch->items->len))
        return true;
    g_set_error_literal(error, RUN_ERROR, RUN_ERROR_STOPPED, "interrupted");
    return false;
}

bool parallel_each(const GPtrArray *items, ParallelJob job, void *context,
                   const MeasureOptions *options, GError **error)
{
    Batch batch = {items, job, context, options};
    PoolTasks tasks = {items->len, options->jobs, &batch, .run = run_item, .poll = ask_caller};
    return thread_pool_run(&tasks, error);
}

static bool is_not_stopped(void *stopped, G_GNUC_UNUSED SimTime now, G_GNUC_UNUSED uint64_t events)
{
    return !g_atomic_int_get((const int *)stopped);
}

Summary *parallel_run(const Scenario *scenario, int64_t max_events, const int *stopped,
                      GError **error)
{
    const RunOptions options = {.keep_going = is_not_stopped, .context = (void *)stopped};
    return run_within_limit(scenario, &options, max_events, error);
}
