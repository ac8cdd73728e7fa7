/* Making the processes of a run, and what they add to its summary. */
#include "sim/program/loop.h"
#include "sim/program/overload.h"

#define GAP_BETWEEN_COPIES (20 * TIME_US)

static void build_process(ProcessTable *table, Process *process, int index, int copy, Host *hosts)
{
    const ProcessSpec *spec = &table->scenario->processes[index];
    process->table = table;
    process->spec = spec;
    process->descriptors = g_new0(Descriptor, spec->end_count);
    process->at.stopwatch = stopwatch_new(&spec->program);
    walker_init(&process->at.walker, table->scenario, spec, copy, table->sequences);
    Task *task = &process->task;
    task->step = process_step;
    task->place = (Place){spec->host, NOWHERE, index, NOWHERE, copy, SIDE_CLIENT, 0, copy};
    task_init(task, &hosts[spec->host], spec, REASON_WAIT_CONNECTION);
    table->foreground_left += !spec->background;
}

void process_table_init(ProcessTable *table, Host *hosts)
{
    const Scenario *scenario = table->scenario;
    table->sequences = sequences_deal(scenario);
    table->intervals = g_new0(Histogram, scenario->mark_count);
    table->first_copy = g_new(int, scenario->process_count);
    table->latencies = g_new0(Histogram, scenario->mark_count);
    for (int i = 0; i < scenario->process_count; i++) {
        table->first_copy[i] = table->count;
        table->count += scenario->processes[i].copies;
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

static bool connects_to_a_shared_listener(const Process *process)
{
    for (int i = 0; i < process->spec->end_count; i++) {
        const Descriptor *end = &process->descriptors[i];
        if (end->side == SIDE_CLIENT && end->spec->shared_listener)
            return true;
    }
    return false;
}

/* Real processes are started one after another. In step to the nanosecond, two on different CPUs
 * would always race for the last place in a listener's queue, which real ones seldom do. */
void process_table_start(ProcessTable *table)
{
    for (Process *process = table->all; process < table->all + table->count; process++) {
        Task *task = &process->task;
        if (waits_for_a_connection(process))
            continue;
        if (task->place.copy > 0 && connects_to_a_shared_listener(process))
            event_schedule(task->host->queue, &task->alarm, task->place.copy * GAP_BETWEEN_COPIES);
        else
            task_wake(task, NULL);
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

bool process_table_bears(const Process *process, int64_t count, const char *what)
{
    ProcessTable *table = process->table;
    if (!is_overload(count, table->count))
        return true;
    if (table->overload)
        return false;
    EventQueue *queue = process->task.host->queue;
    table->overload = overload_message(process->spec->name, queue->now, what);
    event_schedule(queue, table->end_of_run, queue->now);
    return false;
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
        if (table->all[i].loop)
            loop_tally(table->all[i].loop);
    }
}

static void tally_marks(const ProcessTable *table)
{
    for (int i = 0; i < table->scenario->mark_count; i++)
        summary_set_mark_times(&table->ledger->summary->marks[i], &table->intervals[i],
                               &table->latencies[i]);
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
        if (process->loop)
            loop_free(process->loop);
        context_clear(&process->at);
        for (int i = 0; i < process->spec->end_count; i++)
            descriptor_clear(&process->descriptors[i]);
        g_free(process->descriptors);
    }
    for (int i = 0; i < scenario->mark_count; i++) {
        histogram_clear(&table->intervals[i]);
        histogram_clear(&table->latencies[i]);
    }
    sequences_free(table->sequences, scenario->sequence_count);
    g_free(table->intervals);
    g_free(table->latencies);
    g_free(table->overload);
    g_free(table->first_copy);
    g_free(table->all);
}
