#include "calibrate/targets.h"

#include <math.h>

#include "scenario/build/metric.h"
#include "verify/selection.h"

#define DEFAULT_TOLERANCE 0.02

static bool parse_number(const char *text, double *value, GError **error)
{
    Quantity quantity = {0};
    if (!units_parse(text, &quantity, error))
        return false;
    *value = quantity.value;
    return quantity.unit == UNIT_NONE || input_fail(error, "expected a number without a unit");
}

static bool read_tolerance(const char *text, double *tolerance, GError **error)
{
    *tolerance = DEFAULT_TOLERANCE;
    if (!text || (parse_number(text, tolerance, NULL) && *tolerance > 0 && *tolerance < 1))
        return true;
    return input_fail(error, "--tolerance takes a share above 0 and below 1, such as 5%%");
}

static bool parse_target(const char *text, const char *variant, Reported *target, GError **error)
{
    g_auto(GStrv) sides = g_strsplit(text, "=", 2);
    if (g_strv_length(sides) != 2)
        return input_fail(error, "expected [VARIANT:]PATH=VALUE");
    const char *colon = strchr(g_strstrip(sides[0]), ':');
    target->variant = colon ? g_strndup(sides[0], colon - sides[0]) : g_strdup(variant);
    target->metric = g_strdup(colon ? colon + 1 : sides[0]);
    target->id = target->variant ? g_strconcat(target->variant, ":", target->metric, NULL)
                                 : g_strdup(target->metric);
    return parse_number(sides[1], &target->value, error);
}

static bool check_target(const Reported *target, const Calibration *calibration, GError **error)
{
    ScenarioChanges changes = reported_changes(target, 0);
    g_autoptr(Scenario) scenario = scenario_build(target->source, &changes, error);
    if (!scenario)
        return false;
    g_auto(GStrv) paths = metric_paths(scenario);
    const Model *model = calibration->draft->model;
    const char *kind = builtin_kind_name(model->kind);
    return metric_check(target->metric, paths, error) &&
           (calibration_affects(calibration, target) ||
            input_fail(error, "no host of that run has the %s %s; add --set 'hosts.*.%s=%s'", kind,
                       model->name, kind, model->name));
}

static GPtrArray *typed_targets(const TargetChoice *choice, const ScenarioFile *source,
                                const Calibration *calibration, GError **error)
{
    double tolerance = 0;
    if (!read_tolerance(choice->tolerance, &tolerance, error))
        return NULL;
    g_autoptr(GPtrArray) targets = reported_list_new();
    for (const char *const *text = choice->targets; *text; text++) {
        Reported *target = reported_new(source);
        g_ptr_array_add(targets, target);
        g_ptr_array_add(target->runs, g_strdupv((char **)choice->settings));
        if (!parse_target(*text, choice->variant, target, error) ||
            !check_target(target, calibration, error)) {
            g_autofree char *quoted = input_quote(*text);
            g_prefix_error(error, "--target %s: ", quoted);
            return NULL;
        }
        target->kind = REPORTED_CALIBRATED;
        target->low = target->value - fabs(target->value) * tolerance;
        target->high = target->value + fabs(target->value) * tolerance;
    }
    return g_steal_pointer(&targets);
}

static GPtrArray *reported_targets(const TargetChoice *choice, const GPtrArray *sources,
                                   const Calibration *calibration, GError **error)
{
    g_autoptr(GPtrArray) targets = selection_gather(sources, choice->settings, error);
    if (!targets)
        return NULL;
    for (guint i = targets->len; i-- > 0;) {
        const Reported *figure = targets->pdata[i];
        if (figure->kind != REPORTED_CALIBRATED || !calibration_affects(calibration, figure))
            g_ptr_array_remove_index(targets, i);
    }
    if (targets->len == 0) {
        input_fail(error, "no \"calibrated\" figure uses %s; give your own with --target",
                   calibration->draft->model->name);
        return NULL;
    }
    if (!selection_keep_matching(targets, choice->patterns,
                                 "\"calibrated\" figure that uses the model", error))
        return NULL;
    return g_steal_pointer(&targets);
}

GPtrArray *calibration_targets(const Calibration *calibration, const GPtrArray *sources,
                               const TargetChoice *choice, GError **error)
{
    if (*choice->targets)
        return typed_targets(choice, sources->pdata[0], calibration, error);
    return reported_targets(choice, sources, calibration, error);
}
