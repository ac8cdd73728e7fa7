/* The order of the work: run the scenario, try the suspects and the cures, then pairs of cures. */
#include "explain/explanation.h"

#include "base/text/input_error.h"
#include "base/text/nearest.h"
#include "run/parallel.h"

/* A second change has to add this much to the best single one. */
#define WORTH_A_PAIR 1.1

/* A part of the work, for the report of progress. */
typedef struct Stage {
    const ExplainOptions *options;
    const char *name;
    double from;
    double to;
    SimTime duration;
} Stage;

static bool may_go_on(const Stage *stage, double share)
{
    return explain_goes_on(stage->options, stage->name,
                           stage->from + (stage->to - stage->from) * share);
}

static bool run_may_go_on(void *stage, SimTime now, G_GNUC_UNUSED uint64_t events)
{
    return may_go_on(stage, (double)now / (double)((const Stage *)stage)->duration);
}

static bool jobs_may_go_on(void *stage, guint done, guint total)
{
    return may_go_on(stage, (double)done / MAX(total, 1));
}

static bool do_each(const GPtrArray *items, ParallelJob job, void *context, Stage stage,
                    GError **error)
{
    const MeasureOptions measure = {stage.options->jobs, 0, jobs_may_go_on, &stage};
    return parallel_each(items, job, context, &measure, error);
}

/* On a thread, so that it can be stopped at once. */
static bool do_one(void *item, ParallelJob job, void *context, Stage stage, GError **error)
{
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    g_ptr_array_add(items, item);
    return do_each(items, job, context, stage, error);
}

static bool observe(Explanation *explanation, const ExplainOptions *options, GError **error)
{
    const Scenario *scenario = explanation->scenario;
    Diagnosis *diagnosis = explanation->diagnosis = diagnosis_new(scenario);
    Observer *observers[DIAGNOSIS_OBSERVERS] = {stall_examples_observer(diagnosis->examples)};
    Stage stage = {options, "running the scenario", 0, 0.05, scenario->duration};
    RunOptions run = {observers, 1, run_may_go_on, &stage};
    Summary *summary = run_within_limit(scenario, &run, options->max_events, error);
    if (!summary)
        return false;
    run.observer_count =
        diagnosis_focus(diagnosis, summary, options->mark, options->metric, observers);
    stage = (Stage){options, "following its time", 0.05, 0.1, summary->end + 1};
    explanation->bench =
        (Bench){.scenario = scenario, .goal = &diagnosis->goal, .max_events = options->max_events};
    if (!bench_open(&explanation->bench, &run, options->full, error))
        return false;
    diagnosis_finish(diagnosis, explanation_before(explanation)->main_cause);
    return true;
}

static void try_suspect(void *item, void *context, const int *stopped)
{
    Experiment *experiment = item;
    Explanation *explanation = context;
    g_autoptr(Variation) variation =
        variation_without(explanation->scenario, explanation->diagnosis->summary,
                          &explanation->diagnosis->goal, experiment->suspect);
    experiment->was_made = variation && trial_compare(&explanation->bench, &variation->scenario,
                                                      stopped, &experiment->effect, NULL);
}

static void try_another_seed(void *bench, G_GNUC_UNUSED void *context, const int *stopped)
{
    bench_try_another_seed(bench, stopped);
}

static bool try_suspects(Explanation *explanation, const ExplainOptions *options, GError **error)
{
    g_autoptr(GPtrArray) experiments = g_ptr_array_new();
    for (Suspect suspect = 0; suspect < SUSPECT_COUNT; suspect++) {
        explanation->experiments[suspect].suspect = suspect;
        if (explanation->diagnosis->connection != NOWHERE)
            g_ptr_array_add(experiments, &explanation->experiments[suspect]);
    }
    return do_one(&explanation->bench, try_another_seed, NULL,
                  (Stage){options, "trying another seed", 0.1, 0.12, 0}, error) &&
           do_each(experiments, try_suspect, explanation,
                   (Stage){options, "trying suspects", 0.12, 0.25, 0}, error);
}

static void list_cures(void *cures, void *baseline, const int *stopped)
{
    *(GPtrArray **)cures = cure_list(baseline, stopped);
}

static void try_cure(void *cure, void *baseline, const int *stopped)
{
    cure_try(baseline, cure, stopped);
}

