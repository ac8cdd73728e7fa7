/* The textbook's scheduler: first come, first served, a slice each, and no priorities. */
#include "sim/host/scheduler.h"

static void start(Task *task, const ProcessSpec *spec)
{
    task->sched.counter =
        spec->counter == COUNTER_FULL ? task->host->run_queue.slice : spec->counter;
}

static void requeue(Task *task)
{
    run_queue_go_last(task);
    run_queue_put(task, 0);
}

static void wake(Task *task, SimTime now G_GNUC_UNUSED, bool by_interrupt G_GNUC_UNUSED)
{
    requeue(task);
}

static int64_t lead(const Task *woken G_GNUC_UNUSED, const Task *running G_GNUC_UNUSED)
{
    return 0;
}

static bool tick(Task *task, SimTime now G_GNUC_UNUSED)
{
    if (--task->sched.counter > 0)
        return false;
    task->sched.counter = task->host->run_queue.slice;
    return true;
}

const SchedulerRules round_robin_scheduler = {
    .start = start,
    .wake = wake,
    .lead = lead,
    .tick = tick,
    .requeue = requeue,
};
