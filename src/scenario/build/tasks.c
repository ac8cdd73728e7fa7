/* The steps "serve" and "spawn", whose own steps run as tasks of an event loop. */
#include "scenario/build/amount.h"
#include "scenario/build/compiler.h"

static bool compile_serve(const Compiler *compiler, const cJSON *verb, Step *step)
{
    const char *name = NULL;
    if (!reader_text(compiler->reader, verb, &name) || !find_end(compiler, verb, name, &step->end))
        return false;
    if (compiler->process->ends[step->end].side == SIDE_CLIENT)
        return reader_fail(compiler->reader, verb,
                           "the process \"%s\" is the client of \"%s\", and only its server can "
                           "serve it; \"spawn\" runs tasks in a client",
                           compiler->process->name, name);
    note_endless(compiler, verb);
    return compile_opening(compiler, verb, step);
}

static bool compile_spawn(const Compiler *compiler, const cJSON *node, const cJSON *verb,
                          Step *step)
{
    if (!compile_pace(compiler, node, step))
        return false;
    if (!reader_is_word(verb, "forever"))
        return read_amount(compiler, verb, RANGE_COUNT, &step->amount);
    step->amount = (Amount){.kind = AMOUNT_FIXED, .value = SPAWN_FOREVER};
    note_endless(compiler, verb);
    return step->paced ||
           reader_fail(compiler->reader, verb,
                       "endless tasks cannot all start at once; add an \"every\" above 0");
}

bool compile_tasks(Compiler *compiler, const cJSON *node, const cJSON *verb, Step *step)
{
    if (compiler->task >= 0)
        return reader_fail(compiler->reader, verb,
                           "a \"%s\" cannot be within a \"%s\"; put it next to that one, and the "
                           "two share a loop",
                           verb->string,
                           step_at(compiler, compiler->task)->kind == STEP_SERVE ? "serve"
                                                                                 : "spawn");
    bool is_read = step->kind == STEP_SERVE ? compile_serve(compiler, verb, step)
                                            : compile_spawn(compiler, node, verb, step);
    if (!is_read || !reader_require(compiler->reader, node, "do"))
        return false;
    compiler->process->program.has_event_loop = true;
    int head = compiler->task = (int)compiler->steps->len - 1;
    guint first_mark = compiler->marks->len;
    bool is_skipped = step->kind == STEP_SPAWN && amount_most(&step->amount) == 0;
    int timed_before = compiler->timed_steps;
    compiler->timed_steps += step->kind == STEP_SERVE;
    if (!compile_steps(compiler, reader_member(node, "do")) || !match_starts(compiler, first_mark))
        return false;
    if (is_skipped)
        compiler->timed_steps = timed_before;
    compiler->task = -1;
    step_at(compiler, head)->partner = (int)compiler->steps->len;
    add_step(compiler, STEP_TASK_END)->partner = head;
    return true;
}
