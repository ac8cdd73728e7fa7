/* Simulates a scenario, and judges its packets by the rules that judged the capture. Whatever those
 * rules get wrong, they then get wrong in both. */
#pragma once

#include <cJSON.h>

#include "diagnose/rebuild/guess.h"
#include "explain/explain.h"

typedef struct Replica {
    /* What its packets show, added up over the connections or from the first: */
    Tally tally;
    Tally first_tally;
    Greeting greetings[2];
    int64_t most_in_flight[2];
    int64_t largest_window[2];
    SimTime round_trip;
    double repair_share; /* of the first */
    /* What the simulation knows: */
    bool finished; /* within its limit on events */
    uint64_t events;
    KernelModel client_kernel;
    double stalled_share;
    StallCause cause;
    Side side;
} Replica;

typedef struct ReplicaLimits {
    SimTime duration; /* unless the scenario gives one */
    int64_t events;
    const ExplainOptions *runs; /* for its keep_going */
} ReplicaLimits;

/* Takes `scenario`, whose only connection is seen from where `captured` was. Fails with an
 * INPUT_ERROR if the scenario is refused, and with RUN_ERROR_STOPPED if keep_going says no. */
bool replica_run(cJSON *scenario, const CapturedConnection *captured, const ReplicaLimits *limits,
                 Replica *replica, GError **error);

/* 0 if the replica is just like the evidence. A tenth is about 5% in the rate. */
double replica_distance(const Replica *replica, const Evidence *evidence);

/* Whether it is so like the evidence that its cause counts for more than the packets' rules do. */
bool replica_is_close(const Replica *replica, const Evidence *evidence);

/* Whether it is like enough that what cures the one should cure the other. */
bool replica_fits(const Replica *replica, const Evidence *evidence);
