/* A host's timer ticks. They are computed, never simulated, so idle time costs nothing. */
#pragma once

#include "base/sim_time.h"

/* A count of ticks (jiffies): an instant or a length. */
typedef int64_t Ticks;

#define TICKS_NEVER INT64_MAX

typedef struct TickClock {
    int64_t hz;
    SimTime offset; /* how long before time 0 tick 0 fell */
} TickClock;

SimTime clock_time_of(const TickClock *clock, Ticks tick);
/* The last tick at or before `time`. */
Ticks clock_ticks_at(const TickClock *clock, SimTime time);
SimTime clock_next_tick(const TickClock *clock, SimTime time);

/* A length of time in ticks, rounded down as a kernel's HZ/25 is. */
Ticks clock_whole_ticks(const TickClock *clock, SimTime length);
Ticks clock_ticks_covering(const TickClock *clock, SimTime length);
