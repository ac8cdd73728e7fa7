/* Workers take runs in order and leave each row in a ring, which bounds both the memory and how far
 * they get ahead of a slow run. GThreadPool would queue a task for every run. */
#include "sweep/sweep_pool.h"

#include <sched.h>

enum {
    SLOTS_PER_JOB = 512,
    TICK_US = 100000,
};

typedef struct Slot {
    GString *line;
    bool ready;
    bool failed;
} Slot;

/* Positions count the shard's runs. */
typedef struct Pool {
    const Sweep *sweep;
    Shard shard;
    Slot *slots;
    int64_t slot_count;
    int64_t end;
    atomic_bool stop;
    GMutex lock; /* for the rest, and each slot's `ready` */
    GCond has_room;
    GCond has_rows;
    int64_t next;    /* to be run */
    int64_t ready;   /* all before this are finished */
    int64_t written; /* all before this are handed over */
} Pool;

int sweep_pool_default_jobs(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0)
        return CPU_COUNT(&allowed);
    return (int)g_get_num_processors();
}

static Slot *slot_at(const Pool *pool, int64_t position)
{
    return &pool->slots[position % pool->slot_count];
}

/* Waking the writer for every row would cost more than a short run. */
static bool batch_is_due(const Pool *pool)
{
    return pool->ready == pool->end || pool->ready - pool->written >= pool->slot_count / 4;
}

static void note_finished(Pool *pool, Slot *slot)
{
    slot->ready = true;
    while (pool->ready < pool->next && slot_at(pool, pool->ready)->ready)
        slot_at(pool, pool->ready++)->ready = false;
    if (batch_is_due(pool))
        g_cond_signal(&pool->has_rows);
}

static void *work(void *data)
{
    Pool *pool = data;
    g_autoptr(SweepWorker) worker = sweep_worker_new(pool->sweep, &pool->stop);
    g_mutex_lock(&pool->lock);
    while (pool->next < pool->end && !atomic_load(&pool->stop)) {
        if (pool->next - pool->written == pool->slot_count) {
            g_cond_wait(&pool->has_room, &pool->lock);
            continue;
        }
        int64_t position = pool->next++;
        g_mutex_unlock(&pool->lock);
        Slot *slot = slot_at(pool, position);
        slot->line = slot->line ? g_string_truncate(slot->line, 0) : g_string_new(NULL);
        slot->failed = !sweep_worker_run(worker, shard_run(pool->shard, position), slot->line);
        g_mutex_lock(&pool->lock);
        note_finished(pool, slot);
    }
    g_mutex_unlock(&pool->lock);
    return NULL;
}

static bool hand_over_batch(Pool *pool, const SweepSink *sink, GError **error)
{
    g_mutex_lock(&pool->lock);
    if (!batch_is_due(pool))
        g_cond_wait_until(&pool->has_rows, &pool->lock, g_get_monotonic_time() + TICK_US);
    int64_t ready = pool->ready;
    g_mutex_unlock(&pool->lock);

    for (int64_t position = pool->written; position < ready; position++) {
        const Slot *slot = slot_at(pool, position);
        if (!sink->take(sink->context, slot->line, slot->failed, error))
            return false;
    }
    g_mutex_lock(&pool->lock);
    pool->written = ready;
    g_cond_broadcast(&pool->has_room);
    g_mutex_unlock(&pool->lock);
    return sink->tick(sink->context, error);
}

static bool run_threads(Pool *pool, int jobs, const SweepSink *sink, GError **error)
{
    g_autofree GThread **threads = g_new(GThread *, jobs);
    int started = 0;
    /* Fewer threads give the same rows, so only the first has to start. */
    while (started < jobs &&
           (threads[started] = g_thread_try_new("sweep", work, pool, started ? NULL : error)))
        started++;
    bool ok = started > 0;
    while (ok && pool->written < pool->end)
        ok = hand_over_batch(pool, sink, error);

    g_mutex_lock(&pool->lock);
    atomic_store(&pool->stop, true);
    g_cond_broadcast(&pool->has_room);
    g_mutex_unlock(&pool->lock);
    for (int i = 0; i < started; i++)
        g_thread_join(threads[i]);
    return ok;
}

bool sweep_pool_run(const Sweep *sweep, Shard shard, int64_t done, int jobs, const SweepSink *sink,
                    GError **error)
{
    int64_t end = shard_size(shard, sweep->runs);
    if (done >= end)
        return true;
    jobs = (int)MIN(jobs, end - done);
    Pool pool = {.sweep = sweep,
                 .shard = shard,
                 .slot_count = (int64_t)SLOTS_PER_JOB * jobs,
                 .end = end,
                 .next = done,
                 .ready = done,
                 .written = done};
    pool.slots = g_new0(Slot, pool.slot_count);
    g_mutex_init(&pool.lock);
    g_cond_init(&pool.has_room);
    g_cond_init(&pool.has_rows);

    bool ok = run_threads(&pool, jobs, sink, error);

    for (int64_t i = 0; i < pool.slot_count; i++) {
        if (pool.slots[i].line)
            g_string_free(pool.slots[i].line, TRUE);
    }
    g_free(pool.slots);
    g_mutex_clear(&pool.lock);
    g_cond_clear(&pool.has_room);
    g_cond_clear(&pool.has_rows);
    return ok;
}
