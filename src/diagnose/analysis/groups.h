/* Connections to one server that have the same trouble. */
#pragma once

#include "diagnose/analysis/connection.h"

/* Of a server that answers its clients one at a time. All zeros for any other. */
typedef struct ServerWork {
    SimTime service_time;
    bool is_saturated; /* it always has another waiting */
} ServerWork;

typedef struct ConnectionGroup {
    GPtrArray *members;                /* of CapturedConnection */
    const CapturedConnection *typical; /* the member that stands for them all */
    Tally tally;
    Verdict verdict;
    int concurrent; /* how many are under way at a time, on average; at least 1 */
    ServerWork work;
} ConnectionGroup;

/* Of ConnectionGroup: first the one that loses the most time, and of those that lose none, the
 * one that carries the most. The array frees its elements, and `connections` outlive it. */
GPtrArray *groups_of(const GPtrArray *connections);

/* For the server that all these connections go to. */
ServerWork shared_server_work(const GPtrArray *connections);
