/* Turns one end's actions into a program that a person can read: loops for what repeats, and
 * sequences for what varies within them. */
#pragma once

#include <cJSON.h>

#include "base/text/units.h"
#include "diagnose/rebuild/dialogue.h"

typedef struct FoldStyle {
    const char *name;    /* which the names of its sequences start with */
    const char *mark;    /* to set after each answer that it reads, or NULL */
    SimTime least_sleep; /* shorter pauses become `compute` */
} FoldStyle;

/* Returns the list of steps, and adds the tables that it uses to the object `sequences`. */
cJSON *fold_actions(const GArray *actions, const FoldStyle *style, cJSON *sequences);

/* Adds each option that is given, as a scenario spells it. */
void add_socket_options(cJSON *object, const SocketOptions *options);

/* As a scenario spells it, rounded to three digits. */
cJSON *rounded_quantity(int64_t value, Unit unit);
