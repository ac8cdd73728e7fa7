/* The life of an event loop's task, and the time for which it is ready and waits for the loop. */
#include "sim/program/loop.h"

static void count_wait_for_loop(const LoopTask *task, SimTime until)
{
    Ledger *ledger = task->loop->process->table->ledger;
    if (task->state == PROCESS_RUNNABLE && task->place.connection != NOWHERE)
        ledger->summary->connections[task->place.connection].loop_wait[task->place.side] +=
            ledger_overlap(ledger, task->since, until);
}

static void enter_state(LoopTask *task, ProcessState state, Reason reason, SimTime now)
{
    Ledger *ledger = task->loop->process->table->ledger;
    now = greatest(now, task->since);
    count_wait_for_loop(task, now);
    if (ledger_wants(ledger, RECORD_TASK))
        ledger_add(ledger, RECORD_TASK, reason, now, &task->place)->task = (TaskRecord){
            state, task->state, task->state == PROCESS_ENDED ? now : task->since, task->id};
    task->state = state;
    task->since = now;
}

void loop_count_unfinished_waits(const EventLoop *loop)
{
    for (const GList *member = loop->tasks.head; member; member = member->next)
        count_wait_for_loop(member->data, TIME_NEVER);
}

static void ring_alarm(Event *alarm)
{
    LoopTask *task = OWNER_OF(alarm, LoopTask, alarm);
    task->loop->alarms--;
    loop_wake_task(task, NULL);
}

LoopTask *loop_new_task(EventLoop *loop, const Step *head)
{
    Process *process = loop->process;
    LoopTask *task = g_malloc0(sizeof(LoopTask) + process->spec->end_count * sizeof(LoopEnd *));
    task->loop = loop;
    task->head = head;
    task->member.data = task->link.data = task;
    task->alarm.fire = ring_alarm;
    task->state = PROCESS_ENDED;
    task->id = process->tasks_made++;
    task->place = process->task.place;
    task->saved.stage = STAGE_BETWEEN_STEPS;
    task->saved.stopwatch = stopwatch_new(&process->spec->program);
    walker_init_task(&task->saved.walker, loop->running ? &loop->own.walker : &process->at.walker,
                     head, task->id);
    g_queue_push_tail_link(&loop->tasks, &task->member);
    return task;
}

void loop_free_task(LoopTask *task)
{
    g_queue_unlink(&task->loop->tasks, &task->member);
    loop_free_ends(task);
    context_clear(&task->saved);
    g_free(task);
}

void loop_wake_task(LoopTask *task, Cpu *cpu)
{
    Task *thread = &task->loop->process->task;
    enter_state(task, PROCESS_RUNNABLE, REASON_WAIT_LOOP,
                cpu ? cpu->clock : thread->host->queue->now);
    g_queue_push_tail_link(&task->loop->ready, &task->link);
    task_wake(thread, cpu);
}

void loop_queue_task(LoopTask *task, const Cpu *cpu)
{
    enter_state(task, PROCESS_RUNNABLE, REASON_WAIT_LOOP, cpu->clock);
    g_queue_push_tail_link(&task->loop->to_run, &task->link);
}

void loop_resume_task(EventLoop *loop, LoopTask *task, const Cpu *cpu)
{
    loop->running = task;
    loop->own = loop->process->at;
    loop->process->at = task->saved;
    enter_state(task, PROCESS_RUNNING, REASON_NONE, cpu->clock);
}

static LoopTask *return_to_loop(EventLoop *loop)
{
    LoopTask *task = g_steal_pointer(&loop->running);
    task->saved = loop->process->at;
    loop->process->at = loop->own;
    return task;
}

static const Place *place_at_rest(LoopTask *task)
{
    const Socket *served = task->head->kind == STEP_SERVE
                               ? loop_end_for(task, task->head->end)->descriptor->socket
                               : NULL;
    return served ? &served->endpoint.place : &task->loop->process->task.place;
}

void loop_suspend_task(EventLoop *loop, Reason reason, const Socket *socket, const Cpu *cpu)
{
    LoopTask *task = return_to_loop(loop);
    task->place = socket ? socket->endpoint.place : *place_at_rest(task);
    enter_state(task, PROCESS_BLOCKED, reason, cpu->clock);
}

void loop_sleep(EventLoop *loop, const Cpu *cpu)
{
    loop->alarms++;
    event_schedule(cpu->host->queue, &loop->running->alarm,
                   process_begin_sleep(loop->process, cpu));
    loop->process->at.stage = STAGE_BETWEEN_STEPS;
    loop_suspend_task(loop, REASON_WAIT_SLEEP, NULL, cpu);
}

bool loop_note_failure(EventLoop *loop)
{
    loop->running->has_failed = true;
    return loop->running->head->kind == STEP_SERVE;
}

void loop_end_task(EventLoop *loop, Cpu *cpu)
{
    ProcessTable *table = loop->process->table;
    loop_give_up_turn(loop, cpu);
    loop_release_ends(loop, cpu);
    LoopTask *task = return_to_loop(loop);
    enter_state(task, PROCESS_ENDED, REASON_NONE, cpu->clock);
    table->spawned_tasks -= task->head->kind == STEP_SPAWN;
    for (int i = 0; task->saved.stopwatch && i < loop->process->spec->program.mark_slots; i++) {
        const Ring *later = task->saved.stopwatch->clocks[i].later;
        table->open_starts -= later ? later->count : 0;
    }
    loop_free_task(task);
}
