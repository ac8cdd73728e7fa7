/* The relay step: poll, read, write, and round again, until every source has ended. */
#pragma once

#include "sim/program/process.h"

typedef struct Relay {
    PollSet sources;   /* by route */
    int route;         /* the latest served */
    int routes_left;   /* whose source has not ended */
    int *sources_left; /* by descriptor: the routes that still lead to it */
    bool lacks_a_socket;
} Relay;

void relay_begin(Process *process);
/* Whether a source is readable. If so, its route is the next to be served. */
bool relay_choose_route(Process *process);
Progress relay_poll(Process *process);
/* Plans the next call, if there is one. */
void relay_continue(Process *process);
void relay_free(Relay *relay);
