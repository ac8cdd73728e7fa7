/* The tables that `each` steps follow, dealt out once a run from the seed. */
#pragma once

#include "model/scenario.h"

typedef struct Sequence {
    int64_t *values; /* row after row */
    int64_t rows;
    int columns;
} Sequence;

/* One for each of the scenario's, in its order. */
Sequence *sequences_deal(const Scenario *scenario);
void sequences_free(Sequence *sequences, int count);
