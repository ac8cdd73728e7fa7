#include "explain/worker.h"

#include "explain/cure/cure_edit.h"

enum {
    MOST_WORKERS = 8
};

#define LEAST_PART 0.25 /* of what halving everyone's work gains */

/* A pacer's sleeps are pauses. */
static bool has_work(const Baseline *baseline, int process)
{
    const Goal *goal = baseline->bench->goal;
    const Program *program = &baseline->scenario->processes[process].program;
    return goal->has_process[process] &&
           (program_has_step(program, STEP_COMPUTE, NOWHERE) ||
            (!goal->paces[process] && program_has_step(program, STEP_SLEEP, NOWHERE)));
}

static const char *name_as_written(const Baseline *baseline, int process)
{
    return written_name(baseline, "processes", baseline->scenario->processes[process].name);
}

GPtrArray *workers_list(const Baseline *baseline)
{
    GPtrArray *workers = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    for (int i = 0; i < baseline->scenario->process_count && workers->len <= MOST_WORKERS; i++) {
        if (has_work(baseline, i) && g_hash_table_add(listed, (void *)name_as_written(baseline, i)))
            g_ptr_array_add(workers, g_memdup2(&(Worker){.process = i}, sizeof(Worker)));
    }
    if (workers->len > MOST_WORKERS)
        g_ptr_array_set_size(workers, 0);
    return workers;
}

void worker_try(void *item, void *context, const int *stopped)
{
    Worker *worker = item;
    const Baseline *baseline = context;
    const char *name = name_as_written(baseline, worker->process);
    g_autofree bool *is_it = g_new(bool, baseline->scenario->process_count);
    for (int i = 0; i < baseline->scenario->process_count; i++)
        is_it[i] = has_work(baseline, i) && name_as_written(baseline, i) == name;
    Goal alone = *baseline->bench->goal;
    alone.has_process = is_it;
    g_autoptr(Variation) variation =
        variation_without(baseline->scenario, baseline->summary, &alone, SUSPECT_WORK);
    if (variation)
        trial_compare(baseline->bench, &variation->scenario, stopped, &worker->effect, NULL);
}

double work_share(const Diagnosis *diagnosis, bool by_latency, const Effect *effect)
{
    return suspect_share(SUSPECT_WORK, limit_gain(diagnosis, by_latency, effect)->value);
}

Worker workers_choose(const GPtrArray *workers, const Diagnosis *diagnosis, bool by_latency,
                      const Effect *of_all)
{
    if (workers->len == 1)
        return (Worker){((const Worker *)workers->pdata[0])->process, *of_all};
    Worker best = {NOWHERE, *of_all};
    double most = LEAST_PART * work_share(diagnosis, by_latency, of_all);
    for (guint i = 0; i < workers->len; i++) {
        const Worker *worker = workers->pdata[i];
        double share = work_share(diagnosis, by_latency, &worker->effect);
        if (share > most) {
            most = share;
            best = *worker;
        }
    }
    return best;
}
