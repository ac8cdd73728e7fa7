/* A summary as a list of paths and values. The JSON, a sweep's columns and look-ups by path all
 * come from this one walk. The paths and their order depend on the scenario alone, so a walk of
 * summary_new(scenario) gives them without a run. */
#pragma once

#include <cJSON.h>

#include "sim/record/summary.h"

typedef enum {
    VALUE_NULL,
    VALUE_INTEGER,
    VALUE_REAL,
    VALUE_TEXT
} ValueType;

typedef struct SummaryValue {
    ValueType type;
    union {
        int64_t integer;
        double real;
        const char *text; /* static: one of the program's own words, never a user's */
    };
} SummaryValue;

/* NaN for null and for text. */
double summary_value_number(SummaryValue value);

/* `key` is the last part of `path`. Both last only for the call. */
typedef struct SummaryVisitor {
    void (*value)(void *context, const char *path, const char *key, SummaryValue value);
    void (*enter)(void *context, const char *key); /* optional: a group begins */
    void (*leave)(void *context);                  /* optional */
    void *context;
} SummaryVisitor;

void summary_walk(const Scenario *scenario, const Summary *summary, const SummaryVisitor *visitor);

/* Every path, ending with NULL. Free with g_strfreev. */
char **summary_paths(const Scenario *scenario);

/* False if the summary has no such path. */
bool summary_find(const Scenario *scenario, const Summary *summary, const char *path,
                  SummaryValue *value);

/* Print it with json_append; free it with cJSON_Delete. */
cJSON *summary_to_json(const Scenario *scenario, const Summary *summary);
