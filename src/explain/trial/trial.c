#include "explain/trial/trial.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

/* The least gains that count. */
#define RATE_GAIN 1.05
#define LATENCY_GAIN 1.1
#define TAIL_GAIN 1.5
#define LATENCY_SAVED (100 * TIME_US)
#define TAIL_SAVED TIME_MS

#define FORESIGHT_ERROR 0.02
#define CONFIDENCE 0.99
#define PRECISE 1.1 /* an interval that reaches no further than this from its gain */

enum {
    FIRST_SEEDS = 5,
    FEWEST_FOR_A_TAIL = 100,
    MOST_FORESIGHTS = 64,
};

typedef struct Watch {
    Meter *meter;
    SimTime earliest_stop;
    const int *stopped;
    Figures *figures;
    bool has_settled;
} Watch;

static bool trial_goes_on(void *context, SimTime now, uint64_t events)
{
    Watch *watch = context;
    watch->has_settled =
        meter_foresee(watch->meter, now, events, watch->figures) && now >= watch->earliest_stop;
    return !watch->has_settled && !g_atomic_int_get(watch->stopped);
}

static bool may_end_early(const Bench *bench, const Scenario *scenario)
{
    return bench->earliest_stop != TIME_NEVER && scenario_is_steady(scenario);
}

bool trial_run(const Bench *bench, const Scenario *scenario, const int *stopped, Figures *figures,
               GError **error)
{
    g_autoptr(Meter) meter = meter_new(scenario, bench->goal, may_end_early(bench, scenario));
    Observer *observer = meter_observer(meter);
    Watch watch = {meter, bench->earliest_stop, stopped, figures, false};
    g_autoptr(GError) failure = NULL;
    g_autoptr(Summary) summary = run_within_limit(
        scenario, &(RunOptions){&observer, 1, trial_goes_on, &watch}, bench->max_events, &failure);
    if (summary)
        *figures = meter_finish(meter, summary);
    else if (!watch.has_settled)
        g_propagate_error(error, g_steal_pointer(&failure));
    return summary || watch.has_settled;
}

/* Notes what a trial would have foreseen, and carries on. */
typedef struct Rehearsal {
    const RunOptions *options;
    Meter *meter;
    int count;
    Figures foreseen[MOST_FORESIGHTS];
} Rehearsal;

static bool rehearsal_goes_on(void *context, SimTime now, uint64_t events)
{
    Rehearsal *rehearsal = context;
    rehearsal->count +=
        meter_foresee(rehearsal->meter, now, events, &rehearsal->foreseen[rehearsal->count]);
    return rehearsal->options->keep_going(rehearsal->options->context, now, events);
}

bool bench_open(Bench *bench, const RunOptions *options, bool full, GError **error)
{
    bench->earliest_stop = full || bench->goal->metric ? TIME_NEVER : 0;
    g_autoptr(Meter) meter =
        meter_new(bench->scenario, bench->goal, may_end_early(bench, bench->scenario));
    g_autofree Observer **observers = g_new(Observer *, options->observer_count + 1);
    for (int i = 0; i < options->observer_count; i++)
        observers[i] = options->observers[i];
    observers[options->observer_count] = meter_observer(meter);
    Rehearsal rehearsal = {.options = options, .meter = meter};
    const RunOptions rehearsed = {observers, options->observer_count + 1, rehearsal_goes_on,
                                  &rehearsal};
    g_autoptr(Summary) summary =
        run_within_limit(bench->scenario, &rehearsed, bench->max_events, error);
    if (!summary)
        return false;
    const Figures *whole = &bench->seeds[bench->seed_count++];
    bench->seeds[0] = meter_finish(meter, summary);
    /* Something changes later in this scenario, and would in the trials too. */
    for (const Figures *early = rehearsal.foreseen; early < rehearsal.foreseen + rehearsal.count;
         early++) {
        if (fabs(early->rate - whole->rate) > FORESIGHT_ERROR * whole->rate ||
            fabs(early->mean - whole->mean) > FORESIGHT_ERROR * whole->mean)
            bench->earliest_stop = TIME_NEVER;
    }
    return true;
}

void bench_clear(Bench *bench)
{
    g_mutex_clear(&bench->lock);
}

static bool run_with_seed(const Bench *bench, const Scenario *scenario, int seed,
                          const int *stopped, Figures *figures, GError **error)
{
    Scenario reseeded = *scenario;
    reseeded.seed += (uint64_t)seed;
    return trial_run(bench, &reseeded, stopped, figures, error);
}

