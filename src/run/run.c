#include "run/run.h"

#include "base/text/human_text.h"
#include "run/bursts.h"
#include "run/figures.h"

Summary *scenario_run(const Scenario *scenario, const RunOptions *options, GError **error)
{
    RunOptions extended = options ? *options : (RunOptions){0};
    g_autofree Observer **observers = g_new(Observer *, extended.observer_count + 1);
    for (int i = 0; i < extended.observer_count; i++)
        observers[i] = extended.observers[i];
    extended.observers = observers;
    g_autoptr(BurstCounter) bursts = burst_counter_new(scenario);
    if (scenario->burst_count > 0)
        observers[extended.observer_count++] = burst_counter_observer(bursts);

    Summary *summary = sim_run(scenario, &extended, error);
    if (summary) {
        burst_counter_finish(bursts, summary);
        figures_evaluate(scenario, summary);
    }
    return summary;
}

typedef struct EventLimit {
    const RunOptions *options;
    int64_t max_events;
    bool exceeded;
} EventLimit;

static bool is_within_limit(void *context, SimTime now, uint64_t events)
{
    EventLimit *limit = context;
    if (!limit->options->keep_going(limit->options->context, now, events))
        return false;
    limit->exceeded = limit->max_events > 0 && events > (uint64_t)limit->max_events;
    return !limit->exceeded;
}

Summary *run_within_limit(const Scenario *scenario, const RunOptions *options, int64_t max_events,
                          GError **error)
{
    EventLimit limit = {options, max_events, false};
    const RunOptions limited = {options->observers, options->observer_count, is_within_limit,
                                &limit};
    g_autoptr(Summary) summary = scenario_run(scenario, &limited, error);
    /* Asked once more, so that the limit does not depend on how often the run reports. */
    if (summary && is_within_limit(&limit, summary->end, summary->events))
        return g_steal_pointer(&summary);
    if (!summary && !limit.exceeded)
        return NULL;
    g_clear_error(error);
    g_autofree char *events = human_count(max_events, "event");
    if (limit.exceeded)
        g_set_error(error, RUN_ERROR, RUN_ERROR_STOPPED,
                    "the run needs more than %s; shorten it, or raise --max-events", events);
    else
        g_set_error_literal(error, RUN_ERROR, RUN_ERROR_STOPPED, "interrupted");
    return NULL;
}
