/* The figures that a calibration fits to. */
#pragma once

#include "calibrate/calibrate.h"

/* Each list ends with NULL, and may be empty. */
typedef struct TargetChoice {
    const char *const *targets; /* "[VARIANT:]PATH=VALUE", for runs of the first source */
    const char *tolerance;      /* of those; may be NULL, as may the variant */
    const char *variant;
    const char *const *patterns; /* without targets: the ids of the reported figures to take */
    const char *const *settings; /* for every run */
} TargetChoice;

/* A list of Reported, not empty: the choice's own targets, or else the sources' calibrated figures
 * that use the model. The draft must already take the model's place in the sources. */
GPtrArray *calibration_targets(const Calibration *calibration, const GPtrArray *sources,
                               const TargetChoice *choice, GError **error);
