#include "sim/host/clock.h"

#include "base/arithmetic.h"

/* Whole seconds are taken apart throughout, so that months at a high HZ do not overflow. */

SimTime clock_time_of(const TickClock *clock, Ticks tick)
{
    return tick / clock->hz * TIME_S + divide_up(tick % clock->hz * TIME_S, clock->hz) -
           clock->offset;
}

Ticks clock_whole_ticks(const TickClock *clock, SimTime length)
{
    return length / TIME_S * clock->hz + length % TIME_S * clock->hz / TIME_S;
}

Ticks clock_ticks_covering(const TickClock *clock, SimTime length)
{
    return length / TIME_S * clock->hz + divide_up(length % TIME_S * clock->hz, TIME_S);
}

Ticks clock_ticks_at(const TickClock *clock, SimTime time)
{
    return clock_whole_ticks(clock, time + clock->offset);
}

SimTime clock_next_tick(const TickClock *clock, SimTime time)
{
    return clock_time_of(clock, clock_ticks_at(clock, time) + 1);
}
