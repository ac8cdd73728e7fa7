/* What the files that compile a program share. */
#pragma once

#include "scenario/build/builder.h"

/* A loop that is being compiled. */
typedef struct Loop {
    const struct Loop *outer;
    int depth;
    int sequence; /* -1 unless it is an "each" */
} Loop;

/* A start or mark step. */
typedef struct MarkUse {
    int step;
    const cJSON *node;
} MarkUse;

typedef struct Compiler {
    Builder *builder;
    const Reader *reader;
    ProcessSpec *process;
    GArray *steps;
    const Loop *loop; /* the innermost, or NULL */
    int timed_steps;  /* how many steps so far can take time */
    int task;         /* the index of the enclosing serve or spawn step, or -1 */
    GArray *marks;    /* of MarkUse: those not yet matched */
    GArray *slots;    /* of int, by the scenario's mark: one more than its slot, or 0 */
} Compiler;

static inline Step *step_at(const Compiler *compiler, int index)
{
    return &g_array_index(compiler->steps, Step, index);
}

static inline ConnectionSpec *connection_of(const Compiler *compiler, int end)
{
    return &compiler->builder->scenario->connections[compiler->process->ends[end].connection];
}

static inline const EndSpec *end_of(const Compiler *compiler, int end)
{
    return &connection_of(compiler, end)->ends[compiler->process->ends[end].side];
}

static inline void note_endless(const Compiler *compiler, const cJSON *verb)
{
    if (!compiler->process->background && !compiler->builder->endless_loop)
        compiler->builder->endless_loop = verb;
}

/* program.c */
/* The pointer is valid until the next step is added. */
Step *add_step(const Compiler *compiler, StepKind kind);
bool compile_steps(Compiler *compiler, const cJSON *list);
bool find_end(const Compiler *compiler, const cJSON *node, const char *name, int *end);
bool read_amount(const Compiler *compiler, const cJSON *node, Range range, Amount *amount);
bool compile_opening(const Compiler *compiler, const cJSON *verb, const Step *step);
bool compile_pace(const Compiler *compiler, const cJSON *node, Step *step);

/* marks.c */
bool compile_mark(const Compiler *compiler, const cJSON *node, Step *step);
/* Pairs the starts and marks from `first` on, which are all those of a task or of its process. */
bool match_starts(const Compiler *compiler, guint first);

/* tasks.c */
bool compile_tasks(Compiler *compiler, const cJSON *node, const cJSON *verb, Step *step);
