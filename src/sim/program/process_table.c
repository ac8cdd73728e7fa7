/* Making the processes of a run, and what they add to its summary. */
#include "sim/program/relay.h"

/* Numbers the marks that one program uses. The entry after its steps is their count. */
static int *number_marks(const Scenario *scenario, const Program *program)
{
    int *slots = g_new0(int, program->step_count + 1);
    g_autofree int *slot_after = g_new0(int, scenario->mark_count);
    for (int i = 0; i < program->step_count; i++) {
        const Step *step = &program->steps[i];
        if (step->kind != STEP_MARK)
            continue;
        if (slot_after[step->mark] == 0)
            slot_after[step->mark] = ++slots[program->step_count];
        slots[i] = slot_after[step->mark] - 1;
    }
    return slots;
}

static void build_process(ProcessTable *table, Process *process, int index, int copy, Host *hosts)
{
    const ProcessSpec *spec = &table->scenario->processes[index];
    int marks = table->mark_slots[index][spec->program.step_count];
    process->table = table;
    process->spec = spec;
    process->descriptors = g_new0(Descriptor, spec->end_count);
    process->mark_slots = table->mark_slots[index];
    process->last_marks = g_new(SimTime, marks);
    for (int i = 0; i < marks; i++)
        process->last_marks[i] = -1;
    walker_init(&process->walker, table->scenario, spec, copy, table->sequences);
    Task *task = &process->task;
    task->step = process_step;
    task->place = (Place){spec->host, NOWHERE, index, NOWHERE, copy, SIDE_CLIENT, 0};
    task_init(task, &hosts[spec->host], spec, REASON_WAIT_CONNECTION);
    table->foreground_left += !spec->background;
}

void process_table_init(ProcessTable *table, Host *hosts)
{
    const Scenario *scenario = table->scenario;
    table->sequences = sequences_deal(scenario);
    table->intervals = g_new0(Histogram, scenario->mark_count);
    table->first_copy = g_new(int, scenario->process_count);
    table->mark_slots = g_new(int *, scenario->process_count);
    for (int i = 0; i < scenario->process_count; i++) {
        table->first_copy[i] = table->count;
        table->count += scenario->processes[i].copies;
        table->mark_slots[i] = number_marks(scenario, &scenario->processes[i].program);
    }
    Process *process = table->all = g_new0(Process, table->count);
    for (int i = 0; i < scenario->process_count; i++) {
        for (int copy = 0; copy < scenario->processes[i].copies; copy++)
            build_process(table, process++, i, copy, hosts);
    }
}

static bool waits_for_a_connection(const Process *process)
{
    for (int i = 0; i < process->spec->end_count; i++) {
        if (!descriptor_is_opened_by_program(&process->descriptors[i]))
            return true;
    }
    return false;
}

void process_table_start(ProcessTable *table)
{
    for (int i = 0; i < table->count; i++) {
        if (!waits_for_a_connection(&table->all[i]))
            task_wake(&table->all[i].task, NULL);
    }
}

void process_table_note_exit(ProcessTable *table, const Process *process, SimTime now)
{
    Ledger *ledger = table->ledger;
    if (process->spec->background || --table->foreground_left > 0 || now > ledger->end)
        return;
    /* Another CPU may have counted something a moment later, which has to stay in the run. */
    ledger->end = greatest(now, ledger->latest);
    ledger->summary->ended = ENDED_FINISHED;
    EventQueue *queue = process->task.host->queue;
    event_schedule(queue, table->end_of_run, queue->now);
}

static void tally_processes(const ProcessTable *table)
{
    for (int i = 0; i < table->count; i++) {
        const Task *task = &table->all[i].task;
        ProcessSummary *summary = &table->ledger->summary->processes[task->place.process];
        bool ended = task->state == PROCESS_ENDED && task->since <= table->ledger->end;
        if (!ended && summary->finished != TIME_NEVER && task->state == PROCESS_BLOCKED)
            summary->waiting = task->waiting;
        summary->finished = greatest(summary->finished, ended ? task->since : TIME_NEVER);
    }
}

static void tally_marks(const ProcessTable *table)
{
    for (int i = 0; i < table->scenario->mark_count; i++) {
        const Histogram *intervals = &table->intervals[i];
        MarkSummary *mark = &table->ledger->summary->marks[i];
        mark->intervals = intervals->count;
        mark->p50 = histogram_percentile(intervals, 50);
        mark->p99 = histogram_percentile(intervals, 99);
        mark->max = intervals->max;
    }
}

void process_table_tally(const ProcessTable *table)
{
    tally_processes(table);
    tally_marks(table);
}

void process_table_clear(ProcessTable *table)
{
    const Scenario *scenario = table->scenario;
    for (Process *process = table->all; process < table->all + table->count; process++) {
        walker_clear(&process->walker);
        relay_free(process->relay);
        g_free(process->descriptors);
        g_free(process->last_marks);
    }
    for (int i = 0; i < scenario->process_count; i++)
        g_free(table->mark_slots[i]);
    for (int i = 0; i < scenario->mark_count; i++)
        histogram_clear(&table->intervals[i]);
    sequences_free(table->sequences, scenario->sequence_count);
    g_free(table->intervals);
    g_free(table->mark_slots);
    g_free(table->first_copy);
    g_free(table->all);
}
