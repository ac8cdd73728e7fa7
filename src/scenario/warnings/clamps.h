/* Kernel constants that act as another value, because of the tick or of another constant.
 * It mirrors how the simulation turns them into ticks, and the tests compare the two. */
#pragma once

#include "scenario/warnings/conditions.h"

typedef struct Clamp {
    int64_t acts_as;
    char *cause;      /* NULL if the constant acts as given; the caller frees it */
    bool is_rounding; /* only to a whole number of ticks, other than 0 */
} Clamp;

Clamp clamp_find(const Field *field, const HostUse *host);

/* For a constant that is not clamped, but loses to another in the use that people change it for.
 * Returns the cause and sets `*effect`, a static text; or NULL. The caller frees the cause. */
char *clamp_find_partial(const Field *field, const HostUse *host, const char **effect);
