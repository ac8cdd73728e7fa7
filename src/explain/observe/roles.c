#include "explain/observe/roles.h"

bool moves_data(StepKind kind)
{
    return kind == STEP_WRITE || kind == STEP_READ || kind == STEP_READ_ALL || kind == STEP_RECV ||
           kind == STEP_RELAY || kind == STEP_CONNECT;
}

bool program_has_step(const Program *program, StepKind kind, int mark)
{
    for (int i = 0; i < program->step_count; i++) {
        if (program->steps[i].kind == kind && (mark == NOWHERE || program->steps[i].mark == mark))
            return true;
    }
    return false;
}

bool is_client(const ProcessSpec *process)
{
    for (int i = 0; i < process->end_count; i++) {
        if (process->ends[i].side == SIDE_SERVER)
            return false;
    }
    return true;
}

bool is_asking_client(const ProcessSpec *process)
{
    return is_client(process) && program_has_step(&process->program, STEP_WRITE, NOWHERE) &&
           program_has_step(&process->program, STEP_READ, NOWHERE);
}

bool only_writes(const Program *program)
{
    for (int i = 0; i < program->step_count; i++) {
        StepKind kind = program->steps[i].kind;
        if (kind == STEP_DRAIN || (moves_data(kind) && kind != STEP_WRITE))
            return false;
    }
    return true;
}

bool writes_first(const Program *program)
{
    const Step *step = program->steps;
    while (step < program->steps + program->step_count &&
           (!moves_data(step->kind) || step->kind == STEP_CONNECT))
        step++;
    return step < program->steps + program->step_count && step->kind == STEP_WRITE;
}

/* By tasks of its own, which use no other connection. */
static bool is_served_apart(const Scenario *scenario, int connection)
{
    const EndSpec *end = &scenario->connections[connection].ends[SIDE_SERVER];
    const Program *program = &scenario->processes[end->process].program;
    int served_until = -1;
    for (int i = 0; i < program->step_count; i++) {
        const Step *step = &program->steps[i];
        if (step->kind == STEP_SERVE && step->end == end->slot)
            served_until = step->partner;
        if (step->kind == STEP_RELAY ||
            (moves_data(step->kind) && (step->end == end->slot) != (i < served_until)))
            return false;
    }
    return true;
}

bool is_side_transfer(const Scenario *scenario, const ProcessSpec *process, int mark)
{
    const Program *program = &process->program;
    return process->background && process->end_count == 1 && is_client(process) &&
           !program_has_step(program, STEP_MARK, mark) &&
           (only_writes(program) || !program_has_step(program, STEP_WRITE, NOWHERE)) &&
           is_served_apart(scenario, process->ends[0].connection);
}
