/* Workers take tasks in order and leave each result in a ring, which bounds both the memory and how
 * far they get ahead of a slow task. GThreadPool would queue every task at once. */
#include "base/thread_pool.h"

#include <locale.h>
#include <sched.h>

enum {
    SLOTS_PER_THREAD = 512,
    POLL_US = 100000,
};

typedef struct Slot {
    void *result;
    bool ready;
} Slot;

typedef struct Pool {
    const PoolTasks *tasks;
    locale_t locale; /* the calling thread's, which a new thread does not inherit */
    Slot *slots;
    int64_t slot_count;
    int stopped; /* atomic */
    GMutex lock; /* for the rest, and each slot's `ready` */
    GCond has_room;
    GCond has_results;
    int64_t next;     /* the next task to start */
    int64_t finished; /* how many have, in any order */
    int64_t ready;    /* all tasks before this one have finished */
    int64_t taken;    /* all results before this one were handed over */
} Pool;

static int usable_cpus(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0)
        return CPU_COUNT(&allowed);
    return (int)g_get_num_processors();
}

static Slot *slot_at(const Pool *pool, int64_t index)
{
    return &pool->slots[index % pool->slot_count];
}

static void clear_slot(const Pool *pool, Slot *slot)
{
    if (pool->tasks->free_result)
        g_clear_pointer(&slot->result, pool->tasks->free_result);
}

/* Waking the caller for every result would cost more than a short task. */
static bool batch_is_due(const Pool *pool)
{
    return pool->ready == pool->tasks->count || pool->ready - pool->taken >= pool->slot_count / 4;
}

static void note_finished(Pool *pool, Slot *slot)
{
    slot->ready = true;
    pool->finished++;
    while (pool->ready < pool->next && slot_at(pool, pool->ready)->ready)
        slot_at(pool, pool->ready++)->ready = false;
    if (batch_is_due(pool))
        g_cond_signal(&pool->has_results);
}

static void *work(void *data)
{
    Pool *pool = data;
    const PoolTasks *tasks = pool->tasks;
    void *local = NULL;
    uselocale(pool->locale);
    g_mutex_lock(&pool->lock);
    while (pool->next < tasks->count && !g_atomic_int_get(&pool->stopped)) {
        if (pool->next - pool->taken == pool->slot_count) {
            g_cond_wait(&pool->has_room, &pool->lock);
            continue;
        }
        int64_t index = pool->next++;
        g_mutex_unlock(&pool->lock);
        Slot *slot = slot_at(pool, index);
        clear_slot(pool, slot);
        slot->result = tasks->run(tasks->context, index, &local, &pool->stopped);
        g_mutex_lock(&pool->lock);
        note_finished(pool, slot);
    }
    g_mutex_unlock(&pool->lock);
    if (local && tasks->free_local)
        tasks->free_local(local);
    return NULL;
}

static bool hand_over_batch(Pool *pool, GError **error)
{
    const PoolTasks *tasks = pool->tasks;
    g_mutex_lock(&pool->lock);
    if (!batch_is_due(pool))
        g_cond_wait_until(&pool->has_results, &pool->lock, g_get_monotonic_time() + POLL_US);
    int64_t ready = pool->ready;
    int64_t finished = pool->finished;
    g_mutex_unlock(&pool->lock);

    for (int64_t index = pool->taken; tasks->take && index < ready; index++) {
        if (!tasks->take(tasks->context, slot_at(pool, index)->result, error))
            return false;
    }
    g_mutex_lock(&pool->lock);
    pool->taken = ready;
    g_cond_broadcast(&pool->has_room);
    g_mutex_unlock(&pool->lock);
    return !tasks->poll || tasks->poll(tasks->context, finished, error);
}

static bool run_threads(Pool *pool, int count, GError **error)
{
    g_autofree GThread **threads = g_new(GThread *, count);
    int started = 0;
    /* Fewer threads give the same results, so it is an error only if none starts. */
    while (started < count &&
           (threads[started] = g_thread_try_new("stallsim", work, pool, started ? NULL : error)))
        started++;
    bool ok = started > 0;
    while (ok && pool->taken < pool->tasks->count)
        ok = hand_over_batch(pool, error);

    g_mutex_lock(&pool->lock);
    g_atomic_int_set(&pool->stopped, true);
    g_cond_broadcast(&pool->has_room);
    g_mutex_unlock(&pool->lock);
    for (int i = 0; i < started; i++)
        g_thread_join(threads[i]);
    return ok;
}

bool thread_pool_run(const PoolTasks *tasks, GError **error)
{
    if (tasks->count <= 0)
        return true;
    int threads = tasks->threads > 0 ? tasks->threads : usable_cpus();
    threads = (int)MIN(threads, tasks->count);
    Pool pool = {.tasks = tasks,
                 .locale = uselocale(NULL),
                 .slot_count = (int64_t)SLOTS_PER_THREAD * threads};
    pool.slots = g_new0(Slot, pool.slot_count);
    g_mutex_init(&pool.lock);
    g_cond_init(&pool.has_room);
    g_cond_init(&pool.has_results);

    bool ok = run_threads(&pool, threads, error);

    for (int64_t i = 0; i < pool.slot_count; i++)
        clear_slot(&pool, &pool.slots[i]);
    g_free(pool.slots);
    g_mutex_clear(&pool.lock);
    g_cond_clear(&pool.has_room);
    g_cond_clear(&pool.has_results);
    return ok;
}
