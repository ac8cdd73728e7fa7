/* Steps through one copy of a program: its loops, its sequences and the amounts that it draws. */
#pragma once

#include "base/random.h"
#include "sim/program/sequence.h"

typedef struct Loop {
    int64_t rounds_left;
    const int64_t *row; /* in an `each` loop */
} Loop;

typedef struct Walker {
    const Program *program;
    const Sequence *sequences;
    Loop *loops;
    int depth;
    int next;
    RandomStream random;
} Walker;

void walker_init(Walker *walker, const Scenario *scenario, const ProcessSpec *process, int copy,
                 const Sequence *sequences);
void walker_clear(Walker *walker);

static inline bool step_is_loop(const Step *step)
{
    StepKind kind = step->kind;
    return kind == STEP_REPEAT || kind == STEP_FOREVER || kind == STEP_EACH ||
           kind == STEP_LOOP_END;
}

/* The next step, or NULL at the end. It has already acted on a loop's own steps, which it returns
 * too, so that a caller gets control back even from a loop that does nothing. */
const Step *walker_next(Walker *walker);

/* Ask once for each step: it may draw. */
int64_t walker_amount(Walker *walker, const Amount *amount);
