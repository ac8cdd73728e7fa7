/* What the scenario shows when it runs as it is. It centres on one of the goal's connections: the
 * most stalled, or without a stall, the one that carried the most or waited most for its route. */
#pragma once

#include "explain/observe/first_marks.h"
#include "explain/observe/goal.h"
#include "explain/observe/stall_examples.h"
#include "explain/observe/time_use.h"

#define BUSY 0.5 /* a link or a CPU that is, by its share of the time */

typedef struct Diagnosis {
    const Scenario *scenario;
    /* From the first run: */
    StallExamples *examples;
    Summary *summary;
    Goal goal;
    int connection; /* NOWHERE if the scenario has none */
    Side sender;    /* the end that stalled, or else that sent more */
    /* From the second, which follows that connection: */
    TimeUse *time_use;
    FirstMarks first_marks;
    TimeSpent time;
    StallCause main_cause;
    const StallExample *typical; /* NULL without a main cause */
} Diagnosis;

enum {
    DIAGNOSIS_OBSERVERS = 2
};

/* `scenario` must outlive the result. The first run is observed by its `examples`. */
Diagnosis *diagnosis_new(const Scenario *scenario);
void diagnosis_free(Diagnosis *diagnosis);

/* Takes the first run's summary, and returns how many observers the second run needs. The user's
 * `mark` and `metric` may be NULL. */
int diagnosis_focus(Diagnosis *diagnosis, Summary *summary, const char *mark, const char *metric,
                    Observer *observers[DIAGNOSIS_OBSERVERS]);

void diagnosis_finish(Diagnosis *diagnosis, StallCause main_cause);

/* The slowest of the connection's route, unless others' traffic fills another. May be NO_LINK. */
int limiting_link(const Scenario *scenario, const Summary *summary, int connection);

/* The share of the time in which that link sends, in its busier direction. */
double route_busy_share(const Scenario *scenario, const Summary *summary, int connection);

/* The end that has most to do with a run's trouble. Its connection is NOWHERE if there is none. */
EndRef central_end(const Scenario *scenario, const Summary *summary, const Goal *goal);
