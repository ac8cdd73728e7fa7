/* The O(1) scheduler of Linux 2.6.18 (kernel/sched.c). Sleep earns a better priority. A task
 * whose slice ends joins the expired set, which runs when the active set is empty, unless it has
 * slept enough to count as interactive. */
#include "sim/host/scheduler.h"

#define MAX_SLEEP_AVERAGE TIME_S

enum {
    MAX_BONUS = 10,
    NICE_0_PRIORITY = 120,
    BEST_PRIORITY = 100,
    WORST_PRIORITY = 139,
    PRIORITIES = 140,
    WOKEN_BY_TASK_PERCENT = 30,
};

static int bonus(const Task *task)
{
    return (int)((uint32_t)task->sched.credit / (MAX_SLEEP_AVERAGE / MAX_BONUS));
}

static void set_priority(Task *task)
{
    int priority = NICE_0_PRIORITY + task->sched.nice + MAX_BONUS / 2 - bonus(task);
    task->sched.priority = (int)within(priority, BEST_PRIORITY, WORST_PRIORITY);
}

/* task_timeslice: a negative nice gets four times the share. */
static Ticks slice(const Task *task)
{
    int nice = task->sched.nice;
    return greatest(1, task->host->run_queue.slice * (nice < 0 ? 4 : 1) * (20 - nice) / 20);
}

/* TASK_INTERACTIVE: at nice 0, a priority of 118 or better. */
static bool is_interactive(const Task *task)
{
    int nice = task->sched.nice;
    int margin = (nice + 20) * MAX_BONUS / 40 - MAX_BONUS / 2 + 2;
    return task->sched.priority <= NICE_0_PRIORITY + nice - margin;
}

static void credit_sleep(Task *task, SimTime length)
{
    task->sched.credit = least(task->sched.credit + length, MAX_SLEEP_AVERAGE);
    set_priority(task);
}

/* The epoch is the set: the host's is the active one, and the next the expired. */
static void requeue(Task *task)
{
    SchedulerState *sched = &task->sched;
    sched->epoch = greatest(sched->epoch, task->host->run_queue.epoch);
    run_queue_put(task, sched->epoch * PRIORITIES + sched->priority);
}

static void start(Task *task, const ProcessSpec *spec)
{
    task->sched.counter = spec->counter == COUNTER_FULL ? slice(task) : spec->counter;
    credit_sleep(task, spec->sleep_avg);
}

static void wake(Task *task, SimTime now, bool by_interrupt)
{
    credit_sleep(task, now - task->since);
    task->sched.weight = by_interrupt ? 100 : WOKEN_BY_TASK_PERCENT;
    task->sched.epoch = 0;
    run_queue_go_last(task);
    requeue(task);
}

static int64_t lead(const Task *woken, const Task *running)
{
    return running->sched.priority - woken->sched.priority;
}

static void charge(Task *task, SimTime length)
{
    int divisor = bonus(task);
    task->sched.credit -= least(task->sched.credit, divisor > 1 ? length / divisor : length);
}

/* expired_starving: the expired set has waited a second for each runnable task. */
static bool expired_set_starves(const RunQueue *queue, SimTime now)
{
    return queue->expired_since > 0 &&
           now - queue->expired_since > MAX_SLEEP_AVERAGE * (queue->tasks.count + 1);
}

static bool tick(Task *task, SimTime now)
{
    RunQueue *queue = &task->host->run_queue;
    if (--task->sched.counter > 0)
        return false;
    task->sched.counter = slice(task);
    set_priority(task);
    run_queue_go_last(task);
    if (!is_interactive(task) || expired_set_starves(queue, now)) {
        task->sched.epoch = queue->epoch + 1;
        if (queue->expired_since == 0)
            queue->expired_since = now;
    }
    return true;
}

static Task *pick(Host *host, Task *previous G_GNUC_UNUSED, SimTime now)
{
    RunQueue *queue = &host->run_queue;
    Task *task = run_queue_first(queue);
    if (task->sched.epoch > queue->epoch) {
        queue->epoch = task->sched.epoch;
        queue->expired_since = 0;
    }
    if (task->sched.weight > 0 && now > task->since)
        credit_sleep(task, (now - task->since) * task->sched.weight / 100);
    task->sched.weight = 0;
    return task;
}

const SchedulerRules o1_scheduler = {
    .start = start,
    .wake = wake,
    .lead = lead,
    .charge = charge,
    .tick = tick,
    .requeue = requeue,
    .pick = pick,
};
