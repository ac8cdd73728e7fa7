/* Runs of changed scenarios, and their comparison with the scenario as it is. */
#pragma once

#include "explain/trial/meter.h"
#include "run/run.h"

enum {
    MOST_SEEDS = 20
};

/* Any number of threads may share one. */
typedef struct Bench {
    const Scenario *scenario;
    const Goal *goal;
    int64_t max_events;
    SimTime earliest_stop; /* before which no trial ends early; TIME_NEVER for full runs */
    bool is_random;        /* another seed gives other figures */
    GMutex lock;
    int seed_count;
    Figures seeds[MOST_SEEDS]; /* of `scenario`, from its own seed on */
} Bench;

/* How many times better a figure has become, and the 99% interval of that over seeds. */
typedef struct Gain {
    double value; /* NaN if it cannot be told, as from a rate of 0 */
    double low;
    double high;
} Gain;

typedef enum {
    JUDGED_HELPFUL,
    JUDGED_IDLE,
    JUDGED_HARMFUL,
} Judgement;

typedef struct Effect {
    Figures figures; /* with the scenario's own seed */
    int seeds;
    Gain rate;
    Gain mean; /* these three of the latency: old over new */
    Gain median;
    Gain tail;
    Gain metric;
    double benefit; /* the gain that counts; infinite if only the changed scenario does any work */
    Judgement judgement;
} Effect;

/* Runs the scenario in full beside `options`' observers, and learns from it how soon a trial may
 * end. `bench` has its first three members set. */
bool bench_open(Bench *bench, const RunOptions *options, bool full, GError **error);

/* Finds `is_random`. */
void bench_try_another_seed(Bench *bench, const int *stopped);
void bench_clear(Bench *bench);

/* One run, which ends early once its figures have settled. `stopped` is read atomically. */
bool trial_run(const Bench *bench, const Scenario *scenario, const int *stopped, Figures *figures,
               GError **error);

/* Runs as many seeds as it takes to tell a gain from noise. */
bool trial_compare(Bench *bench, const Scenario *changed, const int *stopped, Effect *effect,
                   GError **error);

/* From one run of each. */
double figures_benefit(const Goal *goal, const Figures *before, const Figures *after);

/* Whether a gain of `benefit` is as good as `best` to a user: within `share` of it, or leaving less
 * than a further 1% of the original time. */
bool benefit_is_about(double benefit, double best, double share);
