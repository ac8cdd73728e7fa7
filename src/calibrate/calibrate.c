#include "calibrate/calibrate.h"

#include <math.h>

#include "base/text/human_text.h"
#include "base/text/nearest.h"
#include "calibrate/fit.h"
#include "verify/verify.h"

/* A cost has no more digits than this, so that rounding in exp() cannot show in a file. */
#define LEAST_OF_FIVE_DIGITS 10000.0
#define LEAST_RELATIVE_SCALE 1e-3 /* for a range that is one point */
#define WORST_RESIDUAL 1e6        /* and that of an undefined figure */

typedef struct Fitting {
    Calibration *calibration;
    const GPtrArray *targets;
    const MeasureOptions *options;
    GHashTable *tried; /* the costs as GBytes, to the simulated values */
    GError **error;
} Fitting;

static const Field *find_field(const FieldTable *table, const char *path)
{
    g_auto(GStrv) parts = g_strsplit(path, ".", 2);
    return parts[0] && parts[1] ? field_find(table, parts[0], parts[1]) : NULL;
}

static bool fail_unknown_cost(const ModelDraft *draft, const char *path, GError **error)
{
    g_autofree char *quoted = input_quote(path);
    if (find_field(&kernel_fields, path))
        return input_fail(
            error, "%s is a kernel's constant; only a machine's or a card's costs may be fitted",
            quoted);
    g_auto(GStrv) known = g_new0(char *, draft->table->count + 1);
    for (size_t i = 0; i < draft->table->count; i++)
        known[i] =
            g_strconcat(draft->table->fields[i].group, ".", draft->table->fields[i].name, NULL);
    g_autofree char *hint = nearest_hint(path, (const char *const *)known);
    return input_fail(error, "a %s has no cost %s; %s", builtin_kind_name(draft->model->kind),
                      quoted, hint);
}

static bool add_cost(Calibration *calibration, const char *path, GError **error)
{
    const Field *field = find_field(calibration->draft->table, path);
    if (!field)
        return fail_unknown_cost(calibration->draft, path, error);
    if (field->type == FIELD_FLAG || field->type == FIELD_RULE)
        return input_fail(error, "%s is not a number, so it cannot be fitted", path);
    for (guint i = 0; i < calibration->costs->len; i++) {
        if (g_array_index(calibration->costs, FittedCost, i).field == field)
            return input_fail(error, "%s is given twice", path);
    }
    int64_t start = model_draft_start(calibration->draft, field);
    if (start == 0)
        return input_fail(
            error, "%s starts at 0, which no factor changes; give the starting model a rough value",
            path);
    FittedCost cost = {field, calibration->factor_count, start, start};
    g_array_append_val(calibration->costs, cost);
    return true;
}

Calibration *calibration_new(ModelDraft *draft, const char *const *groups, GError **error)
{
    g_autoptr(Calibration) calibration = g_new0(Calibration, 1);
    calibration->draft = draft;
    calibration->costs = g_array_new(FALSE, FALSE, sizeof(FittedCost));
    for (; *groups; groups++, calibration->factor_count++) {
        g_auto(GStrv) paths = g_strsplit(*groups, ",", -1);
        if (!*paths && !fail_unknown_cost(draft, "", error))
            return NULL;
        for (char **path = paths; *path; path++) {
            if (!add_cost(calibration, g_strstrip(*path), error))
                return NULL;
        }
    }
    return g_steal_pointer(&calibration);
}

void calibration_free(Calibration *calibration)
{
    model_draft_free(calibration->draft);
    g_array_unref(calibration->costs);
    g_free(calibration->before);
    g_free(calibration->after);
    g_free(calibration);
}

bool calibration_affects(const Calibration *calibration, const Reported *figure)
{
    const Model *model = calibration->draft->model;
    ScenarioChanges changes = reported_changes(figure, 0);
    g_autoptr(Scenario) scenario = scenario_build(figure->source, &changes, NULL);
    for (int i = 0; scenario && i < scenario->host_count; i++) {
        const HostSpec *host = &scenario->hosts[i];
        const char *name = model->kind == BUILTIN_MACHINE ? host->machine_name : host->card_name;
        if (g_strcmp0(name, model->name) == 0)
            return true;
    }
    return false;
}

static int64_t scaled(const FittedCost *cost, double factor)
{
    if (factor == 1)
        return cost->before;
    double value = (double)cost->before * factor;
    double step = 1;
    while (value / step >= LEAST_OF_FIVE_DIGITS)
        step *= 10;
    /* Never 0, which often switches a thing off, and from which no later fit could start. */
    return CLAMP(llround(round(value / step) * step), MAX(cost->field->min, 1), cost->field->max);
}

/* Puts the scaled costs in the draft. `fitting` owns the simulated values. */
static const double *simulate(Fitting *fitting, const double *factors)
{
    Calibration *calibration = fitting->calibration;
    int64_t *values = g_new(int64_t, calibration->costs->len);
    for (guint i = 0; i < calibration->costs->len; i++) {
        FittedCost *cost = &g_array_index(calibration->costs, FittedCost, i);
        values[i] = cost->after = scaled(cost, factors[cost->factor]);
        model_draft_set(calibration->draft, cost->field, cost->after);
    }
    g_autoptr(GBytes) key = g_bytes_new_take(values, calibration->costs->len * sizeof *values);
    double *simulated = g_hash_table_lookup(fitting->tried, key);
    if (simulated)
        return simulated;
    simulated = measure_figures(fitting->targets, fitting->options, fitting->error);
    if (simulated)
        g_hash_table_insert(fitting->tried, g_steal_pointer(&key), simulated);
    return simulated;
}

