/* The options of the commands that make many runs: verify, calibrate and explain. */
#pragma once

#include "cli/command.h"
#include "run/measure.h"

/* --only and --jobs */
extern const Option reported_options[];

/* Reads --jobs and --max-events. */
bool reported_measure_options(const Arguments *arguments, MeasureOptions *options, GError **error);
