/* Blocking, waking and switching tasks, whichever scheduler chooses among them. */
#include "sim/host/group.h"
#include "sim/host/scheduler.h"

static void enter_state(Task *task, ProcessState state, Reason waiting, SimTime now)
{
    task->state = state;
    task->waiting = waiting;
    task->since = now;
    if (cpu_records(task->cpu, RECORD_PROCESS)) {
        Ledger *ledger = task->host->ledger;
        task->place.cpu = task->cpu->index;
        ledger_add(ledger, RECORD_PROCESS, waiting, now, &task->place)->process = state;
    }
}

static bool is_in_group(const Task *task)
{
    return G_UNLIKELY(task->group != NO_GROUP);
}

static void ring_alarm(Event *alarm)
{
    task_wake(OWNER_OF(alarm, Task, alarm), NULL);
}

void task_init(Task *task, Host *host, const ProcessSpec *spec, Reason waiting)
{
    task->host = host;
    task->cpu = &host->cpus[0];
    task->alarm.fire = ring_alarm;
    task->sched.nice = spec->nice;
    task->group = (int16_t)spec->group;
    host->run_queue.rules->start(task, spec);
    enter_state(task, PROCESS_BLOCKED, waiting, 0);
}

static void charge_current(Cpu *cpu, SimTime now)
{
    RunQueue *queue = &cpu->host->run_queue;
    SimTime length = now - cpu->charged_until;
    if (length <= 0)
        return;
    cpu->charged_until = now;
    if (queue->rules->charge)
        queue->rules->charge(cpu->current, length);
    fact_task_ran(cpu, now);
}

static void charge_all_running(Host *host, SimTime now)
{
    for (int i = 0; i < host->cpu_count; i++) {
        Cpu *cpu = &host->cpus[i];
        if (cpu->current)
            charge_current(cpu, now);
    }
}

static void begin_waiting(Task *task, SimTime now)
{
    enter_state(task, PROCESS_RUNNABLE, REASON_WAIT_CPU, now);
    fact_task_runnable(task);
}

static bool is_free(const Cpu *cpu)
{
    return !cpu->need_resched && (!cpu->current || cpu->current->state != PROCESS_RUNNING);
}

/* A free CPU, for choice the one that the task last ran on; else the one whose task it outranks
 * most; else none. */
static Cpu *cpu_for(Task *task)
{
    Host *host = task->host;
    if (is_free(task->cpu))
        return task->cpu;
    Cpu *weakest = NULL;
    int64_t best_lead = 0;
    for (int i = 0; i < host->cpu_count; i++) {
        Cpu *cpu = &host->cpus[i];
        if (is_free(cpu))
            return cpu;
        int64_t lead = cpu->need_resched ? 0 : host->run_queue.rules->lead(task, cpu->current);
        if (lead > best_lead) {
            best_lead = lead;
            weakest = cpu;
        }
    }
    return weakest;
}

void task_wake(Task *task, Cpu *waker)
{
    if (task->state != PROCESS_BLOCKED)
        return;
    Host *host = task->host;
    SimTime now = greatest(waker ? waker->clock : host->queue->now, task->since);
    /* It has not left the CPU yet, so it never leaves the run queue. */
    if (task->cpu->current == task) {
        enter_state(task, PROCESS_RUNNING, REASON_NONE, now);
        return;
    }
    if (task->cpu->current || host->cpu_count > 1)
        charge_all_running(host, now);
    host->run_queue.rules->wake(task, now, !waker || waker->in_softirq);
    Cpu *cpu = cpu_for(task);
    if (is_in_group(task) && !group_admit(task, cpu ? cpu : task->cpu, now))
        return;
    begin_waiting(task, now);
    if (!cpu)
        return;
    if (cpu->current && host->run_queue.rules->preempt && !is_free(cpu))
        host->run_queue.rules->preempt(task, cpu->current);
    cpu->need_resched = true;
    if (cpu != waker)
        cpu_kick(cpu, now + (waker ? host->machine.costs.wake_other_cpu : 0));
}

void task_throttle(Task *task, SimTime now)
{
    now = greatest(now, task->since);
    fact_task_throttled(task, now);
    if (task->cpu->current == task) {
        fact_task_leaves_cpu(task);
        task->cpu->current = NULL;
    }
    enter_state(task, PROCESS_RUNNABLE, REASON_WAIT_QUOTA, now);
}

