/* What may limit a scenario, other than its options. Each is tried by taking it away, or by halving
 * what cannot be done without. */
#pragma once

#include "explain/trial/trial.h"

typedef enum {
    /* Taken away: */
    SUSPECT_STALLS, /* by the best cure that ends them */
    SUSPECT_LOSS,
    SUSPECT_REORDERING,
    SUSPECT_QUOTA,
    SUSPECT_COMPETITORS,
    /* Halved: */
    SUSPECT_ROUND_TRIP,
    SUSPECT_LINK_RATE,
    SUSPECT_CPU,
    SUSPECT_WORK,
    SUSPECT_PAUSES,
    SUSPECT_COUNT,
} Suspect;

const char *suspect_name(Suspect suspect);

/* "no loss", "half the round trip" */
const char *suspect_change(Suspect suspect);

/* The share of the time that a suspect accounts for, if taking it away or halving it gives `gain`.
 */
double suspect_share(Suspect suspect, double gain);

/* A scenario that shares what it does not change with another. */
typedef struct Variation {
    Scenario scenario;
    GPtrArray *copies;
} Variation;

/* NULL if the scenario has none of that suspect. `summary` is of its run. The result refers to
 * `scenario`. */
Variation *variation_without(const Scenario *scenario, const Summary *summary, const Goal *goal,
                             Suspect suspect);
void variation_free(Variation *variation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Variation, variation_free)
