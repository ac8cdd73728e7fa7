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
    Histogram latencies;
} MarkTally;

typedef struct RealConnection {
    RealEnd ends[2]; /* by Side */
    RealListener *listeners;
} RealConnection;

typedef struct ProcessThread ProcessThread;

typedef struct RealRun {
    const Scenario *scenario;
    const int *namespaces; /* by host */
    const ControlGroups *groups;
    SimTime max_cpu;
    Sequence *sequences;
    GPtrArray *threads; /* by process, and then by copy */
    int *first_threads; /* by process */
    RealConnection *connections;
    MarkTally *marks;
    cpu_set_t *cpus;                    /* by host */
    SimTime origin;                     /* the monotonic clock at time 0 */
    atomic_int_least64_t spawned_tasks; /* that have not ended */
    atomic_int_least64_t open_starts;   /* beyond the first of each name in each program or task */
    atomic_bool nice_refused;
    atomic_bool ports_ran_out;

    GMutex lock; /* guards the rest, and each thread's `finished` and `cpu_time` */
    GCond news;  /* for the watching thread */
    GCond gate;  /* for the threads */
    int unready;
    bool started;
    int foreground; /* threads that keep the run going */
    GError *error;  /* the first */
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
