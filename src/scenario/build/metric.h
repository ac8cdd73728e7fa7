/* The summary paths that figures and targets may name. */
#pragma once

#include "base/text/input_error.h"
#include "model/scenario.h"

/* Those that hold numbers, in the summary's order and ending with NULL. Free with g_strfreev. */
char **metric_paths(const Scenario *scenario);

/* That `path` is one of `known`. The caller adds the place to the error. */
bool metric_check(const char *path, char *const *known, GError **error);
