#include "run/run.h"

#include "run/bursts.h"
#include "run/figures.h"

Summary *study_run(const Scenario *scenario, const RunOptions *options, GError **error)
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
