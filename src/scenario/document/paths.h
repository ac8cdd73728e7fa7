/* Dotted paths into a scenario document, as --set and variants write them. */
#pragma once

#include "scenario/document/document.h"

/* What a series of path_set calls has done. */
typedef struct PathLog {
    /* "hosts.NAME" for each parameter that they added, and for each host, link, connection,
     * process or sequence that they added only on the way to a key within it. */
    GPtrArray *implied;
    size_t copied_values;
} PathLog;

/* Sets every place that `path` names to a copy of `value`; a null removes it. Errors name no
 * file. */
bool path_set(cJSON *root, const char *path, const cJSON *value, PathLog *log, GError **error);
