#include <math.h>

#include "explain/cure/proposals.h"

#define NEARLY_ALL 0.95
#define WORTH_A_SEARCH 1.05
#define ROUGHLY 1.06 /* the figures change little with the value, so a rough one will do */

enum {
    EVENTS_FOR_EXACTNESS = 4000000 /* after these, a search settles for a rough value */
};

typedef struct Probe {
    double benefit;
    bool stalls;
    uint64_t events;
} Probe;

static Probe probe(const Dial *dial, int64_t value, const int *stopped)
{
    const Bench *bench = dial->baseline->bench;
    g_autoptr(cJSON) set = dial->set_for(dial, value);
    g_autoptr(Scenario) scenario = baseline_build(dial->baseline, set, NULL);
    Figures figures;
    if (!scenario || !trial_run(bench, scenario, stopped, &figures, NULL))
        return (Probe){0, true, 0};
    double benefit = figures_benefit(bench->goal, &bench->seeds[0], &figures);
    /* Gains from no work at all are told apart as if half a unit had been done. */
    return (Probe){isinf(benefit) && !bench->goal->metric ? 2 * figures.work : benefit,
                   figures.main_cause != CAUSE_NONE, figures.events};
}

Found dial_search(const Dial *dial, const int *stopped)
{
    const Probe best = probe(dial, dial->largest, stopped);
    if (best.benefit < WORTH_A_SEARCH ||
        (dial->starts_higher &&
         benefit_is_about(probe(dial, dial->present, stopped).benefit, best.benefit, NEARLY_ALL)))
        return (Found){dial->largest, false, "the most tried"};
    const Baseline *baseline = dial->baseline;
    bool ends_stall = baseline->bench->seeds[0].main_cause != CAUSE_NONE && !best.stalls;
    /* Within one host, what is left without the stall is CPU time, which says little. */
    bool is_local = baseline->scenario->connections[baseline->centre.connection].link == NO_LINK;
    int64_t fails = dial->present;
    int64_t passes = dial->largest;
    bool fails_by_stalling = ends_stall;
    for (uint64_t events = 0;
         passes - fails > 1 && !g_atomic_int_get(stopped) &&
         ((fails_by_stalling && dial->wants_exact && events < EVENTS_FOR_EXACTNESS) ||
          (double)passes > ROUGHLY * (double)fails);) {
        int64_t middle =
            CLAMP(llround(sqrt((double)fails * (double)passes)), fails + 1, passes - 1);
        const Probe tried = probe(dial, middle, stopped);
        events += tried.events;
        bool is_enough = ends_stall && is_local
                             ? benefit_is_about(tried.benefit, best.benefit, NEARLY_ALL)
                             : tried.benefit >= NEARLY_ALL * best.benefit;
        if (is_enough && !(ends_stall && tried.stalls)) {
            passes = middle;
        } else {
            fails = middle;
            fails_by_stalling = ends_stall && tried.stalls;
        }
    }
    if (!fails_by_stalling)
        return (Found){passes, true, "about the least that does nearly as well as any"};
    return (Found){passes, true,
                   passes - fails == 1 ? "the least that ends the stall"
                                       : "about the least that ends the stall"};
}
