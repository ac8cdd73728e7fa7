/* Tells from outside that a real run will never move again. */
#pragma once

#include "live/real_run.h"

#define DEADLOCK_LOOK_GAP (100 * TIME_MS)

/* All zeros to begin with. */
typedef struct DeadlockWatch {
    uint64_t moves;
    int64_t acknowledged;
    int quiet_looks;
} DeadlockWatch;

/* Call it every DEADLOCK_LOOK_GAP, with the run's lock held. */
bool deadlock_look(DeadlockWatch *watch, const RealRun *run);
