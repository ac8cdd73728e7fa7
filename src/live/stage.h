/* What the threads of a real run share. */
#pragma once

#include <sched.h>
#include <time.h>

#include "base/histogram.h"
#include "live/real_socket.h"
#include "sim/program/walker.h"

typedef struct MarkTally {
    GMutex lock;
    int64_t count;
    Histogram intervals;
} MarkTally;

typedef struct Actor Actor;

typedef struct Stage {
    const Scenario *scenario;
    Sequence *sequences;
    GPtrArray *actors;
    RealSocket **sockets; /* by connection, then at 2 * copy + side */
    MarkTally *marks;
    cpu_set_t cpus;
    SimTime origin; /* the monotonic clock at time 0 */

    GMutex lock; /* guards the rest, and each actor's `finished` and `cut_short` */
    GCond news;  /* for the watching thread */
    GCond gate;  /* for the actors */
    int unready;
    bool started;
    int foreground; /* actors that keep the run going */
    GError *error;  /* the first */
    bool nice_refused;
    bool ports_ran_out;
} Stage;

static inline SimTime clock_time(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * TIME_S + now.tv_nsec;
}

static inline SimTime stage_now(const Stage *stage)
{
    return clock_time(CLOCK_MONOTONIC) - stage->origin;
}

static inline int stage_copies(const Stage *stage, int connection)
{
    const Scenario *scenario = stage->scenario;
    return scenario->processes[scenario->connections[connection].ends[SIDE_CLIENT].process].copies;
}

static inline RealSocket *stage_socket(const Stage *stage, int connection, int copy, Side side)
{
    return &stage->sockets[connection][2 * copy + (int)side];
}
