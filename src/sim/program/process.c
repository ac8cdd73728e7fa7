/* A process in user mode: it turns its program's steps into system calls. */
#include "sim/program/relay.h"

/* What a read asks for when its step sets no limit. */
#define LARGEST_READ (INT64_C(1) << 30)

/* A unit ends after this many steps that take no time, so that no loop can hold the engine. */
enum {
    FREE_STEPS_A_UNIT = 64
};

static void record_call(const Process *process, RecordKind kind, int64_t bytes, const Cpu *cpu)
{
    Place place = process->task.place;
    const Socket *socket = process->descriptor ? process->descriptor->socket : NULL;
    if (socket) {
        place = socket->endpoint.place;
    } else if (process->descriptor) {
        place.connection = process->descriptor->connection;
        place.side = process->descriptor->side;
    }
    place.cpu = cpu->index;
    ledger_add(process->table->ledger, kind, REASON_NONE, cpu->clock, &place)->call =
        (CallRecord){process->call, bytes};
}

void process_plan_call(Process *process, CallKind call, int descriptor, int64_t amount)
{
    process->stage = STAGE_BEFORE_CALL;
    process->call = call;
    process->descriptor = descriptor == NOWHERE ? NULL : &process->descriptors[descriptor];
    process->transfer = (Transfer){
        .wanted = amount, .more = process->step->more, .waitall = process->step->waitall};
}

void process_plan_read(Process *process, int descriptor)
{
    int64_t chunk = process->step->chunk;
    process_plan_call(process, CALL_READ, descriptor,
                      least(process->left_to_read, chunk ? chunk : LARGEST_READ));
}

static void plan_poll_or_read(Process *process)
{
    if (process->step->poll)
        process_plan_call(process, CALL_POLL, process->step->end, 0);
    else
        process_plan_read(process, process->step->end);
}

static void exit_early(Process *process)
{
    process->table->ledger->summary->processes[process->task.place.process].cut_short = true;
    process->stage = STAGE_EXITING;
}

static void count_mark(Process *process, const Step *step, const Cpu *cpu)
{
    ProcessTable *table = process->table;
    SimTime *last = &process->last_marks[process->mark_slots[step - process->spec->program.steps]];
    SimTime interval = *last < 0 ? 0 : cpu->clock - *last;
    if (ledger_counts(table->ledger, cpu->clock)) {
        table->ledger->summary->marks[step->mark].count++;
        if (*last >= 0)
            histogram_add(&table->intervals[step->mark], interval);
    }
    *last = cpu->clock;
    if (cpu_records(cpu, RECORD_MARK)) {
        process->task.place.cpu = cpu->index;
        ledger_add(table->ledger, RECORD_MARK, REASON_NONE, cpu->clock, &process->task.place)
            ->mark = (MarkRecord){step->mark, interval};
    }
}

static void begin_step(Process *process, const Step *step, const Cpu *cpu)
{
    static const CallKind plain_calls[] = {
        [STEP_SET] = CALL_SETSOCKOPT,    [STEP_DRAIN] = CALL_DRAIN,
        [STEP_CONNECT] = CALL_CONNECT,   [STEP_ACCEPT] = CALL_ACCEPT,
        [STEP_SHUTDOWN] = CALL_SHUTDOWN, [STEP_CLOSE] = CALL_CLOSE,
    };
    Walker *walker = &process->walker;
    process->step = step;
    switch (step->kind) {
    case STEP_WRITE:
        process_plan_call(process, CALL_WRITE, step->end, walker_amount(walker, &step->amount));
        break;
    case STEP_READ:
    case STEP_RECV:
    case STEP_READ_ALL:
        process->left_to_read =
            step->kind == STEP_READ_ALL ? INT64_MAX : walker_amount(walker, &step->amount);
        plan_poll_or_read(process);
        break;
    case STEP_RELAY:
        relay_begin(process);
        break;
    case STEP_COMPUTE:
        process->task.compute_left = walker_amount(walker, &step->amount);
        break;
    case STEP_SLEEP:
        process_plan_call(process, CALL_SLEEP, NOWHERE, walker_amount(walker, &step->amount));
        break;
    case STEP_MARK:
        count_mark(process, step, cpu);
        break;
    default:
        process_plan_call(process, plain_calls[step->kind], step->end, 0);
        break;
    }
}

