#include "sim/stall/run_queue.h"

#include "sim/program/loop.h"
#include "sim/stall/watch.h"

typedef struct RunQueueWatch {
    SimTime *group_ran;
    SimTime all_ran;
    SimTime *counted_until; /* by CPU */
    const Task *last_to_leave;
    const Task *last_of_other_group; /* than that one's */
} RunQueueWatch;

static int group_root(int *parents, int process)
{
    for (; parents[process] != process; process = parents[process])
        parents[process] = parents[parents[process]];
    return process;
}

static void watch_host(Host *host, int group_count)
{
    host->watch = g_new0(RunQueueWatch, 1);
    host->watch->group_ran = g_new0(SimTime, group_count);
    host->watch->counted_until = g_new0(SimTime, host->cpu_count);
}

/* Each host numbers its own groups, so that its memory does not grow with the network. Returns how
 * many each has. */
static int *number_groups(const Scenario *scenario, ProcessTable *table, int *parents)
{
    int *counts = g_new0(int, scenario->host_count);
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    for (int i = 0; i < scenario->process_count; i++) {
        const ProcessSpec *spec = &scenario->processes[i];
        void *key = GINT_TO_POINTER(spec->host * scenario->process_count + group_root(parents, i));
        if (!g_hash_table_contains(numbers, key))
            g_hash_table_insert(numbers, key, GINT_TO_POINTER(counts[spec->host]++));
        int group = GPOINTER_TO_INT(g_hash_table_lookup(numbers, key));
        for (int copy = 0; copy < spec->copies; copy++)
            table->all[table->first_copy[i] + copy].group = group;
    }
    return counts;
}

void run_queues_watch(const Scenario *scenario, Host *hosts, ProcessTable *table)
{
    g_autofree int *parents = g_new(int, scenario->process_count);
    for (int i = 0; i < scenario->process_count; i++)
        parents[i] = i;
    for (int i = 0; i < scenario->connection_count; i++) {
        const EndSpec *ends = scenario->connections[i].ends;
        parents[group_root(parents, ends[SIDE_CLIENT].process)] =
            group_root(parents, ends[SIDE_SERVER].process);
    }
    g_autofree int *group_counts = number_groups(scenario, table, parents);
    for (int i = 0; i < scenario->host_count; i++) {
        if (group_counts[i] > 1)
            watch_host(&hosts[i], group_counts[i]);
    }
}

void run_queue_free_watch(Host *host)
{
    if (!host->watch)
        return;
    g_free(host->watch->group_ran);
    g_free(host->watch->counted_until);
    g_free(host->watch);
}

static int group_of(const Task *task)
{
    return process_of(task)->group;
}

void fact_task_ran(Cpu *cpu, SimTime until)
{
    RunQueueWatch *watch = cpu->host->watch;
    if (G_LIKELY(!watch) || until <= watch->counted_until[cpu->index])
        return;
    SimTime length = until - watch->counted_until[cpu->index];
    watch->counted_until[cpu->index] = until;
    /* Only softirq work comes before the switch, so the task no longer keeps anyone waiting. */
    if (cpu->need_resched && !cpu->current->in_call)
        return;
    watch->group_ran[group_of(cpu->current)] += length;
    watch->all_ran += length;
}

static void count_all_running(Host *host, SimTime now)
{
    for (int i = 0; i < host->cpu_count; i++) {
        if (host->cpus[i].current)
            fact_task_ran(&host->cpus[i], now);
    }
}

static SimTime others_ran(const Task *task)
{
    const RunQueueWatch *watch = task->host->watch;
    return watch->all_ran - watch->group_ran[group_of(task)];
}

void fact_task_runnable(Task *task)
{
    if (G_UNLIKELY(task->host->watch))
        process_of(task)->others_ran_before = others_ran(task);
}

/* The socket of its present call, or else its first. */
static Socket *socket_kept_waiting(const Process *process)
{
    if (process->spec->end_count == 0)
        return NULL;
    const Descriptor *descriptor =
        process->at.descriptor ? process->at.descriptor : process->descriptors;
    if (!descriptor->socket && descriptor->listener && descriptor->listener->queued > 0)
        return descriptor->listener->first_queued;
    return descriptor->socket;
}

