/* What tells one scheduler from another. All keep their runnable tasks in the host's heap under a
 * key of their own, so none pays for the scan that the original made. */
#pragma once

#include "sim/host/host.h"

typedef struct SchedulerRules {
    void (*start)(Task *task, const ProcessSpec *spec);
    /* Queues a task that has been blocked from task->since until `now`. */
    void (*wake)(Task *task, SimTime now, bool by_interrupt);
    /* Above 0 if `woken` should take the CPU from `running`; the largest picks the CPU. */
    int64_t (*lead)(const Task *woken, const Task *running);
    /* Optional. `woken` is about to take the CPU from `running`. */
    void (*preempt)(Task *woken, Task *running);
    /* Optional. The running task has run for `length` more. */
    void (*charge)(Task *task, SimTime length);
    /* A tick finds the task running. True asks for a reschedule. */
    bool (*tick)(Task *task, SimTime now);
    /* Queues the task that was running, and still can. */
    void (*requeue)(Task *task);
    /* Optional. The task that was running has blocked or ended. */
    void (*leave)(Task *task);
    /* Optional: the default is the first in the heap, which is not empty. `previous` is the task
     * just requeued, or NULL. The caller takes the result out of the heap. */
    Task *(*pick)(Host *host, Task *previous, SimTime now);

    /* Only in the schedulers that have quotas. A throttled task goes through `leave`. */
    int64_t (*virtual_now)(Host *host);
    /* The virtual time at which a group comes back that was throttled at `left_at`. */
    int64_t (*place_group)(Host *host, int64_t left_at);
    /* Queues a task that was throttled, at the virtual time that it has. */
    void (*rejoin)(Task *task);
} SchedulerRules;

extern const SchedulerRules counter_lead_scheduler;
extern const SchedulerRules goodness_scheduler;
extern const SchedulerRules o1_scheduler;
extern const SchedulerRules decay_usage_scheduler;
extern const SchedulerRules cfs_scheduler;
extern const SchedulerRules eevdf_scheduler;
extern const SchedulerRules round_robin_scheduler;

static inline Task *run_queue_first(const RunQueue *queue)
{
    return OWNER_OF(heap_first(&queue->tasks)->node, Task, node);
}

/* Among equal keys the task keeps the place that it had. */
static inline void run_queue_put(Task *task, int64_t key)
{
    heap_set(&task->host->run_queue.tasks, &task->node, key, task->sched.order);
}

static inline void run_queue_go_last(Task *task)
{
    task->sched.order = ++task->host->run_queue.arrivals;
}

static inline void run_queue_go_first(Task *task)
{
    task->sched.order = -++task->host->run_queue.arrivals;
}
