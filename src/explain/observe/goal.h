/* What the user cares about: the work whose rate and latency every experiment is judged by. */
#pragma once

#include "explain/observe/roles.h"
#include "sim/record/summary.h"

typedef struct Goal {
    int mark;    /* that ends a unit of work; NOWHERE if the bytes that are read stand for it */
    int pacer;   /* the first process whose own pauses lie between units of work, or NOWHERE */
    bool *paces; /* by process: it, and the clients that are like it */
    bool *has_process;    /* those that connections join to the work */
    bool *has_connection; /* likewise */
    char *metric;         /* a summary path that alone decides, or NULL */
    bool lower_is_better; /* of the metric */
} Goal;

/* Checks `mark` and `metric`, which may be NULL, before anything has run. */
bool goal_check(const Scenario *scenario, const char *mark, const char *metric, GError **error);

/* From a run of the scenario as it is. The last two are the user's choices, and have been checked.
 */
Goal goal_choose(const Scenario *scenario, const Summary *summary, const char *mark,
                 const char *metric);
void goal_clear(Goal *goal);

/* Marks, or bytes. */
int64_t goal_work(const Goal *goal, const Scenario *scenario, const Summary *summary);

/* Over both directions and all copies; of one cause, or with CAUSE_NONE of all. */
SimTime connection_stalled(const ConnectionSummary *connection, StallCause cause);