/* NULL if the scenario fails with that seed or an earlier one. */
static const Figures *baseline_with_seed(Bench *bench, int seed, const int *stopped)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&bench->lock);
    while (bench->seed_count <= seed &&
           run_with_seed(bench, bench->scenario, bench->seed_count, stopped,
                         &bench->seeds[bench->seed_count], NULL))
        bench->seed_count++;
    return seed < bench->seed_count ? &bench->seeds[seed] : NULL;
}

static bool are_same(const Figures *one, const Figures *other)
{
    return one->events == other->events && one->rate == other->rate && one->mean == other->mean;
}

void bench_try_another_seed(Bench *bench, const int *stopped)
{
    const Figures *other = baseline_with_seed(bench, 1, stopped);
    Figures own = bench->seeds[0];
    /* A run that ended early can be compared only with another such. */
    if (other && other->until != own.until && other->ran_out)
        trial_run(bench, bench->scenario, stopped, &own, NULL);
    bench->is_random = other && !are_same(&own, other);
}

/* The logarithms of a figure's gains, one for each seed. */
typedef struct Samples {
    double logs[MOST_SEEDS];
    int count;
} Samples;

typedef struct Sampling {
    Samples rate;
    Samples mean;
    Samples median;
    Samples tail;
    Samples metric;
    bool any_work_before;
    bool any_work_after;
} Sampling;

static void add_sample(Samples *samples, double better, double worse)
{
    if (better > 0 && worse > 0)
        samples->logs[samples->count++] = log(better / worse);
}

/* A run that did no work may have been about to finish its first unit. */
static double rate_above_zero(const Figures *figures, const Figures *other)
{
    return figures->work > 0 ? figures->rate : other->rate / MAX(other->work, 1) / 2;
}

static void add_samples(Sampling *sampling, const Goal *goal, const Figures *before,
                        const Figures *after)
{
    sampling->any_work_before |= before->work > 0;
    sampling->any_work_after |= after->work > 0;
    add_sample(&sampling->rate, rate_above_zero(after, before), rate_above_zero(before, after));
    add_sample(&sampling->mean, before->mean, after->mean);
    add_sample(&sampling->median, before->p50, after->p50);
    add_sample(&sampling->tail, before->p99, after->p99);
    if (goal->lower_is_better)
        add_sample(&sampling->metric, before->metric, after->metric);
    else
        add_sample(&sampling->metric, after->metric, before->metric);
}

static Gain gain_of(const Samples *samples)
{
    size_t count = (size_t)samples->count;
    if (count == 0)
        return (Gain){NAN, NAN, NAN};
    double mean = gsl_stats_mean(samples->logs, 1, count);
    double margin = count == 1 ? 0
                               : gsl_cdf_tdist_Pinv((1 + CONFIDENCE) / 2, (double)count - 1) *
                                     gsl_stats_sd(samples->logs, 1, count) / sqrt((double)count);
    return (Gain){exp(mean), exp(mean - margin), exp(mean + margin)};
}

static bool rises(const Gain *gain, double least)
{
    return gain->value >= least && gain->low > sqrt(least);
}

static bool falls(const Gain *gain, double least)
{
    return gain->value <= 1 / least && gain->high < 1 / sqrt(least);
}

static void judge_by_metric(const Goal *goal, const Figures *before, Effect *effect)
{
    double change = (effect->figures.metric - before->metric) * (goal->lower_is_better ? -1 : 1);
    /* A ratio means nothing where either value is 0 or less. */
    effect->benefit = isnan(effect->metric.value) ? (change > 0 ? INFINITY : !(change < 0))
                                                  : effect->metric.value;
    if (rises(&effect->metric, RATE_GAIN) || isinf(effect->benefit))
        effect->judgement = JUDGED_HELPFUL;
    else if (falls(&effect->metric, RATE_GAIN) || effect->benefit == 0)
        effect->judgement = JUDGED_HARMFUL;
}

/* Who loses a packet in a full queue turns on the least change of timing. One run is then like one
 * draw, whose count of work varies by its square root. */
static bool is_within_chance(const Figures *before, const Effect *effect)
{
    bool loses =
        before->main_cause == CAUSE_LOSS || (before->main_cause == CAUSE_NONE && before->has_drops);
    return effect->seeds == 1 && before->ran_out && loses && before->work > 0 &&
           fabs(log(effect->benefit)) < 2 / sqrt(before->work);
}

