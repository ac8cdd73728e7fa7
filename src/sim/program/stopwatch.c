#include "sim/program/stopwatch.h"

#include <glib.h>

Stopwatch *stopwatch_new(const Program *program)
{
    if (program->mark_slots == 0)
        return NULL;
    Stopwatch *watch = g_malloc(sizeof(Stopwatch) + program->mark_slots * sizeof(MarkClock));
    *watch = (Stopwatch){.due = -1};
    for (int i = 0; i < program->mark_slots; i++)
        watch->clocks[i] = (MarkClock){.last = -1, .began = -1};
    return watch;
}

void stopwatch_free(Stopwatch *watch, const Program *program)
{
    for (int i = 0; watch && i < program->mark_slots; i++) {
        if (watch->clocks[i].later)
            ring_clear(watch->clocks[i].later);
        g_free(watch->clocks[i].later);
    }
    g_free(watch);
}

uint32_t stopwatch_start(Stopwatch *watch, const Step *start, SimTime now)
{
    MarkClock *clock = &watch->clocks[start->slot];
    SimTime time = watch->due >= 0 ? MIN(watch->due, now) : now;
    if (clock->began < 0) {
        clock->began = time;
        return 0;
    }
    if (!clock->later)
        clock->later = g_new0(Ring, 1);
    *RING_PUSH(clock->later, SimTime) = time;
    return clock->later->count;
}

static SimTime take_oldest_start(MarkClock *clock)
{
    SimTime began = clock->began;
    clock->began = -1;
    if (clock->later && clock->later->count > 0) {
        clock->began = *RING_FIRST(clock->later, SimTime);
        ring_pop(clock->later);
    }
    return began;
}

SimTime stopwatch_mark(Stopwatch *watch, const Step *mark, SimTime now)
{
    MarkClock *clock = &watch->clocks[mark->slot];
    SimTime began = watch->due;
    watch->due = -1;
    if (mark->has_start) {
        began = take_oldest_start(clock);
    } else {
        if (began < 0 && clock->began >= 0)
            began = clock->began + watch->slept;
        clock->began = MAX(now - watch->slept, 0);
    }
    return began < 0 ? NO_LATENCY : MAX(now - began, 0);
}
