/* The 4.4BSD scheduler, as in FreeBSD 4 (kern_synch.c). A sleeper wakes at a kernel priority,
 * ahead of every task in user mode. Those rank by a decaying estimate of their CPU use. */
#include "sim/host/scheduler.h"

enum {
    SOCKET_PRIORITY = 24,
    USER_PRIORITY = 50,
    PRIORITIES_A_QUEUE = 4,
    ESTIMATE_A_PRIORITY = 8,
    MAX_ESTIMATE = 295,
};

/* schedcpu: each second keeps 2 x load / (2 x load + 1) of the estimate. */
static void decay(Task *task, SimTime now)
{
    SchedulerState *sched = &task->sched;
    int64_t twice_load = 2 * (task->host->run_queue.tasks.count + 1);
    int64_t second = now / TIME_S;
    for (; sched->epoch < second && sched->credit > 0; sched->epoch++)
        sched->credit = sched->credit * twice_load / (twice_load + 1);
    sched->epoch = second;
}

static int64_t user_queue(const Task *task)
{
    const SchedulerState *sched = &task->sched;
    int64_t priority = USER_PRIORITY + sched->credit / ESTIMATE_A_PRIORITY + 2 * sched->nice;
    return greatest(priority, SOCKET_PRIORITY + PRIORITIES_A_QUEUE) / PRIORITIES_A_QUEUE;
}

static void start(Task *task G_GNUC_UNUSED, const ProcessSpec *spec G_GNUC_UNUSED)
{
}

static void wake(Task *task, SimTime now, bool by_interrupt G_GNUC_UNUSED)
{
    decay(task, now);
    run_queue_go_last(task);
    run_queue_put(task, SOCKET_PRIORITY / PRIORITIES_A_QUEUE);
}

static int64_t lead(const Task *woken G_GNUC_UNUSED, const Task *running)
{
    return user_queue(running) - SOCKET_PRIORITY / PRIORITIES_A_QUEUE;
}

/* A task that waits for the CPU improves too, or a busier one would keep it out for ever. An
 * improved task only moves towards the top, past tasks that were seen already. */
static void decay_waiting_tasks(RunQueue *queue, SimTime now)
{
    for (int32_t slot = 1; slot <= queue->tasks.count; slot++) {
        Task *task = OWNER_OF(queue->tasks.entries[slot].node, Task, node);
        decay(task, now);
        run_queue_put(task, least(queue->tasks.entries[slot].key, user_queue(task)));
    }
}

/* roundrobin: the quantum is a free-running timer, not the task's own. */
static bool tick(Task *task, SimTime now)
{
    RunQueue *queue = &task->host->run_queue;
    if (now / TIME_S > queue->epoch) {
        queue->epoch = now / TIME_S;
        decay_waiting_tasks(queue, now);
    }
    decay(task, now);
    task->sched.credit = least(task->sched.credit + 1, MAX_ESTIMATE);
    return clock_ticks_at(&task->host->clock, now) % queue->slice == 0;
}

static void requeue(Task *task)
{
    run_queue_go_last(task);
    run_queue_put(task, user_queue(task));
}

const SchedulerRules decay_usage_scheduler = {
    .start = start,
    .wake = wake,
    .lead = lead,
    .tick = tick,
    .requeue = requeue,
};
