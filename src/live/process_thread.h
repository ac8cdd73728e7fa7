/* A thread that runs one copy of a process's program with real system calls. */
#pragma once

#include "live/real_run.h"

struct ProcessThread {
    RealRun *run;
    int process;
    int copy;
    pid_t id;
    clockid_t cpu_clock;
    SimTime cpu_time; /* once it has finished */
    Walker walker;
    char *buffer;
    SimTime *last_marks;
    SimTime finished; /* or TIME_NEVER */
    bool cut_short;
    GError *error;
    atomic_uint moves;    /* grows with every step and call */
    atomic_bool on_timer; /* it computes, sleeps or connects, so it will go on by itself */
};

/* Starts the thread, which counts down the run's `unready` and then waits at its gate. */
ProcessThread *process_thread_start(RealRun *run, int process, int copy, GError **error);
