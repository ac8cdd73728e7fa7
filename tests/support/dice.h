/* Draws for seeded tests. Make one draw a statement: compilers differ in the order in which they
 * evaluate arguments. */
#pragma once

#include <glib.h>
#include <math.h>
#include <stdbool.h>

/* Both ends are included. */
static inline int between(GRand *dice, int low, int high)
{
    return g_rand_int_range(dice, low, high + 1);
}

static inline bool chance(GRand *dice, int percent)
{
    return between(dice, 1, 100) <= percent;
}

/* As likely in any octave as in another. */
static inline int spread(GRand *dice, int low, int high)
{
    return (int)exp(g_rand_double_range(dice, log(low), log(high)));
}
