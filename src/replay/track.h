/* What one ladder shows: a copy of a connection with its two processes. */
#pragma once

#include <glib.h>

#include "sim/record/record.h"

typedef struct Track {
    int connection; /* NOWHERE in a scenario without any */
    int copy;
    int processes[2]; /* by Side; without a connection the second may be NOWHERE */
} Track;

/* Up to `limit` Tracks: the first copy of each connection, then the second, and so on.
 * `choice` is NULL, "NAME" or "NAME:COPY"; the caller adds the place to its error. */
GArray *tracks_choose(const Scenario *scenario, const char *choice, guint limit, GError **error);

/* How many there are to choose from. */
int64_t tracks_count(const Scenario *scenario);

/* The caller frees it. */
char *track_name(const Scenario *scenario, const Track *track);

/* "" where there is no process. */
const char *track_process_name(const Scenario *scenario, const Track *track, Side side);