void task_unthrottle(Task *task)
{
    Host *host = task->host;
    SimTime now = greatest(host->queue->now, task->since);
    fact_task_unthrottled(task, now);
    charge_all_running(host, now);
    begin_waiting(task, now);
    Cpu *cpu = task->cpu;
    for (int i = 0; i < host->cpu_count && !is_free(cpu); i++)
        cpu = &host->cpus[i];
    if (is_free(cpu)) {
        cpu->need_resched = true;
        cpu_kick(cpu, now);
    }
}

void task_block(Task *task, Reason waiting)
{
    task->cpu->yielding = true;
    enter_state(task, PROCESS_BLOCKED, waiting, task->cpu->clock);
}

void task_block_until(Task *task, Reason waiting, SimTime time)
{
    task_block(task, waiting);
    event_schedule(task->host->queue, &task->alarm, time);
}

void task_end(Task *task)
{
    task->cpu->yielding = true;
    enter_state(task, PROCESS_ENDED, REASON_NONE, task->cpu->clock);
}

/* Without a precise timer a sleep is rounded up to ticks, and one is added because the current
 * tick is partly gone (Linux 2.4 sys_nanosleep; FreeBSD 4 tvtohz). */
SimTime host_sleep_end(Host *host, SimTime now, SimTime length)
{
    if (host->kernel->clock.precise_sleep)
        return now + length + host->kernel->clock.sleep_slack;
    TickClock *clock = &host->clock;
    return clock_time_of(clock,
                         clock_ticks_at(clock, now) + clock_ticks_covering(clock, length) + 1);
}

void cpu_tick_current(Cpu *cpu, SimTime tick)
{
    charge_current(cpu, tick);
    if (is_in_group(cpu->current))
        group_notice_use(cpu->current, tick);
    if (cpu->host->run_queue.rules->tick(cpu->current, tick))
        cpu->need_resched = true;
}

static void switch_to(Cpu *cpu, Task *task)
{
    Host *host = cpu->host;
    cpu->current = task;
    cpu_show(cpu, CPU_SWITCHING);
    /* Another CPU, whose clock is ahead of this one's, may have woken it. */
    cpu_wait_until(cpu, task->since);
    fact_task_gets_cpu(task, cpu);
    cpu->charged_until = cpu->clock;
    task->cpu = cpu;
    enter_state(task, PROCESS_RUNNING, REASON_NONE, cpu->clock);
    cpu_spend(cpu, host->machine.costs.context_switch);
}

/* A task that lost its CPU, or one that was meant for this CPU, may be left waiting. */
static void share_with_idle_cpu(Cpu *cpu)
{
    Host *host = cpu->host;
    for (int i = 0; i < host->cpu_count; i++) {
        Cpu *other = &host->cpus[i];
        if (other->pause == PAUSE_IDLE) {
            other->need_resched = true;
            cpu_kick(other, cpu->clock + host->machine.costs.wake_other_cpu);
            return;
        }
    }
}

void cpu_dismiss_current(Cpu *cpu)
{
    const SchedulerRules *rules = cpu->host->run_queue.rules;
    Task *task = cpu->current;
    charge_current(cpu, cpu->clock);
    fact_task_leaves_cpu(task);
    if (rules->leave)
        rules->leave(task);
    cpu->current = NULL;
    if (is_in_group(task))
        group_leave(task);
}

void cpu_schedule(Cpu *cpu)
{
    Host *host = cpu->host;
    RunQueue *queue = &host->run_queue;
    const SchedulerRules *rules = queue->rules;
    if (cpu->current && cpu->current->state != PROCESS_RUNNING)
        cpu_dismiss_current(cpu);
    Task *previous = cpu->current;
    if (previous) {
        charge_current(cpu, cpu->clock);
        rules->requeue(previous);
        if (is_in_group(previous) && !group_may_continue(previous))
            previous = NULL;
    }
    cpu->need_resched = false;
    Task *next = NULL;
    do {
        cpu->yielding = queue->tasks.count == 0;
        if (cpu->yielding)
            return;
        next = rules->pick ? rules->pick(host, previous, cpu->clock) : run_queue_first(queue);
    } while (is_in_group(next) && !group_may_start(next, cpu));
    heap_remove(&queue->tasks, &next->node);
    if (next == previous)
        return;
    if (previous) {
        fact_task_leaves_cpu(previous);
        cpu->current = NULL;
        begin_waiting(previous, cpu->clock);
    }
    switch_to(cpu, next);
    if (host->cpu_count > 1 && queue->tasks.count > 0)
        share_with_idle_cpu(cpu);
}
