/* What one run shows about why it is slow. It centres on one connection: that of the typical
 * stall, or without a stall, the one that carried the most. */
#pragma once

#include "explain/observe/first_marks.h"
#include "explain/observe/stall_examples.h"
#include "explain/observe/time_use.h"

/* What sets the rate. */
typedef enum {
    BOTTLENECK_STALLS,
    BOTTLENECK_LINK,
    BOTTLENECK_CPU,
    BOTTLENECK_APPLICATION,
    BOTTLENECK_ROUND_TRIPS,
    BOTTLENECK_OTHER,
} Bottleneck;

enum {
    DIAGNOSIS_OBSERVERS = 3
};

typedef struct Diagnosis {
    const Scenario *scenario;
    Observer *observers[DIAGNOSIS_OBSERVERS]; /* for the run */
    TimeUse *time_use;
    StallExamples *examples;
    FirstMarks first_marks;
    /* After diagnosis_finish: */
    Summary *summary;
    const StallExample *typical; /* NULL without a main cause */
    int connection;              /* NOWHERE if the scenario has none */
    Side sender;                 /* the end that stalled, or else that sent more */
    TimeSpent time;
    Bottleneck bottleneck;
    Side slow_end; /* under BOTTLENECK_CPU and BOTTLENECK_APPLICATION */
    SendLimit
        send_limit; /* under BOTTLENECK_ROUND_TRIPS: what keeps the sender from filling them */
} Diagnosis;

/* `scenario` must outlive the result. */
Diagnosis *diagnosis_new(const Scenario *scenario);
void diagnosis_free(Diagnosis *diagnosis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Diagnosis, diagnosis_free)

/* Takes the summary of the run that the observers saw. */
void diagnosis_finish(Diagnosis *diagnosis, Summary *summary);

const char *bottleneck_name(Bottleneck bottleneck);
const char *send_limit_name(SendLimit send_limit);
