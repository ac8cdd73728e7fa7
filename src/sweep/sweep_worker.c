/* One run of a sweep, as a row. */
#include <math.h>
#include <string.h>

#include "base/text/human_text.h"
#include "base/text/input_limits.h"
#include "run/run.h"
#include "summary/summary_walk.h"
#include "sweep/sweep.h"

struct SweepWorker {
    const Sweep *sweep;
    const atomic_bool *stop;
    int64_t point_number; /* that the next three belong to; its seeds share them */
    GridPoint point;
    Scenario *scenario;
    char *refusal; /* why there is no scenario */
    SummaryValue *values;
    char *stray_path; /* one that has no column */
};

SweepWorker *sweep_worker_new(const Sweep *sweep, const atomic_bool *stop)
{
    SweepWorker *worker = g_new(SweepWorker, 1);
    *worker = (SweepWorker){.sweep = sweep,
                            .stop = stop,
                            .point_number = -1,
                            .values = g_new(SummaryValue, sweep->summary_count)};
    return worker;
}

static void forget_point(SweepWorker *worker)
{
    g_clear_pointer(&worker->scenario, scenario_free);
    g_clear_pointer(&worker->refusal, g_free);
}

void sweep_worker_free(SweepWorker *worker)
{
    forget_point(worker);
    g_free(worker->values);
    g_free(worker);
}

/* A row must not depend on where the scenario's file lies. */
static const char *without_file(const char *message, const char *file)
{
    if (!g_str_has_prefix(message, file) || message[strlen(file)] != ':')
        return message;
    message += strlen(file);
    message += strspn(message, ":0123456789");
    return message + (*message == ' ');
}

static void move_to_point(SweepWorker *worker, int64_t number)
{
    if (number == worker->point_number)
        return;
    const SweepInputs *inputs = &worker->sweep->inputs;
    forget_point(worker);
    worker->point_number = number;
    worker->point = grid_point(inputs->grid, number);
    g_autoptr(GError) error = NULL;
    worker->scenario =
        grid_build(inputs->grid, &worker->point, inputs->source, inputs->changes, &error);
    if (error)
        worker->refusal =
            human_line(without_file(error->message, scenario_file_name(inputs->source)));
}

static bool is_within_limit(const SweepWorker *worker, uint64_t events)
{
    int64_t limit = worker->sweep->inputs.max_events;
    return limit == 0 || events <= (uint64_t)limit;
}

static bool keep_going(void *context, G_GNUC_UNUSED SimTime now, uint64_t events)
{
    const SweepWorker *worker = context;
    return !atomic_load(worker->stop) && is_within_limit(worker, events);
}

static void keep_value(void *context, const char *path, G_GNUC_UNUSED const char *key,
                       SummaryValue value)
{
    SweepWorker *worker = context;
    int place = GPOINTER_TO_INT(g_hash_table_lookup(worker->sweep->summary_places, path));
    if (place > 0)
        worker->values[place - 1] = value;
    else if (!worker->stray_path)
        worker->stray_path = g_strdup(path);
}

/* Fills in the worker's values. Returns why it could not, or NULL. */
static char *simulate(SweepWorker *worker, uint64_t seed)
{
    if (seed >= (uint64_t)LIMIT_INTEGER)
        return g_strdup("the seed is beyond 2^53 - 1");
    Scenario seeded = *worker->scenario;
    seeded.seed = seed;
    g_autoptr(GError) error = NULL;
    g_autoptr(Summary) summary =
        study_run(&seeded, &(RunOptions){.keep_going = keep_going, .context = worker}, &error);
    if (error && !g_error_matches(error, RUN_ERROR, RUN_ERROR_STOPPED))
        return human_line(error->message);
    if (!summary || !is_within_limit(worker, summary->events)) {
        g_autofree char *limit = human_count(worker->sweep->inputs.max_events, "event");
        return g_strdup_printf("the run needs more than %s; shorten it, or raise --max-events",
                               limit);
    }
    summary_walk(&seeded, summary, &(SummaryVisitor){.value = keep_value, .context = worker});
    g_autofree char *stray = g_steal_pointer(&worker->stray_path);
    return stray ? g_strdup_printf("the sweep has no column for %s", stray) : NULL;
}

/* Sizes and shares become plain numbers. Times and rates keep their unit, as --set needs it. */
static void put_varied(RowWriter *row, const char *column, const Axis *axis, int64_t index)
{
    g_autoptr(cJSON) value = sweep_values_at(axis->values, index);
    Quantity number;
    if (axis->kind != AXIS_VARIANT && cJSON_IsString(value) &&
        sweep_number_parse(value->valuestring, &number, NULL) && number.unit <= UNIT_SIZE)
        row_put_number(row, column, number.value);
    else
        row_put(row, column, value);
}

bool sweep_worker_run(SweepWorker *worker, int64_t run, GString *line)
{
    const Sweep *sweep = worker->sweep;
    const Grid *grid = sweep->inputs.grid;
    move_to_point(worker, run / grid->seeds);
    for (int i = 0; i < sweep->summary_count; i++)
        worker->values[i].type = VALUE_NULL;
    uint64_t seed = worker->scenario ? worker->scenario->seed + run % grid->seeds : 0;
    g_autofree char *failure =
        worker->scenario ? simulate(worker, seed) : g_strdup(worker->refusal);

    RowWriter row = {.text = line, .format = sweep->inputs.format};
    char **column = sweep->columns;
    for (int i = 0; i < grid->axis_count; i++)
        put_varied(&row, *column++, &grid->axes[i], worker->point.at[i]);
    if (grid->axis_count == sweep->varied_count)
        row_put_number(&row, *column++, worker->scenario ? (double)seed : NAN);
    for (int i = 0; i < sweep->summary_count; i++) {
        SummaryValue value = worker->values[i];
        if (value.type == VALUE_TEXT)
            row_put_text(&row, *column++, value.text);
        else
            row_put_number(&row, *column++, summary_value_number(value));
    }
    row_put_text(&row, *column++, failure);
    row_put_number(&row, *column++, (double)run);
    row_put_number(&row, *column++, (double)sweep->runs);
    row_put_text(&row, *column, sweep->id);
    row_end(&row);
    return !failure;
}
