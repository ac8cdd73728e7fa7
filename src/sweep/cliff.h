/* Finds the two neighbouring values of a setting between which a stall starts or ends. */
#pragma once

#include "sweep/stall_rules.h"
#include "sweep/sweep_grid.h"

typedef struct CliffSearch {
    const ScenarioFile *source;
    const ScenarioChanges *changes;
    const Grid *grid; /* one axis, of rising numbers */
    StallCause cause; /* CAUSE_NONE for the one that differs most */
    double threshold; /* the share of the time that parts the sides, or NaN to choose one */
    Summary *(*run)(void *context, const Scenario *scenario, Observer *observer, GError **error);
    void *context;
} CliffSearch;

/* One run of the search. */
typedef struct CliffSide {
    int64_t index; /* on the axis */
    cJSON *value;
    Scenario *scenario;
    Summary *summary;
    StallRules *rules;
} CliffSide;

typedef struct Cliff {
    CliffSide *below;
    CliffSide *above;
    bool found; /* if not, the sides are the range's ends */
    bool rises; /* the side above is the stalled one */
    StallCause cause;
    double threshold;
    int runs;
} Cliff;

Cliff *cliff_find(const CliffSearch *search, GError **error);
void cliff_free(Cliff *cliff);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cliff, cliff_free)

/* The seconds stalled by `cause` for each measured second, added up over the connections. */
double cliff_side_share(const CliffSide *side, StallCause cause);

/* For a cliff that was found in the setting `path`. The caller frees the result. */
cJSON *cliff_to_json(const Cliff *cliff, const char *path);
char *cliff_describe(const Cliff *cliff, const char *typed_path, int width);
