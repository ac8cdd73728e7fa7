/* Tells from outside that a real run will never move again. */
#pragma once

#include "live/real_run.h"

#define DEADLOCK_LOOK_GAP (100 * TIME_MS)

/* All zeros to begin with, but for the time of the first look. */
typedef struct DeadlockWatch {
    SimTime next_look;
    uint64_t moves;
    int64_t acknowledged;
    int quiet_looks;
} DeadlockWatch;

/* Call it with the run's lock held. It does nothing before `next_look`, which it then moves on. */
bool deadlock_look(DeadlockWatch *watch, const RealRun *run);

/* Once nothing can move: whether anything waits but idle servers and background processes. */
bool deadlock_has_victim(const RealRun *run);
