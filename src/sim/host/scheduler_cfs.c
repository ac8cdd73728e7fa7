/* The completely fair scheduler of Linux 6.1 (kernel/sched/fair.c), with one queue for all CPUs.
 * The task with the least virtual time runs. `credit` is how long it has had the CPU. */
#include "sim/host/fair.h"

static SimTime latency(const Host *host)
{
    return scaled_by_cpus(host, host->kernel->scheduler.latency);
}

static SimTime shortest_slice(const Host *host)
{
    return scaled_by_cpus(host, host->kernel->scheduler.slice);
}

static int64_t tasks_a_cpu(const Host *host)
{
    return (host->run_queue.runnable + host->cpu_count - 1) / host->cpu_count;
}

/* sched_slice: the task's share, by weight, of a period in which every task runs once. */
static SimTime slice(const Task *task)
{
    const Host *host = task->host;
    SimTime period = greatest(latency(host), tasks_a_cpu(host) * shortest_slice(host));
    int64_t load = greatest(host->run_queue.total_weight / host->cpu_count, task->sched.weight);
    return greatest(period / load * task->sched.weight + period % load * task->sched.weight / load,
                    shortest_slice(host));
}

/* update_min_vruntime: it follows the least-served task, and never goes back. Of several running
 * tasks the most-served counts, since a newcomer would share a CPU with that one. */
static int64_t virtual_now(Host *host)
{
    RunQueue *queue = &host->run_queue;
    int64_t lowest = INT64_MIN;
    for (int i = 0; i < host->cpu_count; i++) {
        if (host->cpus[i].current)
            lowest = greatest(lowest, host->cpus[i].current->sched.virtual_time);
    }
    if (queue->tasks.count > 0) {
        int64_t first = heap_first(&queue->tasks)->key;
        lowest = lowest == INT64_MIN ? first : least(lowest, first);
    }
    queue->base_time = greatest(queue->base_time, lowest);
    return queue->base_time;
}

/* place_entity: sleep earns a lead of at most half the latency. */
static int64_t place(Host *host, int64_t left_at)
{
    return greatest(left_at, virtual_now(host) - latency(host) / 2);
}

/* wakeup_preempt_entity: above 0 if `task` trails `other` by more than the granularity. */
static int64_t lead(const Task *task, const Task *other)
{
    SimTime granularity =
        scaled_by_cpus(task->host, task->host->kernel->scheduler.wakeup_granularity);
    return other->sched.virtual_time - task->sched.virtual_time - to_virtual(task, granularity);
}

static void requeue(Task *task)
{
    run_queue_go_last(task);
    run_queue_put(task, task->sched.virtual_time);
}

static void join(Task *task)
{
    task->host->run_queue.runnable++;
    task->host->run_queue.total_weight += task->sched.weight;
    requeue(task);
}

static void wake(Task *task, SimTime now G_GNUC_UNUSED, bool by_interrupt G_GNUC_UNUSED)
{
    task->sched.virtual_time = place(task->host, task->sched.virtual_time);
    join(task);
}

/* check_preempt_wakeup: the woken task is to run next and, on a crowded CPU, then the other. */
static void preempt(Task *woken, Task *running)
{
    Host *host = woken->host;
    host->run_queue.next_buddy = woken;
    if (tasks_a_cpu(host) * shortest_slice(host) >= latency(host))
        host->run_queue.last_buddy = running;
}

static void forget_buddy(const Task *task)
{
    RunQueue *queue = &task->host->run_queue;
    if (queue->next_buddy == task)
        queue->next_buddy = NULL;
    if (queue->last_buddy == task)
        queue->last_buddy = NULL;
}

static void charge(Task *task, SimTime length)
{
    task->sched.virtual_time += to_virtual(task, length);
    task->sched.credit += length;
}

/* check_preempt_tick: the slice is used up, or the task is a slice ahead of the first in line. */
static bool tick(Task *task, SimTime now G_GNUC_UNUSED)
{
    const Heap *waiting = &task->host->run_queue.tasks;
    if (waiting->count == 0)
        return false;
    SimTime length = slice(task);
    if (task->sched.credit > length) {
        forget_buddy(task);
        return true;
    }
    return task->sched.credit >= shortest_slice(task->host) &&
           task->sched.virtual_time - heap_first(waiting)->key > length;
}

static void leave(Task *task)
{
    virtual_now(task->host);
    forget_buddy(task);
    task->host->run_queue.runnable--;
    task->host->run_queue.total_weight -= task->sched.weight;
}

static bool may_go_before(const Task *buddy, const Task *first)
{
    return buddy && heap_holds(&buddy->node) && lead(first, buddy) <= 0;
}

/* pick_next_entity: a buddy goes first unless that would be unfair. */
static Task *pick(Host *host, Task *previous, SimTime now G_GNUC_UNUSED)
{
    RunQueue *queue = &host->run_queue;
    Task *task = run_queue_first(queue);
    if (may_go_before(queue->next_buddy, task))
        task = queue->next_buddy;
    else if (may_go_before(queue->last_buddy, task))
        task = queue->last_buddy;
    forget_buddy(task);
    if (task != previous)
        task->sched.credit = 0;
    return task;
}

const SchedulerRules cfs_scheduler = {
    .start = fair_start,
    .wake = wake,
    .lead = lead,
    .preempt = preempt,
    .charge = charge,
    .tick = tick,
    .requeue = requeue,
    .leave = leave,
    .pick = pick,
    .virtual_now = virtual_now,
    .place_group = place,
    .rejoin = join,
};
