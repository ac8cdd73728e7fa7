/* Integer helpers that evaluate each argument once. None takes a negative unit. */
#pragma once

#include <stdint.h>

static inline int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t greatest(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* If the lower limit is above the upper one, the result is the upper one. */
static inline int64_t within(int64_t value, int64_t low, int64_t high)
{
    return least(greatest(value, low), high);
}

static inline int64_t divide_up(int64_t value, int64_t unit)
{
    return (value + unit - 1) / unit;
}

static inline int64_t round_down(int64_t value, int64_t unit)
{
    return value - value % unit;
}

static inline int64_t round_up(int64_t value, int64_t unit)
{
    if ((unit & (unit - 1)) == 0)
        return (value + unit - 1) & ~(unit - 1);
    return round_down(value + unit - 1, unit);
}
