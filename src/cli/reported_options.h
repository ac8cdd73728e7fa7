/* What verify and calibrate share: scenarios with their reported figures, and watched runs of them.
 */
#pragma once

#include "cli/command.h"
#include "run/measure.h"

/* --only and --jobs */
extern const Option reported_options[];

/* The ScenarioFile of each operand, or without any, of every built-in scenario. */
GPtrArray *reported_open_sources(const Arguments *arguments, GError **error);

/* The Reported of all the sources, with `settings` (which may be NULL) applied last. */
GPtrArray *reported_gather(const GPtrArray *sources, const char *const *settings, GError **error);

/* Removes the figures that --only leaves out. A pattern that matches nothing is an error, in which
 * `what` names the list's elements. */
bool reported_select(const Arguments *arguments, GPtrArray *figures, const char *what,
                     GError **error);

/* Reads --jobs and --max-events. */
bool reported_measure_options(const Arguments *arguments, MeasureOptions *options, GError **error);
