/* Connections to one server that have the same trouble. */
#pragma once

#include "diagnose/analysis/connection.h"

/* Of a server that answers its clients one at a time. All zeros for any other. */
typedef struct ServerWork {
    SimTime service_time;
    bool is_saturated; /* it always has another waiting */
} ServerWork;

/* A link that all of a server's connections fill together. All zeros if there is none. */
typedef struct SharedLink {
    double busy;
    Side side; /* whose data fills it */
} SharedLink;

typedef struct ConnectionGroup {
    GPtrArray *members;                /* of CapturedConnection */
    const CapturedConnection *typical; /* the member that stands for them all */
    Tally tally;
    Verdict verdict;
    int concurrent; /* how many are under way at a time, on average; at least 1 */
    ServerWork work;
    SharedLink link;
    double resent_share[2]; /* of the data packets, over all of its server's connections */
} ConnectionGroup;

/* Of ConnectionGroup: first the one that loses the most time, and of those that lose none, the
 * one that carries the most. The array frees its elements, and `connections` outlive it. */
GPtrArray *groups_of(const GPtrArray *connections);

/* From the first data of any of them to the last. */
SimTime connections_span(const GPtrArray *connections);

/* For the server that all these connections go to. */
ServerWork shared_server_work(const GPtrArray *connections);
SharedLink shared_link_of(const GPtrArray *connections);
