/* Numbers the flows, or copies of connections, that an observer follows one by one. Of many copies
 * it takes an even spread, since the first ones start first and so fare better. */
#pragma once

#include "sim/record/record.h"

enum {
    MAX_FOLLOWED_COPIES = 256 /* of each connection */
};

/* Every so many copies of a connection, one is followed. */
static inline int followed_stride(const Scenario *scenario, int connection)
{
    return (scenario_connection_copies(scenario, connection) - 1) / MAX_FOLLOWED_COPIES + 1;
}

static inline int followed_copies(const Scenario *scenario, int connection)
{
    return (scenario_connection_copies(scenario, connection) - 1) /
               followed_stride(scenario, connection) +
           1;
}

/* From 0 among those of its connection, or NOWHERE for a copy that is not followed. */
static inline int followed_number(const Scenario *scenario, int connection, int copy)
{
    int stride = followed_stride(scenario, connection);
    bool exists = copy >= 0 && copy < scenario_connection_copies(scenario, connection);
    return exists && copy % stride == 0 ? copy / stride : NOWHERE;
}