static GPtrArray *tried_cures(Baseline *baseline, Stage stage, GError **error)
{
    g_autoptr(GPtrArray) cures = NULL;
    const Stage listing = {stage.options, stage.name, stage.from, stage.from, 0};
    if (!do_one((void *)&cures, list_cures, baseline, listing, error) ||
        !do_each(cures, try_cure, baseline, stage, error))
        return NULL;
    return g_steal_pointer(&cures);
}

static bool try_single_cures(Explanation *explanation, const ExplainOptions *options,
                             GError **error)
{
    Baseline *baseline = explanation->baseline;
    baseline->scenario = explanation->scenario;
    baseline->summary = explanation->diagnosis->summary;
    baseline->centre = (EndRef){explanation->diagnosis->connection, explanation->diagnosis->sender};
    baseline->bench = &explanation->bench;
    g_autoptr(GPtrArray) cures =
        tried_cures(baseline, (Stage){options, "trying cures", 0.25, 0.85, 0}, error);
    while (cures && cures->len > 0) {
        Cure *cure = g_ptr_array_steal_index(cures, 0);
        if (cure->is_needless)
            cure_free(cure);
        else
            g_ptr_array_add(cure->obstacle ? explanation->unavailable : explanation->fixes, cure);
    }
    cures_rank(explanation->fixes);
    return cures != NULL;
}

/* The cure to build on: the first, if it leaves a stall or frees a window that a buffer may then
 * limit. If none helps, one that at least turned the stall into another. */
static const Cure *first_of_a_pair(const Explanation *explanation)
{
    const Figures *before = explanation_before(explanation);
    const Cure *first = explanation_first_cure(explanation);
    if (first) {
        StallCause left = first->effect.figures.main_cause;
        bool wants_more = (left != CAUSE_NONE && left != CAUSE_LOSS && left != CAUSE_RUN_QUEUE &&
                           first->effect.figures.stalled_work >= 0.1) ||
                          g_str_equal(first->parts[0].kind, "window-scaling");
        return wants_more ? first : NULL;
    }
    for (guint i = 0; before->main_cause != CAUSE_NONE && i < explanation->fixes->len; i++) {
        const Cure *cure = explanation->fixes->pdata[i];
        StallCause left = cure->effect.figures.main_cause;
        if (left != CAUSE_NONE && left != before->main_cause)
            return cure;
    }
    return NULL;
}

static bool try_pairs(Explanation *explanation, const ExplainOptions *options, GError **error)
{
    const Cure *first = first_of_a_pair(explanation);
    const Baseline *original = explanation->baseline;
    g_autoptr(Baseline) baseline =
        first ? baseline_new(original->source, &original->changes, first->set, NULL) : NULL;
    g_autoptr(Scenario) scenario = baseline ? baseline_build(baseline, NULL, NULL) : NULL;
    if (!scenario)
        return true;
    /* As far as its trial went, which was enough to show what is left. */
    if (first->effect.figures.ran_out && first->effect.figures.until < scenario->duration) {
        scenario->duration = first->effect.figures.until;
        scenario->warmup = scenario->duration / 2;
    }
    Stage stage = {options, "trying pairs of cures", 0.85, 0.85, scenario->duration};
    g_autoptr(Summary) summary =
        run_within_limit(scenario, &(RunOptions){NULL, 0, run_may_go_on, &stage}, 0, error);
    if (!summary)
        return false;
    baseline->scenario = scenario;
    baseline->summary = summary;
    baseline->centre = central_end(scenario, summary, &explanation->diagnosis->goal);
    baseline->bench = &explanation->bench;
    stage.to = 1;
    g_autoptr(GPtrArray) cures = tried_cures(baseline, stage, error);
    double to_beat = WORTH_A_PAIR * MAX(1, first->effect.benefit);
    while (cures && cures->len > 0) {
        g_autoptr(Cure) cure = g_ptr_array_steal_index(cures, 0);
        if (cure->obstacle || cure->is_needless || cure->effect.judgement != JUDGED_HELPFUL ||
            cure->effect.benefit <= to_beat || g_str_equal(cure->name, first->name))
            continue;
        cure_put_after(cure, first);
        g_ptr_array_add(explanation->fixes, g_steal_pointer(&cure));
    }
    cures_rank(explanation->fixes);
    return cures != NULL;
}

