/* Puts the rows of a sweep's shards back in order. */
#pragma once

#include "sweep/sweep_reader.h"

/* Gets the reader that stands at the next row. */
typedef bool (*MergeHandler)(void *context, const SweepReader *reader, GError **error);

/* Tells the user, as printf would, what a spreadsheet may have changed. */
typedef void (*MergeRemark)(const char *format, ...);

/* Fails unless the files hold every run of one sweep exactly once; by then `handler` may have had
 * some of them. `paths` ends with NULL, and `remark` may be NULL. */
bool sweep_merge(const char *const *paths, MergeHandler handler, void *context, MergeRemark remark,
                 GError **error);
