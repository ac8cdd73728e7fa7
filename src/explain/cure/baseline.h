/* The scenario that cures start from. Any number of threads may share one. */
#pragma once

#include "explain/trial/trial.h"
#include "scenario/scenario_file.h"

typedef struct Baseline {
    const ScenarioFile *source;
    ScenarioChanges changes;
    cJSON *written; /* the document with the changes made */
    cJSON *filled;  /* the same with its parameters filled in */
    /* The caller's, which it sets before any cure is listed: */
    const Scenario *scenario;
    const Summary *summary;
    EndRef centre;
    Bench *bench; /* what every cure is compared with */
} Baseline;

/* With `set`, which may be NULL, applied after the changes. `source` must outlive the result. */
Baseline *baseline_new(const ScenarioFile *source, const ScenarioChanges *changes, const cJSON *set,
                       GError **error);
void baseline_free(Baseline *baseline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Baseline, baseline_free)

/* As `run` builds it, given `set` after the baseline's own changes. */
Scenario *baseline_build(const Baseline *baseline, const cJSON *set, GError **error);

/* The same as a document that can be saved anywhere. Free with cJSON_Delete. */
cJSON *baseline_document(const Baseline *baseline, const cJSON *set, GError **error);