static void take_steps(Process *process, const Cpu *cpu)
{
    for (int i = 0; i < FREE_STEPS_A_UNIT && process->stage == STAGE_BETWEEN_STEPS &&
                    process->task.compute_left == 0;
         i++) {
        const Step *step = walker_next(&process->walker);
        if (!step)
            process->stage = STAGE_EXITING;
        else if (!step_is_loop(step))
            begin_step(process, step, cpu);
    }
}

static void after_call(Process *process)
{
    const Step *step = process->step;
    process->stage = STAGE_BETWEEN_STEPS;
    if (step->kind == STEP_RELAY) {
        relay_continue(process);
    } else if (process->call == CALL_POLL) {
        process_plan_read(process, step->end);
    } else if (process->call == CALL_READ && process->transfer.done == 0) {
        if (step->kind != STEP_READ_ALL)
            exit_early(process);
    } else if (process->call == CALL_READ && step->kind != STEP_RECV) {
        process->left_to_read -= process->transfer.done;
        if (process->left_to_read > 0)
            plan_poll_or_read(process);
    }
}

static void run_call(Process *process, Cpu *cpu)
{
    cpu_show(cpu, CPU_KERNEL);
    if (process->stage == STAGE_ENTERING) {
        process->stage = STAGE_IN_CALL;
        process->call_has_begun = false;
        process->moved_at = cpu->clock;
        if (cpu_records(cpu, RECORD_CALL))
            record_call(process, RECORD_CALL, process->transfer.wanted, cpu);
        cpu_spend(cpu, cpu->host->machine.costs.system_call);
    }
    int64_t done = process->transfer.done;
    Progress progress = process_call(process, cpu);
    if (process->transfer.done > done)
        process->moved_at = cpu->clock;
    process->call_has_begun = true;
    if (progress == CALL_GOES_ON)
        return;
    process->task.in_call = false;
    if (cpu_records(cpu, RECORD_RETURN))
        record_call(process, RECORD_RETURN, process->transfer.done, cpu);
    if (progress == CALL_FAILS)
        exit_early(process);
    else
        after_call(process);
}

static void run_exit(Process *process, Cpu *cpu)
{
    cpu_show(cpu, CPU_KERNEL);
    for (int i = 0; i < process->spec->end_count; i++)
        descriptor_release(&process->descriptors[i], cpu);
    process->task.in_call = false;
    task_end(&process->task);
    process_table_note_exit(process->table, process, cpu->clock);
}

/* Takes up the connections that the program does not open itself. */
static void await_connections(Process *process, Cpu *cpu)
{
    for (; process->descriptors_up < process->spec->end_count; process->descriptors_up++) {
        Descriptor *end = &process->descriptors[process->descriptors_up];
        Socket *socket = end->socket;
        if (descriptor_is_opened_by_program(end))
            continue;
        if (end->side == SIDE_SERVER ? !descriptor_accept(end, cpu)
                                     : !socket || !(socket->connected || socket->broken)) {
            task_block(&process->task, REASON_WAIT_CONNECTION);
            return;
        }
        end->socket->awaited = 0;
    }
    process->stage = STAGE_BETWEEN_STEPS;
}

/* Returns whether the process has entered the kernel, and can go on in this unit. */
static bool run_in_user_mode(Process *process, Cpu *cpu)
{
    Task *task = &process->task;
    if (G_UNLIKELY(process->stage == STAGE_STARTING))
        await_connections(process, cpu);
    if (process->stage == STAGE_BETWEEN_STEPS)
        take_steps(process, cpu);
    if (process->stage == STAGE_BEFORE_CALL) {
        process->stage = STAGE_ENTERING;
        if (process->call != CALL_SLEEP)
            task->compute_left = cpu->host->machine.costs.user_per_call;
    }
    if ((process->stage != STAGE_ENTERING && process->stage != STAGE_EXITING) ||
        task->compute_left > 0)
        return false;
    task->in_call = true;
    /* The CPU has to take the lock between two units. */
    return !cpu->host->one_kernel_lock;
}

void process_step(Task *task, Cpu *cpu)
{
    Process *process = process_of(task);
    if (!task->in_call && !run_in_user_mode(process, cpu))
        return;
    if (process->stage == STAGE_EXITING)
        run_exit(process, cpu);
    else
        run_call(process, cpu);
}
