/* Numbers for the copies of connections that an observer follows one by one. */
#pragma once

#include "sim/record/record.h"

enum {
    MAX_FOLLOWED_COPIES = 256 /* of each connection */
};

typedef struct Lanes {
    int *first; /* for each connection, and one past the last */
    int count;
} Lanes;

Lanes lanes_of(const Scenario *scenario);
void lanes_clear(Lanes *lanes);

static inline int lanes_copies(const Lanes *lanes, int connection)
{
    return lanes->first[connection + 1] - lanes->first[connection];
}

/* NOWHERE for a copy that is not followed, and for no connection. */
static inline int lanes_find(const Lanes *lanes, int connection, int copy)
{
    if (connection == NOWHERE || copy < 0 || copy >= lanes_copies(lanes, connection))
        return NOWHERE;
    return lanes->first[connection] + copy;
}
