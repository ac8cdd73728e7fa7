#include "explain/explain.h"

#include <math.h>
#include <string.h>

#include "run/parallel.h"
#include "sim/run.h"

typedef struct CureRuns {
    const Baseline *baseline;
    int64_t max_events;
} CureRuns;

/* The loader's message without its place, which is a setting that the user never typed. */
static char *cause_in(const Baseline *baseline, const GError *error)
{
    const char *name = scenario_file_name(baseline->source);
    const char *message = error->message;
    const char *kernel =
        strstr(message + (g_str_has_prefix(message, name) ? strlen(name) : 0), ": the ");
    const char *cause = kernel ? kernel + 2 : message;
    const char *details = strstr(cause, " (it needs ");
    return details ? g_strndup(cause, details - cause) : g_strdup(cause);
}

static void run_cure(void *item, void *context, const int *stopped)
{
    Cure *cure = item;
    const CureRuns *runs = context;
    if (cure->search.buffers)
        cure_search(runs->baseline, cure, stopped);
    if (cure->obstacle)
        return;
    g_autoptr(GError) error = NULL;
    g_autoptr(Scenario) scenario = baseline_build(runs->baseline, cure->set, &error);
    if (!scenario) {
        cure->obstacle = cause_in(runs->baseline, error);
        return;
    }
    g_autoptr(Summary) summary = parallel_run(scenario, runs->max_events, stopped, &error);
    if (summary)
        cure->result = run_result_of(scenario, summary);
    else if (g_error_matches(error, RUN_ERROR, RUN_ERROR_WARMUP))
        cure->obstacle = g_strdup("with it the programs end before the warm-up does");
    else
        cure->obstacle = g_strdup("its run needs more events than --max-events allows");
}

static int fastest_first(const void *first, const void *second)
{
    double first_rate = (*(Cure *const *)first)->result.rate;
    double second_rate = (*(Cure *const *)second)->result.rate;
    return (first_rate < second_rate) - (first_rate > second_rate);
}

Explanation *explain(const ScenarioFile *source, const ScenarioChanges *changes,
                     const Diagnosis *diagnosis, const MeasureOptions *options, GError **error)
{
    g_autoptr(Baseline) baseline = baseline_new(source, changes, diagnosis, error);
    if (!baseline)
        return NULL;
    g_autoptr(GPtrArray) cures = cure_list(baseline);
    CureRuns runs = {baseline, options->max_events};
    if (!parallel_each(cures, run_cure, &runs, options, error))
        return NULL;

    Explanation *explanation = g_new(Explanation, 1);
    *explanation = (Explanation){diagnosis, run_result_of(diagnosis->scenario, diagnosis->summary),
                                 g_ptr_array_new_with_free_func((GDestroyNotify)cure_free),
                                 g_ptr_array_new_with_free_func((GDestroyNotify)cure_free)};
    while (cures->len > 0) {
        Cure *cure = g_ptr_array_steal_index(cures, 0);
        g_ptr_array_add(cure->obstacle ? explanation->unavailable : explanation->fixes, cure);
    }
    /* The sort is stable, so of equal cures the simplest stays first. */
    g_ptr_array_sort(explanation->fixes, fastest_first);
    return explanation;
}

void explanation_free(Explanation *explanation)
{
    if (!explanation)
        return;
    g_ptr_array_unref(explanation->fixes);
    g_ptr_array_unref(explanation->unavailable);
    g_free(explanation);
}

double explanation_gain(const Explanation *explanation, const Cure *fix)
{
    return explanation->before.rate > 0 ? fix->result.rate / explanation->before.rate : NAN;
}

double explanation_packet_cost(const Explanation *explanation, const Cure *fix)
{
    return explanation->before.packets > 0 ? fix->result.packets / explanation->before.packets
                                           : NAN;
}
