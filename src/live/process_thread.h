/* A thread that runs one copy of a process's program with real system calls. */
#pragma once

#include "live/runner.h"

enum {
    THREAD_BUFFER_SIZE = 1 << 20
};

struct ProcessThread {
    RealRun *run;
    const ProcessSpec *spec;
    int process;
    int copy;
    pid_t id;
    clockid_t cpu_clock;
    SimTime cpu_time; /* once it has finished */
    Runner runner;
    RealSocket *sockets; /* by slot */
    char *buffer;
    int64_t tasks_made;
    SimTime finished; /* or TIME_NEVER */
    GError *error;
    atomic_bool cut_short;
    atomic_uint moves;          /* grows with every step and call */
    atomic_bool on_timer;       /* it computes, sleeps or connects, so it will go on by itself */
    atomic_bool is_idle_server; /* its loop has no task */
};

/* Starts the thread, which counts down the run's `unready` and then waits at its gate. */
ProcessThread *process_thread_start(RealRun *run, int process, int copy, GError **error);
