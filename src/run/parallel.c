#include "run/parallel.h"

#include "run/run.h"

enum {
    POLL_US = 50000
};

typedef struct Crew {
    ParallelJob job;
    void *context;
    GAsyncQueue *finished;
    int stopped; /* atomic */
} Crew;

typedef struct Watch {
    int64_t max_events;
    const int *stopped;
} Watch;

static void work(void *item, void *context)
{
    Crew *crew = context;
    if (!g_atomic_int_get(&crew->stopped))
        crew->job(item, crew->context, &crew->stopped);
    g_async_queue_push(crew->finished, item);
}

bool parallel_each(const GPtrArray *items, ParallelJob job, void *context,
                   const MeasureOptions *options, GError **error)
{
    g_autoptr(GAsyncQueue) finished = g_async_queue_new();
    Crew crew = {job, context, finished, false};
    int threads = options->jobs > 0 ? options->jobs : (int)g_get_num_processors();
    GThreadPool *pool = g_thread_pool_new(work, &crew, threads, FALSE, NULL);
    for (guint i = 0; i < items->len; i++)
        g_thread_pool_push(pool, items->pdata[i], NULL);
    bool stopped = false;
    for (guint done = 0; done < items->len && !stopped;) {
        done += g_async_queue_timeout_pop(finished, POLL_US) != NULL;
        stopped = options->keep_going && !options->keep_going(options->context, done, items->len);
    }
    g_atomic_int_set(&crew.stopped, stopped);
    g_thread_pool_free(pool, FALSE, TRUE);
    if (stopped)
        g_set_error_literal(error, MEASURE_ERROR, MEASURE_ERROR_STOPPED, "interrupted");
    return !stopped;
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
    if (summary || g_error_matches(failure, RUN_ERROR, RUN_ERROR_STOPPED))
        g_set_error(error, MEASURE_ERROR, MEASURE_ERROR_LIMIT,
                    "the run needs more than %" G_GINT64_FORMAT
                    " events; shorten it, or raise --max-events",
                    max_events);
    else
        g_propagate_error(error, g_steal_pointer(&failure));
    return NULL;
}
