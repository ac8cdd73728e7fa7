#include "run/parallel.h"

#include "base/text/human_text.h"
#include "base/thread_pool.h"
#include "run/run.h"

typedef struct Batch {
    const GPtrArray *items;
    ParallelJob job;
    void *context;
    const MeasureOptions *options;
} Batch;

typedef struct Watch {
    int64_t max_events;
    const int *stopped;
} Watch;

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
    g_set_error_literal(error, MEASURE_ERROR, MEASURE_ERROR_STOPPED, "interrupted");
    return false;
}

bool parallel_each(const GPtrArray *items, ParallelJob job, void *context,
                   const MeasureOptions *options, GError **error)
{
    Batch batch = {items, job, context, options};
    PoolTasks tasks = {items->len, options->jobs, &batch, .run = run_item, .poll = ask_caller};
    return thread_pool_run(&tasks, error);
}

static bool may_continue(void *context, G_GNUC_UNUSED SimTime now, uint64_t events)
{
    const Watch *watch = context;
    return !g_atomic_int_get(watch->stopped) &&
           (watch->max_events == 0 || events <= (uint64_t)watch->max_events);
}

Summary *parallel_run(const Scenario *scenario, int64_t max_events, const int *stopped,
                      GError **error)
{
    Watch watch = {max_events, stopped};
    const RunOptions options = {.keep_going = may_continue, .context = &watch};
    g_autoptr(GError) failure = NULL;
    g_autoptr(Summary) summary = study_run(scenario, &options, &failure);
    if (summary && may_continue(&watch, summary->end, summary->events))
        return g_steal_pointer(&summary);
    g_autofree char *limit = human_count(max_events, "event");
    if (summary || g_error_matches(failure, RUN_ERROR, RUN_ERROR_STOPPED))
        g_set_error(error, MEASURE_ERROR, MEASURE_ERROR_LIMIT,
                    "the run needs more than %s; shorten it, or raise --max-events", limit);
    else
        g_propagate_error(error, g_steal_pointer(&failure));
    return NULL;
}
