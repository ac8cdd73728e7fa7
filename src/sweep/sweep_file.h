/* Writes a sweep's rows, and resumes an unfinished file. Rows go to F.partial, which outlasts any
 * interruption and becomes F at the end. Standard output, a pipe or a device is written as it is.
 */
#pragma once

#include "base/text/output_file.h"
#include "sweep/sweep.h"

typedef struct SweepFile SweepFile;

/* Without `resume`, rows left by an earlier sweep are not overwritten but refused. */
SweepFile *sweep_file_open(OutputSet *outputs, const char *path, bool resume, GError **error);

/* Leaves F.partial, unless it is empty. */
void sweep_file_free(SweepFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SweepFile, sweep_file_free)

typedef bool (*RowHandler)(void *context, const SweepRow *row, GError **error);

/* Call it before writing. It begins the file or, when resuming, checks the rows that are there and
 * shows each to `handler`. */
bool sweep_file_start(SweepFile *file, const Sweep *sweep, Shard shard, RowHandler handler,
                      void *context, GError **error);

bool sweep_file_write(SweepFile *file, const char *line, GError **error);
bool sweep_file_flush(SweepFile *file, GError **error);
bool sweep_file_finish(SweepFile *file, GError **error);

/* F.partial, or NULL if there is none to resume from. */
const char *sweep_file_partial(const SweepFile *file);
