/* The verdict: what limits the goal, from what the experiments gave. */
#pragma once

#include "explain/observe/diagnosis.h"
#include "explain/trial/suspects.h"

typedef enum {
    BOTTLENECK_STALLS,
    BOTTLENECK_LINK,
    BOTTLENECK_CPU,
    BOTTLENECK_APPLICATION,
    BOTTLENECK_ROUND_TRIPS,
    BOTTLENECK_LOSS,
    BOTTLENECK_OTHER,
} Bottleneck;

/* What came of taking one suspect away. */
typedef struct Experiment {
    Suspect suspect;
    bool was_made;
    Effect effect;
} Experiment;

typedef struct Limit {
    Bottleneck kind;
    Suspect suspect;   /* the one that leads; SUSPECT_COUNT if none does */
    bool by_latency;   /* pauses set the rate, so this is what limits the latency */
    SendLimit held_by; /* under BOTTLENECK_ROUND_TRIPS: what keeps the sender from filling them */
    bool stalls_are_idle; /* there is a main cause, and ending it gains nothing */
} Limit;

/* `experiments` is by Suspect. `best_cure` is the benefit of the best that helps, or 1. */
Limit limit_find(const Diagnosis *diagnosis, const Figures *before, const Experiment *experiments,
                 double best_cure);

/* The gain in what the limit is judged by. */
const Gain *limit_gain(const Diagnosis *diagnosis, bool by_latency, const Effect *effect);

/* Of the central connection's route. */
double link_busy_share(const Diagnosis *diagnosis);

const char *bottleneck_name(Bottleneck bottleneck);
const char *send_limit_name(SendLimit send_limit);
