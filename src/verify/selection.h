/* Chooses the reported figures that are verified or fitted to. `figures` is a list of Reported. */
#pragma once

#include "scenario/reported.h"

/* The ScenarioFile of each reference, or without any, of every built-in scenario. */
GPtrArray *selection_open_scenarios(const char *const *references, GError **error);

/* The figures of all the sources, with `settings` (which may be NULL) applied last. */
GPtrArray *selection_gather(const GPtrArray *sources, const char *const *settings, GError **error);

/* Fails if a source has no figure, so that it does not look as if it had passed. */
bool selection_covers(const GPtrArray *sources, const GPtrArray *figures, GError **error);

/* Keeps the figures whose id matches a pattern, or all if there is none. A pattern that matches
 * nothing is an error, in which `what` names the list's elements. */
bool selection_keep_matching(GPtrArray *figures, const char *const *patterns, const char *what,
                             GError **error);

/* Keeps the figures of that variant, or all if it is NULL. */
bool selection_keep_variant(GPtrArray *figures, const char *variant, GError **error);
