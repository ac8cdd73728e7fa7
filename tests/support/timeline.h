/* A run's records as lines of words, and their comparison with those of a script. */
#pragma once

#include "sim/record/summary.h"

typedef struct Timeline {
    Observer observer;
    const Scenario *scenario;
    char **watched;
    GPtrArray *lines;
    BuffersRecord buffers[2]; /* the last state of each side */
} Timeline;

/* `watched` is the text of a "watch:" line. */
Timeline *script_timeline_new(const Scenario *scenario, const char *watched);
void script_timeline_free(Timeline *timeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Timeline, script_timeline_free)

/* NULL if the timeline is as expected; else the difference in words, for the caller to free. */
char *timeline_difference(const Timeline *timeline, const GPtrArray *expected, double tolerance_ms);
