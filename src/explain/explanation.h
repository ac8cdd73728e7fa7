/* What `explain` found, for the files that report it. */
#pragma once

#include "explain/cure/cure.h"
#include "explain/explain.h"
#include "explain/worker.h"

struct Explanation {
    Scenario *scenario;
    Diagnosis *diagnosis;
    Bench bench;
    Baseline *baseline;
    Experiment experiments[SUSPECT_COUNT];
    Limit limit;
    Worker worker;          /* if the limit is SUSPECT_WORK */
    GPtrArray *fixes;       /* of Cure, ranked */
    GPtrArray *unavailable; /* of Cure */
};

/* The figures of the scenario as it is. */
static inline const Figures *explanation_before(const Explanation *explanation)
{
    return &explanation->bench.seeds[0];
}

/* NULL if none helps. */
static inline const Cure *explanation_first_cure(const Explanation *explanation)
{
    const Cure *first = explanation->fixes->len > 0 ? explanation->fixes->pdata[0] : NULL;
    return first && first->effect.judgement == JUDGED_HELPFUL ? first : NULL;
}