static Socket *socket_of_loop_task(const LoopTask *task, const Context *at)
{
    if (at->descriptor && at->descriptor->socket)
        return at->descriptor->socket;
    for (int i = 0; i < task->loop->process->spec->end_count; i++) {
        if (task->ends[i] && task->ends[i]->descriptor->socket)
            return task->ends[i]->descriptor->socket;
    }
    return NULL;
}

static void count_for_tasks(const GQueue *tasks, StallCause cause, SimTime from, SimTime to,
                            int rival)
{
    for (const GList *link = tasks->head; link; link = link->next) {
        const LoopTask *task = link->data;
        Socket *socket = task->since < to ? socket_of_loop_task(task, &task->saved) : NULL;
        if (socket)
            stall_count_wait(socket, cause, greatest(from, task->since), to, rival);
    }
}

/* An event loop that waits for the CPU keeps all of its ready tasks waiting. */
static void count_for_sockets(const Process *process, StallCause cause, SimTime from, SimTime to,
                              int rival)
{
    const EventLoop *loop = process->loop;
    Socket *socket = loop && loop->running ? socket_of_loop_task(loop->running, &process->at)
                                           : socket_kept_waiting(process);
    if (socket)
        stall_count_wait(socket, cause, from, to, rival);
    if (loop) {
        count_for_tasks(&loop->to_run, cause, from, to, rival);
        count_for_tasks(&loop->ready, cause, from, to, rival);
    }
}

static void count_wait(const Task *task, SimTime now, const Task *rival)
{
    const Process *process = process_of(task);
    SimTime wait = (others_ran(task) - process->others_ran_before) / task->host->cpu_count;
    wait = least(wait, now - task->since);
    if (wait > 0)
        count_for_sockets(process, CAUSE_RUN_QUEUE, now - wait, now,
                          rival ? rival->place.process : NOWHERE);
}

void fact_task_gets_cpu(Task *task, Cpu *cpu)
{
    RunQueueWatch *watch = cpu->host->watch;
    if (G_LIKELY(!watch))
        return;
    const Task *rival = watch->last_to_leave;
    bool known = rival && group_of(rival) != group_of(task);
    bool was_idle = watch->counted_until[cpu->index] <= task->since;
    count_all_running(cpu->host, cpu->clock);
    watch->counted_until[cpu->index] = cpu->clock;
    /* Others that ran elsewhere were not in its way if this CPU was idle, or its own group's. */
    if (cpu->host->cpu_count == 1 || (known && !was_idle))
        count_wait(task, cpu->clock, known ? rival : watch->last_of_other_group);
}

void fact_task_leaves_cpu(Task *task)
{
    RunQueueWatch *watch = task->host->watch;
    if (G_LIKELY(!watch))
        return;
    if (watch->last_to_leave && group_of(watch->last_to_leave) != group_of(task))
        watch->last_of_other_group = watch->last_to_leave;
    watch->last_to_leave = task;
}

void fact_task_throttled(Task *task, SimTime now)
{
    const RunQueueWatch *watch = task->host->watch;
    if (!watch || task->state != PROCESS_RUNNABLE || task->host->cpu_count > 1)
        return;
    const Task *rival = watch->last_to_leave;
    count_wait(task, now,
               rival && group_of(rival) != group_of(task) ? rival : watch->last_of_other_group);
}

void fact_task_unthrottled(Task *task, SimTime now)
{
    if (now > task->since)
        count_for_sockets(process_of(task), CAUSE_CPU_QUOTA, task->since, now, NOWHERE);
}

void run_queue_count_unfinished_wait(Task *task, SimTime end)
{
    Host *host = task->host;
    if (task->waiting == REASON_WAIT_QUOTA)
        fact_task_unthrottled(task, end);
    if (task->waiting != REASON_WAIT_CPU || !host->watch)
        return;
    for (int i = 0; i < host->cpu_count; i++) {
        if (!host->cpus[i].current || group_of(host->cpus[i].current) == group_of(task))
            return;
    }
    count_all_running(host, end);
    count_wait(task, end, host->cpus[0].current);
}
