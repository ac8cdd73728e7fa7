/* The figures that calibrate fits to. */
#pragma once

#include "calibrate/calibrate.h"
#include "cli/command.h"

/* --target, --tolerance, --variant and --set */
extern const Option target_options[];

/* A list of Reported, not empty: those of --target, or else the sources' calibrated figures that
 * use the model. The draft must already stand in within the sources. */
GPtrArray *calibrate_targets(const Arguments *arguments, const GPtrArray *sources,
                             const Calibration *calibration, GError **error);
