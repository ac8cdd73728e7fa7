/* What an administrator can set on a running kernel: a sysctl, or an option of a route. A kernel's
 * model lists those that it has, and says which of its constants each one sets. */
#pragma once

#include "scenario/models/model_values.h"

enum {
    TUNABLE_MOST_NUMBERS = 3
};

/* A constant that takes one of the value's numbers. */
typedef struct TunableTarget {
    const Field *field;
    int position;
} TunableTarget;

/* One of a fixed set of values, and the constants that it stands for. */
typedef struct TunableCase {
    const char *word;
    GArray *values; /* of FieldValue */
} TunableCase;

/* It takes a word if it has cases, and otherwise numbers. The model's documents own its texts. */
typedef struct Tunable {
    const char *name;
    GArray *cases;   /* of TunableCase */
    GArray *targets; /* of TunableTarget */
    int number_count;
    int64_t min; /* this and the next: the range of each number */
    int64_t max;
    SimTime unit;          /* of a number that is a time; else 0 */
    bool whole_ticks;      /* the kernel rounds that time up to ticks */
    const char *no_effect; /* why the kernel accepts it and does nothing; may be NULL */
} Tunable;

/* An empty list that frees its elements. */
GPtrArray *tunables_new(void);

/* Adds the members of `object` to the list. Each replaces an earlier one of its name, and `false`
 * removes it. */
bool tunables_read(const Reader *reader, const cJSON *object, GPtrArray *tunables);

/* NULL if there is none. */
const Tunable *tunables_find(const GPtrArray *tunables, const char *name);

/* Ends with NULL. The caller frees the array, but not the names. */
const char **tunables_names(const GPtrArray *tunables);
