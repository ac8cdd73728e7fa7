/* The schedulers of Linux 2.1 to 2.4 (kernel/sched.c). A task has a counter of ticks, and the
 * highest goodness runs. When every runnable task has used up its counter, all tasks, asleep or
 * not, get half of what they have left plus a slice. */
#include "sim/host/scheduler.h"

enum {
    NICE_STEPS = 20
};

static int64_t goodness(const Task *task)
{
    const SchedulerState *sched = &task->sched;
    return sched->counter > 0 ? sched->counter + sched->priority : 0;
}

/* Keys are spaced so that the task that has just run can be put half a step ahead. */
static void queue_by_goodness(Task *task)
{
    run_queue_put(task, -2 * goodness(task));
}

/* A sleeper takes the refills that it missed when it wakes. They soon stop changing it. */
static void take_refills(Task *task)
{
    SchedulerState *sched = &task->sched;
    for (; sched->epoch < task->host->run_queue.epoch; sched->epoch++) {
        Ticks refilled = sched->counter / 2 + sched->priority;
        if (refilled == sched->counter)
            break;
        sched->counter = refilled;
    }
    sched->epoch = task->host->run_queue.epoch;
}

static void refill(Host *host)
{
    RunQueue *queue = &host->run_queue;
    queue->epoch++;
    for (int i = 0; i < host->cpu_count; i++) {
        if (host->cpus[i].current)
            take_refills(host->cpus[i].current);
    }
    /* A refilled task only moves towards the top, past tasks that were refilled already. */
    for (int32_t slot = 1; slot <= queue->tasks.count; slot++) {
        Task *task = OWNER_OF(queue->tasks.entries[slot].node, Task, node);
        take_refills(task);
        queue_by_goodness(task);
    }
}

static void start(Task *task, const ProcessSpec *spec)
{
    Ticks slice = task->host->run_queue.slice * (NICE_STEPS - spec->nice) / NICE_STEPS;
    task->sched.priority = (int)greatest(1, slice);
    task->sched.counter = spec->counter == COUNTER_FULL ? task->sched.priority : spec->counter;
}

static void wake(Task *task, SimTime now G_GNUC_UNUSED, bool by_interrupt G_GNUC_UNUSED)
{
    take_refills(task);
    run_queue_go_first(task);
    queue_by_goodness(task);
}

/* The task that has just run gets 1 more for its address space. */
static int64_t running_goodness(const Task *task)
{
    return goodness(task) > 0 ? goodness(task) + 1 : 0;
}

static Task *first_then_forget_bonus(Host *host, Task *previous)
{
    Task *first = run_queue_first(&host->run_queue);
    if (previous && previous != first)
        queue_by_goodness(previous);
    return first;
}

/* Linux 2.1.117 (reschedule_idle): only a clear lead in counter preempts. */
static int64_t counter_lead(const Task *woken, const Task *running)
{
    return woken->sched.counter - running->sched.counter -
           woken->host->kernel->scheduler.counter_lead;
}

/* Linux 2.1.117 (update_process_times): the slice ends on the tick after the counter reaches 0. */
static bool tick_past_zero(Task *task, SimTime now G_GNUC_UNUSED)
{
    if (task->sched.counter == 0)
        return true;
    task->sched.counter--;
    return false;
}

static void requeue_in_place(Task *task)
{
    run_queue_put(task, -2 * running_goodness(task));
}

/* Linux 2.1.117 (schedule): the refill comes after the choice, which stands. */
static Task *pick_then_refill(Host *host, Task *previous, SimTime now G_GNUC_UNUSED)
{
    Task *first = first_then_forget_bonus(host, previous);
    if (goodness(first) == 0)
        refill(host);
    return first;
}

const SchedulerRules counter_lead_scheduler = {
    .start = start,
    .wake = wake,
    .lead = counter_lead,
    .tick = tick_past_zero,
    .requeue = requeue_in_place,
    .pick = pick_then_refill,
};

/* Linux 2.2.8 to 2.4 (preemption_goodness). */
static int64_t goodness_lead(const Task *woken, const Task *running)
{
    return goodness(woken) - running_goodness(running);
}

static bool tick_by_model(Task *task, SimTime now)
{
    bool past_zero = tick_past_zero(task, now);
    return task->host->kernel->scheduler.extra_tick ? past_zero : task->sched.counter == 0;
}

static void requeue_winning_ties(Task *task)
{
    run_queue_put(task, -2 * running_goodness(task) - 1);
}

static Task *refill_then_pick(Host *host, Task *previous, SimTime now G_GNUC_UNUSED)
{
    if (goodness(run_queue_first(&host->run_queue)) == 0) {
        refill(host);
        if (previous)
            requeue_winning_ties(previous);
    }
    return first_then_forget_bonus(host, previous);
}

const SchedulerRules goodness_scheduler = {
    .start = start,
    .wake = wake,
    .lead = goodness_lead,
    .tick = tick_by_model,
    .requeue = requeue_winning_ties,
    .pick = refill_then_pick,
};
