#include "sweep/cliff.h"

#include <math.h>

enum {
    /* A stall that comes and goes, as with the parity of segments, may look alike at both ends. */
    INNER_TRIES = 64
};

/* The same share that a cause needs to be the summary's main cause. */
static const double NOTABLE_SHARE = 0.01;
/* Where both sides stall, a smaller difference is not taken for a cliff. */
static const double NOTABLE_STEP = 0.1;

static void side_free(CliffSide *side)
{
    if (!side)
        return;
    cJSON_Delete(side->value);
    g_clear_pointer(&side->rules, stall_rules_free);
    g_clear_pointer(&side->summary, summary_free);
    g_clear_pointer(&side->scenario, scenario_free);
    g_free(side);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CliffSide, side_free)

void cliff_free(Cliff *cliff)
{
    if (!cliff)
        return;
    side_free(cliff->below);
    side_free(cliff->above);
    g_free(cliff);
}

double cliff_side_share(const CliffSide *side, StallCause cause)
{
    return summary_per_s(side->summary, side->summary->stalls.by_cause[cause]) / TIME_S;
}

static CliffSide *try_value(const CliffSearch *search, Cliff *cliff, int64_t index, GError **error)
{
    g_autoptr(CliffSide) side = g_new0(CliffSide, 1);
    side->index = index;
    side->value = sweep_values_at(search->grid->axes[0].values, index);
    g_autoptr(GError) refusal = NULL;
    side->scenario = grid_build(search->grid, &(GridPoint){.at = {index}}, search->source,
                                search->changes, &refusal);
    if (!side->scenario) {
        grid_reword_error(search->grid, refusal);
        g_propagate_error(error, g_steal_pointer(&refusal));
        return NULL;
    }
    side->rules = stall_rules_new(side->scenario);
    side->summary =
        search->run(search->context, side->scenario, stall_rules_observer(side->rules), error);
    cliff->runs++;
    return side->summary ? g_steal_pointer(&side) : NULL;
}

/* The threshold that parts two shares, or NaN if they are alike. */
static double threshold_between(const CliffSearch *search, double one, double other)
{
    double wanted = isnan(search->threshold) ? NOTABLE_SHARE : search->threshold;
    double step = fabs(one - other);
    if (!isnan(search->threshold))
        return (one >= wanted) != (other >= wanted) ? wanted : NAN;
    if (MIN(one, other) < wanted && step >= wanted)
        return wanted;
    return step >= NOTABLE_STEP ? (one + other) / 2 : NAN;
}

/* Picks the cause and the threshold, if a cliff lies between the two. */
static bool choose_cause(const CliffSearch *search, Cliff *cliff, const CliffSide *above)
{
    double widest = 0;
    for (StallCause cause = 0; cause < CAUSE_COUNT; cause++) {
        double low = cliff_side_share(cliff->below, cause);
        double high = cliff_side_share(above, cause);
        double threshold = threshold_between(search, low, high);
        if ((search->cause == CAUSE_NONE || cause == search->cause) && !isnan(threshold) &&
            fabs(high - low) > widest) {
            widest = fabs(high - low);
            cliff->cause = cause;
            cliff->threshold = threshold;
            cliff->rises = high > low;
            cliff->found = true;
        }
    }
    return cliff->found;
}

static void replace(CliffSide **side, CliffSide *with)
{
    side_free(*side);
    *side = with;
}

static bool look_inside(const CliffSearch *search, Cliff *cliff, GError **error)
{
    int64_t last = cliff->above->index;
    int64_t tries = MIN(INNER_TRIES, last - 1);
    for (int64_t i = 1; i <= tries && !cliff->found; i++) {
        g_autoptr(CliffSide) side = try_value(search, cliff, i * last / (tries + 1), error);
        if (!side)
            return false;
        if (choose_cause(search, cliff, side))
            replace(&cliff->above, g_steal_pointer(&side));
    }
    return true;
}

static bool bisect(const CliffSearch *search, Cliff *cliff, GError **error)
{
    while (cliff->above->index - cliff->below->index > 1) {
        CliffSide *side =
            try_value(search, cliff, (cliff->below->index + cliff->above->index) / 2, error);
        if (!side)
            return false;
        bool stalls = cliff_side_share(side, cliff->cause) >= cliff->threshold;
        replace(stalls == cliff->rises ? &cliff->above : &cliff->below, side);
    }
    return true;
}

Cliff *cliff_find(const CliffSearch *search, GError **error)
{
    g_autoptr(Cliff) cliff = g_new0(Cliff, 1);
    int64_t last = sweep_values_count(search->grid->axes[0].values) - 1;
    cliff->below = try_value(search, cliff, 0, error);
    cliff->above = cliff->below ? try_value(search, cliff, last, error) : NULL;
    if (!cliff->above)
        return NULL;
    if (!choose_cause(search, cliff, cliff->above) && !look_inside(search, cliff, error))
        return NULL;
    return !cliff->found || bisect(search, cliff, error) ? g_steal_pointer(&cliff) : NULL;
}