static void judge(const Goal *goal, const Figures *before, Effect *effect)
{
    const Figures *after = &effect->figures;
    effect->judgement = JUDGED_IDLE;
    if (goal->metric) {
        judge_by_metric(goal, before, effect);
        return;
    }
    /* To put off a deadlock is not to cure it. */
    if (before->main_cause == CAUSE_DEADLOCK && after->main_cause == CAUSE_DEADLOCK) {
        effect->benefit = 1;
        return;
    }
    /* One unit more or less may only be where the run happened to end. */
    bool counts_differ = !before->ran_out || !after->ran_out || effect->seeds > 1 ||
                         fabs(after->work - before->work) > 1;
    bool is_slower = counts_differ && falls(&effect->rate, RATE_GAIN);
    bool saves_time = !is_slower && before->mean * (1 - 1 / effect->mean.value) >= LATENCY_SAVED;
    bool saves_tail = !is_slower && before->timed >= FEWEST_FOR_A_TAIL &&
                      before->p99 * (1 - 1 / effect->tail.value) >= TAIL_SAVED;
    effect->benefit = isnan(effect->rate.value) ? (after->work > 0 ? INFINITY : 1)
                                                : (counts_differ ? effect->rate.value : 1);
    if (saves_time)
        effect->benefit = MAX(effect->benefit, effect->mean.value);
    if (is_within_chance(before, effect))
        return;
    /* Work that a stall keeps unfinished is in no latency, so the mean may rise as it gets done. */
    bool mean_misleads = before->lost_clients || (before->main_cause == CAUSE_LISTEN_OVERFLOW &&
                                                  after->main_cause == CAUSE_NONE);
    if (isinf(effect->benefit) || (counts_differ && rises(&effect->rate, RATE_GAIN)) ||
        (saves_time && rises(&effect->mean, LATENCY_GAIN)) ||
        (saves_tail && rises(&effect->tail, TAIL_GAIN) &&
         (effect->mean.value > 1 || mean_misleads)))
        effect->judgement = JUDGED_HELPFUL;
    else if (is_slower || (!mean_misleads && falls(&effect->mean, LATENCY_GAIN) &&
                           after->mean - before->mean >= LATENCY_SAVED))
        effect->judgement = JUDGED_HARMFUL;
}

static void sum_up(const Sampling *sampling, const Goal *goal, const Figures *before,
                   Effect *effect)
{
    effect->rate = sampling->any_work_before ? gain_of(&sampling->rate) : (Gain){NAN, NAN, NAN};
    if (sampling->any_work_before && !sampling->any_work_after)
        effect->rate = (Gain){0, 0, 0};
    effect->mean = gain_of(&sampling->mean);
    effect->median = gain_of(&sampling->median);
    effect->tail = gain_of(&sampling->tail);
    effect->metric = gain_of(&sampling->metric);
    judge(goal, before, effect);
}

double figures_benefit(const Goal *goal, const Figures *before, const Figures *after)
{
    Sampling sampling = {0};
    Effect effect = {.figures = *after, .seeds = 1};
    add_samples(&sampling, goal, before, after);
    sum_up(&sampling, goal, before, &effect);
    return effect.benefit;
}

/* A gain that may count, and is not yet known closely. */
static bool is_in_doubt(const Gain *gain)
{
    return gain->value >= RATE_GAIN &&
           (!rises(gain, RATE_GAIN) || gain->high > gain->value * PRECISE);
}

static bool wants_more_seeds(const Bench *bench, const Effect *effect)
{
    if (!bench->is_random || effect->seeds == MOST_SEEDS ||
        are_same(&effect->figures, &bench->seeds[0]))
        return false;
    if (effect->seeds % FIRST_SEEDS != 0)
        return true;
    return bench->goal->metric ? is_in_doubt(&effect->metric)
                               : is_in_doubt(&effect->rate) || is_in_doubt(&effect->mean);
}

bool trial_compare(Bench *bench, const Scenario *changed, const int *stopped, Effect *effect,
                   GError **error)
{
    Sampling sampling = {0};
    *effect = (Effect){0};
    do {
        Figures after;
        const Figures *before = baseline_with_seed(bench, effect->seeds, stopped);
        if (!before || !run_with_seed(bench, changed, effect->seeds, stopped, &after,
                                      effect->seeds == 0 ? error : NULL))
            break;
        if (effect->seeds++ == 0)
            effect->figures = after;
        add_samples(&sampling, bench->goal, before, &after);
        sum_up(&sampling, bench->goal, &bench->seeds[0], effect);
    } while (wants_more_seeds(bench, effect));
    return effect->seeds > 0;
}

bool benefit_is_about(double benefit, double best, double share)
{
    return benefit >= share * best || (!isinf(best) && 1 / benefit - 1 / best <= 0.01);
}
