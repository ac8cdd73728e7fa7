#include "run/measure.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "base/text/json_text.h"
#include "run/figures.h"
#include "run/parallel.h"
#include "scenario/document/node.h"

typedef struct Batch {
    const MeasureOptions *options;
    GPtrArray *jobs;        /* the distinct runs */
    GHashTable *by_inputs;  /* to the Job */
    GPtrArray *job_of_runs; /* for each run of each figure in turn */
} Batch;

typedef struct Job {
    const Reported *first_user;
    Scenario *scenario;
    Summary *summary;
    GError *error;
} Job;

static void job_free(void *data)
{
    Job *job = data;
    summary_free(job->summary);
    scenario_free(job->scenario);
    g_clear_error(&job->error);
    g_free(job);
}

/* Equal for two runs that differ only in how their changes are spelled. */
static char *describe_inputs(const ScenarioFile *source, const ScenarioChanges *changes,
                             GError **error)
{
    g_autoptr(cJSON) document = scenario_file_document(source, changes, error);
    if (!document)
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%p", (const void *)source);
    json_append(text, document, JSON_ONE_LINE);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);
}

static bool plan_run(Batch *batch, const Reported *figure, guint run, GError **error)
{
    ScenarioChanges changes = reported_changes(figure, run);
    g_autofree char *inputs = describe_inputs(figure->source, &changes, error);
    if (!inputs)
        return false;
    Job *job = g_hash_table_lookup(batch->by_inputs, inputs);
    if (!job) {
        job = g_new(Job, 1);
        *job = (Job){.first_user = figure,
                     .scenario = scenario_build(figure->source, &changes, error)};
        g_ptr_array_add(batch->jobs, job);
        g_hash_table_insert(batch->by_inputs, g_steal_pointer(&inputs), job);
    }
    g_ptr_array_add(batch->job_of_runs, job);
    return job->scenario != NULL;
}

static bool plan(Batch *batch, const GPtrArray *figures, GError **error)
{
    for (guint i = 0; i < figures->len; i++) {
        const Reported *figure = figures->pdata[i];
        for (guint run = 0; run < figure->runs->len; run++) {
            if (!plan_run(batch, figure, run, error))
                return false;
        }
    }
    return true;
}

static void run_job(void *item, void *context, const int *stopped)
{
    Job *job = item;
    const Batch *batch = context;
    job->summary = parallel_run(job->scenario, batch->options->max_events, stopped, &job->error);
}

/* The first failure in the figures' order, so that the message does not depend on the threads. */
static bool check_jobs(Batch *batch, GError **error)
{
    for (guint i = 0; i < batch->jobs->len; i++) {
        Job *job = batch->jobs->pdata[i];
        if (job->summary)
            continue;
        g_propagate_error(error, g_steal_pointer(&job->error));
        g_prefix_error(error, "%s: %s: ", scenario_file_name(job->first_user->source),
                       job->first_user->id);
        return false;
    }
    return true;
}

static double median_of_runs(const Reported *figure, Job *const *jobs)
{
    g_autofree double *values = g_new(double, figure->runs->len);
    for (guint run = 0; run < figure->runs->len; run++) {
        values[run] = figures_metric(jobs[run]->scenario, jobs[run]->summary, figure->metric);
        if (isnan(values[run]))
            return NAN;
    }
    return gsl_stats_median(values, 1, figure->runs->len);
}

double *measure_figures(const GPtrArray *figures, const MeasureOptions *options, GError **error)
{
    g_autoptr(GPtrArray) jobs = g_ptr_array_new_with_free_func(job_free);
    g_autoptr(GHashTable) by_inputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) job_of_runs = g_ptr_array_new();
    Batch batch = {options, jobs, by_inputs, job_of_runs};
    if (!plan(&batch, figures, error) || !parallel_each(jobs, run_job, &batch, options, error) ||
        !check_jobs(&batch, error))
        return NULL;

    double *values = g_new(double, MAX(figures->len, 1));
    Job *const *next = (Job *const *)job_of_runs->pdata;
    for (guint i = 0; i < figures->len; i++) {
        const Reported *figure = figures->pdata[i];
        values[i] = median_of_runs(figure, next);
        next += figure->runs->len;
    }
    return values;
}
