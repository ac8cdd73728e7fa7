/* The steps start and mark, and what they add to the summary. */
#include "sim/program/loop.h"

void process_start_work(Process *process, const Step *step, const Cpu *cpu)
{
    if (stopwatch_start(process->at.stopwatch, step, cpu->clock) > 0)
        process_table_bears(process, ++process->table->open_starts, "starts have had no mark");
}

/* The marks of a process's tasks count as its own. */
static SimTime *last_mark(Process *process, const Step *step)
{
    Context *own = process->loop && process->loop->running ? &process->loop->own : &process->at;
    return &own->stopwatch->clocks[step->slot].last;
}

void process_count_mark(Process *process, const Step *step, const Cpu *cpu)
{
    ProcessTable *table = process->table;
    const Ring *later = process->at.stopwatch->clocks[step->slot].later;
    table->open_starts -= later && later->count > 0;
    SimTime latency = stopwatch_mark(process->at.stopwatch, step, cpu->clock);
    SimTime *last = last_mark(process, step);
    SimTime interval = *last < 0 ? 0 : cpu->clock - *last;
    if (ledger_counts(table->ledger, cpu->clock)) {
        table->ledger->summary->marks[step->mark].count++;
        if (*last >= 0)
            histogram_add(&table->intervals[step->mark], interval);
        if (latency != NO_LATENCY)
            histogram_add(&table->latencies[step->mark], latency);
    }
    *last = cpu->clock;
    if (cpu_records(cpu, RECORD_MARK)) {
        process->task.place.cpu = cpu->index;
        ledger_add(table->ledger, RECORD_MARK, REASON_NONE, cpu->clock, &process->task.place)
            ->mark = (MarkRecord){step->mark, interval, latency};
    }
}
