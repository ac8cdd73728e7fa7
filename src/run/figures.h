/* The numbers that a scenario derives from its summary. */
#pragma once

#include "sim/record/summary.h"

/* Fills in `summary->figures` from the rest of the summary. */
void figures_evaluate(const Scenario *scenario, Summary *summary);

/* The number at a summary path; NaN if it is null, text or absent. */
double figures_metric(const Scenario *scenario, const Summary *summary, const char *path);
