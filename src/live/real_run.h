/* What the threads of a real run share. */
#pragma once

#include <sched.h>
#include <time.h>

#include "base/histogram.h"
#include "live/control_groups.h"
#include "live/real_socket.h"
#include "sim/program/walker.h"

typedef struct MarkTally {
    GMutex lock;
    int64_t count;
    Histogram intervals;
} MarkTally;

typedef struct ProcessThread ProcessThread;

typedef struct RealRun {
    const Scenario *scenario;
    const int *namespaces; /* by host */
    const ControlGroups *groups;
    SimTime max_cpu;
    Sequence *sequences;
    GPtrArray *threads;
    RealSocket **sockets; /* by connection, then at 2 * copy + side */
    MarkTally *marks;
    cpu_set_t *cpus; /* by host */
    SimTime origin;  /* the monotonic clock at time 0 */

    GMutex lock; /* guards the rest, and each thread's `finished`, `cpu_time` and `cut_short` */
    GCond news;  /* for the watching thread */
    GCond gate;  /* for the threads */
    int unready;
    bool started;
    int foreground; /* threads that keep the run going */
    GError *error;  /* the first */
    bool nice_refused;
    bool ports_ran_out;
} RealRun;

static inline SimTime clock_time(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * TIME_S + now.tv_nsec;
}

static inline SimTime real_run_now(const RealRun *run)
{
    return clock_time(CLOCK_MONOTONIC) - run->origin;
}

static inline int real_run_copies(const RealRun *run, int connection)
{
    const Scenario *scenario = run->scenario;
    return scenario->processes[scenario->connections[connection].ends[SIDE_CLIENT].process].copies;
}

static inline RealSocket *real_run_socket(const RealRun *run, int connection, int copy, Side side)
{
    return &run->sockets[connection][2 * copy + (int)side];
}
