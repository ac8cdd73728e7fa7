/* Why a scenario is as slow as it is and what cures it, both found by experiment. This is all that
 * other features need. */
#pragma once

#include "scenario/scenario_file.h"

/* All zeros will do. */
typedef struct ExplainOptions {
    int jobs;           /* 0 for one on each core */
    int64_t max_events; /* of one run; 0 for no limit */
    bool full;          /* no trial ends early */
    const char *mark;   /* that stands for the work; NULL to choose one */
    const char *metric; /* or a summary path to judge by, which "min:" or "max:" may precede */
    /* Optional. Called often on the caller's thread, with what is being done and a rough share of
     * all the work. False makes `explain` fail with RUN_ERROR_STOPPED. */
    bool (*keep_going)(void *context, const char *stage, double done);
    void *context;
} ExplainOptions;

static inline bool explain_goes_on(const ExplainOptions *options, const char *stage, double done)
{
    return !options->keep_going || options->keep_going(options->context, stage, done);
}

typedef struct Explanation Explanation;

/* `changes` may be NULL. `source` and its variant's name must outlive the result. */
Explanation *explain(const ScenarioFile *source, const ScenarioChanges *changes,
                     const ExplainOptions *options, GError **error);
void explanation_free(Explanation *explanation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Explanation, explanation_free)

/* As docs/explain.md describes it. Free with cJSON_Delete. */
cJSON *explanation_json(const Explanation *explanation);

typedef struct TextStyle {
    int width;
    bool all;           /* every cure that was tried, and not only the best few */
    bool with_settings; /* the --set of each cure */
} TextStyle;

/* For a person: the whole report, or its cures alone. The caller frees the result. */
char *explanation_text(const Explanation *explanation, TextStyle style);
char *explanation_cures_text(const Explanation *explanation, TextStyle style);

/* The scenario with the first cure applied. NULL if no cure helps. */
Scenario *explanation_cured_scenario(const Explanation *explanation);

/* The same as a file's content, with the cure of that name, or if that is NULL the first. Fails
 * with an INPUT_ERROR if there is none. Free with cJSON_Delete. */
cJSON *explanation_cured_document(const Explanation *explanation, const char *name, GError **error);
