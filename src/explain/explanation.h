/* What `explain` found, for the files that report it. */
#pragma once

#include "explain/cure/cure.h"
#include "explain/explain.h"

/* A rate within this share of the old one counts as unchanged. */
#define NOISE 0.05

struct Explanation {
    Scenario *scenario;
    Diagnosis *diagnosis;
    Baseline *baseline;
    RunResult before;
    GPtrArray *fixes;       /* of Cure, the highest rate first */
    GPtrArray *unavailable; /* of Cure */
};

/* New over old, of the rate and of the packets for a unit of work. NaN if the old is 0. */
double explanation_gain(const Explanation *explanation, const Cure *fix);
double explanation_packet_cost(const Explanation *explanation, const Cure *fix);
