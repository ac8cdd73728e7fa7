/* The steps "start" and "mark", and which start goes with which mark. */
#include "scenario/build/compiler.h"

/* The program's own number for one of the scenario's marks. */
static int slot_for(const Compiler *compiler, int mark)
{
    GArray *slots = compiler->slots;
    if ((guint)mark >= slots->len)
        g_array_set_size(slots, mark + 1);
    int *slot_after = &g_array_index(slots, int, mark);
    if (*slot_after == 0)
        *slot_after = ++compiler->process->program.mark_slots;
    return *slot_after - 1;
}

bool compile_mark(const Compiler *compiler, const cJSON *node, Step *step)
{
    GPtrArray *marks = compiler->builder->marks;
    const char *name = NULL;
    if (!reader_text(compiler->reader, node, &name) ||
        !reader_check_name(compiler->reader, node, name, ""))
        return false;
    guint index = 0;
    if (!g_ptr_array_find_with_equal_func(marks, name, g_str_equal, &index)) {
        index = marks->len;
        g_ptr_array_add(marks, g_strdup(name));
    }
    step->mark = (int)index;
    step->slot = slot_for(compiler, step->mark);
    const MarkUse use = {(int)compiler->steps->len - 1, node};
    g_array_append_val(compiler->marks, use);
    return index < LIMIT_MEMBERS ||
           reader_fail(compiler->reader, node, "more marks than the limit of %d", LIMIT_MEMBERS);
}

bool match_starts(const Compiler *compiler, guint first)
{
    GArray *uses = compiler->marks;
    g_autofree bool *started = g_new0(bool, compiler->process->program.mark_slots);
    g_autofree bool *marked = g_new0(bool, compiler->process->program.mark_slots);
    for (guint i = first; i < uses->len; i++) {
        const Step *step = step_at(compiler, g_array_index(uses, MarkUse, i).step);
        (step->kind == STEP_START ? started : marked)[step->slot] = true;
    }
    for (guint i = first; i < uses->len; i++) {
        const MarkUse *use = &g_array_index(uses, MarkUse, i);
        Step *step = step_at(compiler, use->step);
        step->has_start = started[step->slot];
        if (!marked[step->slot])
            return reader_fail(compiler->reader, use->node,
                               "nothing ends this work; add {\"mark\": \"%s\"} to the same %s",
                               (const char *)compiler->builder->marks->pdata[step->mark],
                               compiler->task >= 0 ? "task" : "program, outside any task");
    }
    g_array_set_size(uses, first);
    return true;
}
