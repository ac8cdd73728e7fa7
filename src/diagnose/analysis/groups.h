/* Connections to one server that have the same trouble. */
#pragma once

#include "diagnose/analysis/connection.h"

typedef struct ConnectionGroup {
    GPtrArray *members;                /* of CapturedConnection */
    const CapturedConnection *typical; /* the member that stands for them all */
    Tally tally;
    Verdict verdict;
    int concurrent; /* how many are under way at a time, on average; at least 1 */
    /* If the server answers its clients one at a time and is never without work, how long it takes
     * over each. Otherwise 0. */
    SimTime service_time;
} ConnectionGroup;

/* Of ConnectionGroup: first the one that loses the most time, and of those that lose none, the
 * one that carries the most. The array frees its elements, and `connections` outlive it. */
GPtrArray *groups_of(const GPtrArray *connections);

/* The `service_time` of the server that all these connections go to. */
SimTime shared_server_service_time(const GPtrArray *connections);
