/* Numbers the flows, or copies of connections, that an observer follows one by one. */
#pragma once

#include "sim/record/record.h"

enum {
    MAX_FOLLOWED_COPIES = 256 /* of each connection */
};

typedef struct FlowIndex {
    int *first; /* for each connection, and one past the last */
    int count;
} FlowIndex;

FlowIndex flow_index_of(const Scenario *scenario);
void flow_index_clear(FlowIndex *flows);

static inline int flow_index_copies(const FlowIndex *flows, int connection)
{
    return flows->first[connection + 1] - flows->first[connection];
}

/* NOWHERE for a copy that is not followed, and for no connection. */
static inline int flow_index_find(const FlowIndex *flows, int connection, int copy)
{
    if (connection == NOWHERE || copy < 0 || copy >= flow_index_copies(flows, connection))
        return NOWHERE;
    return flows->first[connection] + copy;
}
