/* A change that might end a stall, and what a run with it gave. */
#pragma once

#include "explain/observe/diagnosis.h"
#include "scenario/scenario_file.h"

typedef struct RunResult {
    double rate;    /* a second: of the first mark, or without marks, of the bytes read */
    double packets; /* for each mark or byte; NaN if there was none */
    StallCause main_cause;
} RunResult;

RunResult run_result_of(const Scenario *scenario, const Summary *summary);

/* A search for the size of the buffers that carry one end's data. */
typedef struct BufferSearch {
    EndRef sender;
    unsigned buffers; /* its OPTION_SNDBUF, its peer's OPTION_RCVBUF, or both; 0 for no search */
} BufferSearch;

typedef struct Cure {
    char *name; /* "KIND:PLACE" */
    char *description;
    char *obstacle; /* why it is not available, or NULL */
    cJSON *set;     /* from path to value; NULL until a search has found it */
    BufferSearch search;
    RunResult result;
} Cure;

void cure_free(Cure *cure);

/* "PATH=VALUE" for each member of `set`. Free with g_strfreev. */
char **cure_settings(const cJSON *set);

/* The scenario as given, which each cure starts from. Any number of threads may share one. */
typedef struct Baseline {
    const ScenarioFile *source;
    const ScenarioChanges *changes;
    const Diagnosis *diagnosis;
    const Scenario *scenario;
    cJSON *written; /* the document with the changes made */
    cJSON *filled;  /* the same with its parameters filled in */
} Baseline;

/* The arguments must outlive the result. */
Baseline *baseline_new(const ScenarioFile *source, const ScenarioChanges *changes,
                       const Diagnosis *diagnosis, GError **error);
void baseline_free(Baseline *baseline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Baseline, baseline_free)

/* As `run` builds it, given `set` after the baseline's own changes. */
Scenario *baseline_build(const Baseline *baseline, const cJSON *set, GError **error);

/* Every Cure to simulate or to report as unavailable, not yet run. The array frees its elements. */
GPtrArray *cure_list(const Baseline *baseline);

/* Fills in the cure's `set` and description from short runs, or its obstacle. `stopped` is read
 * atomically, and ends the search early. */
void cure_search(const Baseline *baseline, Cure *cure, const int *stopped);
