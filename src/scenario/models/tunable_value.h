/* A value for a sysctl or a route's option, and what it does to a kernel's constants. */
#pragma once

#include "model/kernel.h"
#include "scenario/models/tunable.h"

typedef struct TunableValue {
    const Tunable *tunable;
    const TunableCase *chosen;             /* NULL unless it has cases */
    int64_t numbers[TUNABLE_MOST_NUMBERS]; /* in the tunable's unit */
} TunableValue;

/* Each fills in the rest of a value whose `tunable` is set. */

/* From a scenario, where numbers may have units and parameters, and several may be a list. */
bool tunable_value_read(const Reader *reader, const cJSON *node, TunableValue *value);
/* From text as the kernel takes it. The error names no place. */
bool tunable_value_parse(const char *text, TunableValue *value, GError **error);

/* Text that the kernel takes. The caller frees it. */
char *tunable_value_format(const TunableValue *value);

/* The constants that it sets, as FieldValues. These may lie outside their fields' ranges. */
GArray *tunable_value_constants(const TunableValue *value, int64_t hz);

/* A constant that would lie outside its range is set to the nearer end. */
void tunable_value_apply(const TunableValue *value, KernelModel *kernel);
