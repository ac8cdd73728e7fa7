/* A search for the best guess: each move changes one thing, and is kept if its replica comes
 * nearer. */
#pragma once

#include "diagnose/rebuild/replica.h"

/* How much further than the best candidate an alternative may be. */
#define ALTERNATIVE_MARGIN 0.1

typedef struct Candidate {
    Guess guess;
    Replica replica;
    double distance;
    bool fits;
} Candidate;

typedef struct Search {
    const Evidence *evidence;
    const GPtrArray *choices; /* of KernelChoice */
    GPtrArray *kernels[2];    /* those that each Side may run, the likeliest first */
    ReplicaLimits limits;
    int64_t events_left;
    GArray *tried; /* of Candidate */
    Candidate best;
    GError *error; /* of the first replica that was refused, or of one that was interrupted */
} Search;

/* Returns NULL if the guess was refused or the search has to end. The result lasts until the next
 * call. */
const Candidate *search_try(Search *search, const Guess *guess);

/* moves.c: makes each move that applies to the best guess so far. A thorough pass also makes those
 * that no figure points to. */
void search_pass(Search *search, bool thorough);

/* Tries what the packets could not tell from the best guess, so that it is known whether it fits.
 */
void search_rivals(Search *search);
