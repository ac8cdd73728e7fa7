/* What sweep and merge make of the rows besides writing them: a count of the failures, the
 * statistics and the plot. */
#pragma once

#include "base/text/output_file.h"
#include "cli/command.h"
#include "sweep/sweep.h"

extern const Option digest_options[];

typedef struct Digest Digest;

/* Opens its files in `outputs`. */
Digest *digest_new(const Arguments *arguments, OutputSet *outputs, GError **error);
void digest_free(Digest *digest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Digest, digest_free)

/* Optional: finds out before any run whether this sweep can be plotted as asked. */
bool digest_expect(Digest *digest, const Sweep *sweep, GError **error);

/* Whether it needs more than the rows that failed. */
bool digest_wants_all_rows(const Digest *digest);

bool digest_add(Digest *digest, const SweepRow *row, GError **error);

/* Writes its files, but does not commit them. */
bool digest_finish(Digest *digest, GError **error);

/* Fails if any of the `runs` did. */
bool digest_check_runs(const Digest *digest, int64_t runs, GError **error);
