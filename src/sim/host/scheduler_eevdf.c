/* Earliest eligible virtual deadline first, after Linux 6.12 (kernel/sched/fair.c), with one
 * queue for all CPUs. A task is eligible while its virtual time is not above the weighted
 * average. Lead or lag survives sleep, within limits. */
#include "sim/host/fair.h"

enum {
    /* Deadlines follow virtual times closely, so an eligible task is among the first few. */
    MAX_CANDIDATES = 16,
};

static SimTime slice(const Host *host)
{
    return scaled_by_cpus(host, host->kernel->scheduler.slice);
}

/* Moves the base to the average, which also keeps the weighted sum small. */
static int64_t average(RunQueue *queue)
{
    if (queue->total_weight > 0) {
        int64_t step = queue->weighted_lead / queue->total_weight;
        queue->base_time += step;
        queue->weighted_lead -= step * queue->total_weight;
    }
    return queue->base_time;
}

static bool is_eligible(const Task *task)
{
    const RunQueue *queue = &task->host->run_queue;
    return (task->sched.virtual_time - queue->base_time) * queue->total_weight <=
           queue->weighted_lead;
}

static void count_in_average(Task *task, int sign)
{
    RunQueue *queue = &task->host->run_queue;
    const SchedulerState *sched = &task->sched;
    queue->total_weight += sign * sched->weight;
    queue->weighted_lead += sign * sched->weight * (sched->virtual_time - queue->base_time);
}

static void requeue(Task *task)
{
    SchedulerState *sched = &task->sched;
    if (sched->virtual_time >= sched->deadline) {
        sched->deadline = sched->virtual_time + to_virtual(task, slice(task->host));
        run_queue_go_last(task);
    }
    run_queue_put(task, sched->deadline);
}

static void join(Task *task)
{
    count_in_average(task, +1);
    requeue(task);
}

/* place_entity: the lag is enlarged so that it is still there once the task has joined. */
static void wake(Task *task, SimTime now G_GNUC_UNUSED, bool by_interrupt G_GNUC_UNUSED)
{
    RunQueue *queue = &task->host->run_queue;
    SchedulerState *sched = &task->sched;
    int64_t others = queue->total_weight;
    int64_t lag = others > 0 ? sched->credit * (others + sched->weight) / others : 0;
    sched->virtual_time = sched->deadline = average(queue) - lag;
    join(task);
}

static bool keeps_cpu(const Task *running)
{
    return running->sched.virtual_time < running->sched.deadline && is_eligible(running);
}

static int64_t lead(const Task *woken, const Task *running)
{
    return is_eligible(woken) && !keeps_cpu(running) ? 1 : 0;
}

static void charge(Task *task, SimTime length)
{
    int64_t step = to_virtual(task, length);
    task->sched.virtual_time += step;
    task->host->run_queue.weighted_lead += step * task->sched.weight;
}

static bool tick(Task *task, SimTime now G_GNUC_UNUSED)
{
    average(&task->host->run_queue);
    return task->sched.virtual_time >= task->sched.deadline;
}

/* update_entity_lag: at most two slices or one tick. */
static void leave(Task *task)
{
    Host *host = task->host;
    int64_t limit = to_virtual(task, greatest(2 * slice(host), TIME_S / host->clock.hz));
    int64_t lag = average(&host->run_queue) - task->sched.virtual_time;
    task->sched.credit = within(lag, -limit, limit);
    count_in_average(task, -1);
}

static Task *pick(Host *host, Task *previous G_GNUC_UNUSED, SimTime now G_GNUC_UNUSED)
{
    RunQueue *queue = &host->run_queue;
    Task *passed[MAX_CANDIDATES];
    int count = 0;
    Task *task = run_queue_first(queue);
    Task *least_served = task;
    while (!is_eligible(task) && queue->tasks.count > 1 && count < MAX_CANDIDATES) {
        heap_remove(&queue->tasks, &task->node);
        passed[count++] = task;
        task = run_queue_first(queue);
        if (task->sched.virtual_time < least_served->sched.virtual_time)
            least_served = task;
    }
    while (count > 0) {
        count--;
        run_queue_put(passed[count], passed[count]->sched.deadline);
    }
    return is_eligible(task) ? task : least_served;
}

static int64_t virtual_now(Host *host)
{
    return average(&host->run_queue);
}

static int64_t place_group(Host *host, int64_t left_at G_GNUC_UNUSED)
{
    return virtual_now(host);
}

const SchedulerRules eevdf_scheduler = {
    .start = fair_start,
    .wake = wake,
    .lead = lead,
    .charge = charge,
    .tick = tick,
    .requeue = requeue,
    .leave = leave,
    .pick = pick,
    .virtual_now = virtual_now,
    .place_group = place_group,
    .rejoin = join,
};
