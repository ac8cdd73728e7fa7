#include "explain/explanation.h"

#include <math.h>
#include <string.h>

#include "run/parallel.h"
#include "run/run.h"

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

typedef struct Watch {
    const ExplainOptions *options;
    SimTime duration;
} Watch;

static bool run_may_go_on(void *context, SimTime now, G_GNUC_UNUSED uint64_t events)
{
    const Watch *watch = context;
    return !watch->options->keep_going ||
           watch->options->keep_going(watch->options->context, "running the scenario",
                                      0.1 * (double)now / (double)watch->duration);
}

static bool cures_may_go_on(void *context, guint done, guint total)
{
    const Watch *watch = context;
    return !watch->options->keep_going ||
           watch->options->keep_going(watch->options->context, "trying cures",
                                      0.1 + 0.9 * done / MAX(total, 1));
}

Explanation *explain(const ScenarioFile *source, const ScenarioChanges *changes,
                     const ExplainOptions *options, GError **error)
{
    static const ScenarioChanges none = {0};
    changes = changes ? changes : &none;
    g_autoptr(Explanation) explanation = g_new0(Explanation, 1);
    explanation->fixes = g_ptr_array_new_with_free_func((GDestroyNotify)cure_free);
    explanation->unavailable = g_ptr_array_new_with_free_func((GDestroyNotify)cure_free);
    const Scenario *scenario = explanation->scenario = scenario_build(source, changes, error);
    if (!scenario)
        return NULL;
    Diagnosis *diagnosis = explanation->diagnosis = diagnosis_new(scenario);
    Watch watch = {options, scenario->duration};
    const RunOptions run = {diagnosis->observers, DIAGNOSIS_OBSERVERS, run_may_go_on, &watch};
    Summary *summary = run_within_limit(scenario, &run, options->max_events, error);
    if (!summary)
        return NULL;
    diagnosis_finish(diagnosis, summary);
    explanation->before = run_result_of(scenario, summary);
    explanation->baseline = baseline_new(source, changes, diagnosis, error);
    if (!explanation->baseline)
        return NULL;
    g_autoptr(GPtrArray) cures = cure_list(explanation->baseline);
    CureRuns runs = {explanation->baseline, options->max_events};
    const MeasureOptions measure = {options->jobs, options->max_events, cures_may_go_on, &watch};
    if (!parallel_each(cures, run_cure, &runs, &measure, error))
        return NULL;
    while (cures->len > 0) {
        Cure *cure = g_ptr_array_steal_index(cures, 0);
        g_ptr_array_add(cure->obstacle ? explanation->unavailable : explanation->fixes, cure);
    }
    /* The sort is stable, so of equal cures the simplest stays first. */
    g_ptr_array_sort(explanation->fixes, fastest_first);
    return g_steal_pointer(&explanation);
}

Scenario *explanation_cured_scenario(const Explanation *explanation)
{
    const Cure *best = explanation->fixes->len > 0 ? explanation->fixes->pdata[0] : NULL;
    return best && best->result.rate > explanation->before.rate * (1 + NOISE)
               ? baseline_build(explanation->baseline, best->set, NULL)
               : NULL;
}

void explanation_free(Explanation *explanation)
{
    if (!explanation)
        return;
    g_ptr_array_unref(explanation->fixes);
    g_ptr_array_unref(explanation->unavailable);
    baseline_free(explanation->baseline);
    diagnosis_free(explanation->diagnosis);
    scenario_free(explanation->scenario);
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
