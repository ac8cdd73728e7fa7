/* Fits chosen costs of a machine or a card to figures. */
#pragma once

#include "calibrate/model_draft.h"
#include "run/measure.h"

typedef struct FittedCost {
    const Field *field;
    guint factor; /* the index of the one that scales it */
    int64_t before;
    int64_t after;
} FittedCost;

typedef struct Calibration {
    ModelDraft *draft;
    GArray *costs; /* of FittedCost */
    guint factor_count;
    /* After calibration_run: */
    int trials;
    double *before; /* each target's simulated value */
    double *after;
} Calibration;

/* Takes the draft. Each of `groups` is one factor's "group.name" paths, with commas between. */
Calibration *calibration_new(ModelDraft *draft, const char *const *groups, GError **error);
void calibration_free(Calibration *calibration);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Calibration, calibration_free)

/* Whether a host in the figure's first run has the draft as its machine or card. The draft's model
 * must stand in within the figure's source. */
bool calibration_affects(const Calibration *calibration, const Reported *figure);

/* Leaves the best costs in the draft, with their notes. `targets` is a list of Reported, whose
 * ranges weigh them. */
bool calibration_run(Calibration *calibration, const GPtrArray *targets, int max_trials,
                     const MeasureOptions *options, GError **error);

/* The costs and the figures, before and after, for a person. The caller frees it. */
char *calibration_text(const Calibration *calibration, const GPtrArray *targets);
