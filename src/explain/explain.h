/* A scenario's diagnosis, with every cure simulated in full and ranked. */
#pragma once

#include "explain/cure.h"
#include "run/measure.h"

typedef struct Explanation {
    const Diagnosis *diagnosis;
    RunResult before;
    GPtrArray *fixes;       /* of Cure, the highest rate first */
    GPtrArray *unavailable; /* of Cure */
} Explanation;

/* `diagnosis` is finished, is of the scenario that `source` and `changes` give, and outlives the
 * result. A cure that needs more than the options' events is not available. */
Explanation *explain(const ScenarioFile *source, const ScenarioChanges *changes,
                     const Diagnosis *diagnosis, const MeasureOptions *options, GError **error);
void explanation_free(Explanation *explanation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Explanation, explanation_free)

/* New over old, of the rate and of the packets for a unit of work. NaN if the old is 0. */
double explanation_gain(const Explanation *explanation, const Cure *fix);
double explanation_packet_cost(const Explanation *explanation, const Cure *fix);

/* Free with cJSON_Delete. */
cJSON *explanation_json(const Explanation *explanation);

/* For a person. `variant` may be NULL. The caller frees the result. */
char *explanation_text(const Explanation *explanation, const char *variant, int width);