/* The best of the cures that take away most of the stalls stands for the experiment. */
static void find_limit(Explanation *explanation)
{
    const Figures *before = explanation_before(explanation);
    Experiment *stalls = &explanation->experiments[SUSPECT_STALLS];
    /* Those of loss have an experiment of their own. */
    bool needs_one =
        before->main_cause != CAUSE_NONE &&
        !(before->main_cause == CAUSE_LOSS && explanation->experiments[SUSPECT_LOSS].was_made);
    for (guint i = 0; needs_one && i < explanation->fixes->len; i++) {
        const Effect *effect = &((const Cure *)explanation->fixes->pdata[i])->effect;
        bool ends_them = effect->figures.main_cause == CAUSE_NONE ||
                         effect->figures.stalled_work <= before->stalled_work / 2;
        if (ends_them && effect->judgement != JUDGED_HARMFUL &&
            (!stalls->was_made || effect->benefit > stalls->effect.benefit))
            *stalls = (Experiment){SUSPECT_STALLS, true, *effect};
    }
    const Cure *first = explanation_first_cure(explanation);
    explanation->limit = limit_find(explanation->diagnosis, before, explanation->experiments,
                                    first ? first->effect.benefit : 1);
}

static bool find_worker(Explanation *explanation, const ExplainOptions *options, GError **error)
{
    if (explanation->limit.suspect != SUSPECT_WORK || explanation->diagnosis->connection == NOWHERE)
        return true;
    g_autoptr(GPtrArray) workers = workers_list(explanation->baseline);
    if (workers->len > 1 && !do_each(workers, worker_try, explanation->baseline,
                                     (Stage){options, "trying each program", 1, 1, 0}, error))
        return false;
    explanation->worker =
        workers_choose(workers, explanation->diagnosis, explanation->limit.by_latency,
                       &explanation->experiments[SUSPECT_WORK].effect);
    return true;
}

Explanation *explain(const ScenarioFile *source, const ScenarioChanges *changes,
                     const ExplainOptions *options, GError **error)
{
    static const ScenarioChanges none = {0};
    changes = changes ? changes : &none;
    g_autoptr(Explanation) explanation = g_new0(Explanation, 1);
    explanation->fixes = g_ptr_array_new_with_free_func((GDestroyNotify)cure_free);
    explanation->unavailable = g_ptr_array_new_with_free_func((GDestroyNotify)cure_free);
    explanation->scenario = scenario_build(source, changes, error);
    if (!explanation->scenario ||
        !goal_check(explanation->scenario, options->mark, options->metric, error) ||
        !observe(explanation, options, error))
        return NULL;
    explanation->baseline = baseline_new(source, changes, NULL, error);
    if (!explanation->baseline || !try_suspects(explanation, options, error) ||
        !try_single_cures(explanation, options, error) || !try_pairs(explanation, options, error))
        return NULL;
    find_limit(explanation);
    return find_worker(explanation, options, error) ? g_steal_pointer(&explanation) : NULL;
}

Scenario *explanation_cured_scenario(const Explanation *explanation)
{
    const Cure *first = explanation_first_cure(explanation);
    return first ? baseline_build(explanation->baseline, first->set, NULL) : NULL;
}

cJSON *explanation_cured_document(const Explanation *explanation, const char *name, GError **error)
{
    const GPtrArray *fixes = explanation->fixes;
    g_autofree const char **names = g_new0(const char *, fixes->len + 1);
    for (guint i = 0; i < fixes->len; i++)
        names[i] = ((const Cure *)fixes->pdata[i])->name;
    int index = name ? nearest_find("cure", name, names, error) : 0;
    if (index < 0 || (!name && !explanation_first_cure(explanation) &&
                      !input_fail(error, "no cure helps, so there is no cured scenario to write")))
        return NULL;
    return baseline_document(explanation->baseline, ((const Cure *)fixes->pdata[index])->set,
                             error);
}

void explanation_free(Explanation *explanation)
{
    if (!explanation)
        return;
    g_ptr_array_unref(explanation->fixes);
    g_ptr_array_unref(explanation->unavailable);
    baseline_free(explanation->baseline);
    bench_clear(&explanation->bench);
    diagnosis_free(explanation->diagnosis);
    scenario_free(explanation->scenario);
    g_free(explanation);
}
