/* The dialogue that straces show. `ends` is by Side, and either may be NULL. */
#pragma once

#include "diagnose/analysis/connection.h"
#include "diagnose/rebuild/dialogue.h"
#include "diagnose/strace/sockets.h"

/* An end that was not traced does what `captured` has for it or, if that is NULL, what its peer's
 * reads suggest. */
Dialogue *dialogue_of_traces(const TracedSocket *const ends[2], const Dialogue *captured,
                             const CapturedConnection *connection);

/* Gives the dialogue only the options that the ends set once and for all. */
void dialogue_take_options(Dialogue *dialogue, const TracedSocket *const ends[2]);
