/* A real run's summary beside the simulated one. */
#pragma once

#include <cJSON.h>

#include "sim/record/summary.h"

typedef struct Comparison {
    const Scenario *scenario;
    const Summary *simulated; /* may be NULL */
    const Summary *measured;
} Comparison;

/* {simulated, measured}, with null for what a real run cannot tell. Free with cJSON_Delete. */
cJSON *comparison_to_json(const Comparison *comparison);

/* A table for a person. The caller frees it. */
char *comparison_text(const Comparison *comparison, int width);