/* The distance from the target, in units of half the figure's range. */
static double residual(const Reported *target, double simulated)
{
    double scale =
        MAX(target->high / 2 - target->low / 2, fabs(target->value) * LEAST_RELATIVE_SCALE);
    double distance = (simulated - target->value) / (scale > 0 ? scale : 1);
    return isnan(distance) ? WORST_RESIDUAL : CLAMP(distance, -WORST_RESIDUAL, WORST_RESIDUAL);
}

static double *copy_values(const Fitting *fitting, const double *simulated)
{
    return g_memdup2(simulated, fitting->targets->len * sizeof *simulated);
}

static bool evaluate(void *context, const double *factors, double *residuals)
{
    Fitting *fitting = context;
    const double *simulated = simulate(fitting, factors);
    if (!simulated)
        return false;
    if (fitting->calibration->trials++ == 0)
        fitting->calibration->before = copy_values(fitting, simulated);
    for (guint i = 0; i < fitting->targets->len; i++)
        residuals[i] = residual(fitting->targets->pdata[i], simulated[i]);
    return true;
}

static char *note_for(const Calibration *calibration, const FittedCost *cost,
                      const GPtrArray *targets)
{
    GString *note = g_string_new(NULL);
    for (guint i = 0; i < targets->len; i++) {
        const Reported *target = targets->pdata[i];
        g_autofree char *value = verify_value_text(target->value);
        g_string_append_printf(note, "%s%s = %s", i > 0 ? ", " : "", target->id, value);
    }
    const char *lead_in = "; scaled together with ";
    for (guint i = 0; i < calibration->costs->len; i++) {
        const FittedCost *other = &g_array_index(calibration->costs, FittedCost, i);
        if (other != cost && other->factor == cost->factor) {
            g_string_append_printf(note, "%s%s", lead_in, other->field->name);
            lead_in = ", ";
        }
    }
    return g_string_free(note, FALSE);
}

bool calibration_run(Calibration *calibration, const GPtrArray *targets, int max_trials,
                     const MeasureOptions *options, GError **error)
{
    g_autoptr(GHashTable) tried =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, g_free);
    Fitting fitting = {calibration, targets, options, tried, error};
    FitProblem problem = {calibration->factor_count, targets->len, max_trials, evaluate, &fitting};
    g_autofree double *factors = g_new(double, calibration->factor_count);
    const double *simulated = fit_factors(&problem, factors) ? simulate(&fitting, factors) : NULL;
    if (!simulated)
        return false;
    calibration->after = copy_values(&fitting, simulated);
    for (guint i = 0; i < calibration->costs->len; i++) {
        const FittedCost *cost = &g_array_index(calibration->costs, FittedCost, i);
        g_autofree char *note = note_for(calibration, cost, targets);
        model_draft_record(calibration->draft, cost->field, cost->after, note);
    }
    return true;
}

static void append_costs(GString *text, const Calibration *calibration)
{
    g_autoptr(TextTable) table = text_table_new("lrrr");
    text_table_add(table, "Cost\tBefore\tAfter\tFactor");
    for (guint i = 0; i < calibration->costs->len; i++) {
        const FittedCost *cost = &g_array_index(calibration->costs, FittedCost, i);
        g_autofree char *before = model_value_format(cost->field, cost->before);
        g_autofree char *after = model_value_format(cost->field, cost->after);
        g_autofree char *factor = human_number((double)cost->after / (double)cost->before);
        text_table_add(table, "%s.%s\t%s\t%s\t%s", cost->field->group, cost->field->name, before,
                       after, factor);
    }
    text_table_append(text, table, 0, 0);
}

static void append_targets(GString *text, const Calibration *calibration, const GPtrArray *targets)
{
    g_autoptr(TextTable) table = text_table_new("lrrrrll");
    text_table_add(table, "Figure\tTarget\tBefore\tAfter\tResidual\tRange\tResult");
    for (guint i = 0; i < targets->len; i++) {
        const Reported *target = targets->pdata[i];
        g_autofree char *value = verify_value_text(target->value);
        g_autofree char *before = verify_value_text(calibration->before[i]);
        g_autofree char *after = verify_value_text(calibration->after[i]);
        g_autofree char *error = verify_error_text(target, calibration->after[i]);
        g_autofree char *range = verify_range_text(target);
        text_table_add(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s", target->id, value, before, after, error,
                       range, verdict_label(verdict_of(target, calibration->after[i])));
    }
    text_table_append(text, table, 0, 0);
}

char *calibration_text(const Calibration *calibration, const GPtrArray *targets)
{
    GString *text = g_string_new(NULL);
    append_costs(text, calibration);
    g_string_append_c(text, '\n');
    append_targets(text, calibration, targets);
    g_autofree char *factors = human_count(calibration->factor_count, "factor");
    g_autofree char *figures = human_count(targets->len, "figure");
    g_autofree char *trials = human_count(calibration->trials, "trial");
    g_string_append_printf(text, "\nFitted %s to %s in %s.\n", factors, figures, trials);
    return g_string_free(text, FALSE);
}
