/* Times the work of one process or task: from each start, or else from the last mark, to a mark. */
#pragma once

#include "base/ring.h"
#include "sim/record/record.h"

typedef struct MarkClock {
    SimTime last;  /* the process's latest mark; -1 before the first */
    SimTime began; /* the oldest open start, or the latest mark less the sleep until then; or -1 */
    Ring *later;   /* of SimTime: the other open starts. Made when there first are some. */
} MarkClock;

typedef struct Stopwatch {
    SimTime slept;
    SimTime due;        /* when a paced round or task should have begun; -1 after its first mark */
    MarkClock clocks[]; /* by Step.slot */
} Stopwatch;

/* NULL for a program with no marks. Where a function does not take a step, NULL is harmless. */
Stopwatch *stopwatch_new(const Program *program);
void stopwatch_free(Stopwatch *watch, const Program *program);

/* Work that is late counts from `due`, so that a stall does not hide what it has kept from being
 * sent. Call this after noting the sleep that waits for that time. */
static inline void stopwatch_set_due(Stopwatch *watch, SimTime due)
{
    if (watch)
        watch->due = due;
}

static inline void stopwatch_note_sleep(Stopwatch *watch, SimTime length)
{
    if (!watch)
        return;
    watch->slept += length;
    if (watch->due >= 0)
        watch->due += length;
}

/* Returns how many starts of that name were open before. */
uint32_t stopwatch_start(Stopwatch *watch, const Step *start, SimTime now);

/* Ends the oldest open start. Returns the latency, or NO_LATENCY. */
SimTime stopwatch_mark(Stopwatch *watch, const Step *mark, SimTime now);
