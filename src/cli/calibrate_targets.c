#include "cli/calibrate_targets.h"

#include <math.h>

#include "cli/reported_options.h"
#include "scenario/build/metric.h"

#define DEFAULT_TOLERANCE 0.02

const Option target_options[] = {
    {.name = "target",
     .value = "[VARIANT:]PATH=VALUE",
     .help = "Fit to this value of a summary path, in place of the reported figures",
     .repeats = true},
    {.name = "tolerance",
     .value = "SHARE",
     .help = "How far from a --target the fit may end (default 2%)"},
    {.name = "variant",
     .value = "NAME",
     .help = "The variant of each --target that names none",
     .completion = COMPLETE_VARIANT},
    {.name = "set",
     .value = "PATH=VALUE",
     .help = "Change every run, after its variant",
     .repeats = true},
    {0},
};

static bool parse_number(const char *text, double *value, GError **error)
{
    Quantity quantity = {0};
    if (!units_parse(text, &quantity, error))
        return false;
    *value = quantity.value;
    return quantity.unit == UNIT_NONE || input_fail(error, "expected a number without a unit");
}

static bool read_tolerance(const Arguments *arguments, double *tolerance, GError **error)
{
    const char *text = arguments_text(arguments, "tolerance");
    *tolerance = DEFAULT_TOLERANCE;
    if (!text || (parse_number(text, tolerance, NULL) && *tolerance > 0 && *tolerance < 1))
        return true;
    return cli_usage_error(error, "--tolerance takes a share above 0 and below 1, such as 5%%");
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

static GPtrArray *typed_targets(const Arguments *arguments, const ScenarioFile *source,
                                const Calibration *calibration, GError **error)
{
    double tolerance = 0;
    if (!read_tolerance(arguments, &tolerance, error))
        return NULL;
    g_autoptr(GPtrArray) targets = reported_list_new();
    for (const char *const *text = arguments_list(arguments, "target"); *text; text++) {
        Reported *target = reported_new(source);
        g_ptr_array_add(targets, target);
        g_ptr_array_add(target->runs, g_strdupv((char **)arguments_list(arguments, "set")));
        if (!parse_target(*text, arguments_text(arguments, "variant"), target, error) ||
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

static GPtrArray *reported_targets(const Arguments *arguments, const GPtrArray *sources,
                                   const Calibration *calibration, GError **error)
{
    g_autoptr(GPtrArray) targets =
        reported_gather(sources, arguments_list(arguments, "set"), error);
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
    if (!reported_select(arguments, targets, "\"calibrated\" figure that uses the model", error))
        return NULL;
    return g_steal_pointer(&targets);
}

static bool check_usage(const Arguments *arguments, GError **error)
{
    if (!arguments_given(arguments, "target"))
        return !(arguments_given(arguments, "variant") ||
                 arguments_given(arguments, "tolerance")) ||
               cli_usage_error(
                   error, "--variant and --tolerance need --target; a reported figure has its own");
    if (g_strv_length((char **)arguments_operands(arguments)) != 1)
        return cli_usage_error(error, "--target needs exactly one SCENARIO");
    return !arguments_given(arguments, "only") ||
           cli_usage_error(error, "--only chooses among reported figures, which --target replaces");
}

GPtrArray *calibrate_targets(const Arguments *arguments, const GPtrArray *sources,
                             const Calibration *calibration, GError **error)
{
    if (!check_usage(arguments, error))
        return NULL;
    if (arguments_given(arguments, "target"))
        return typed_targets(arguments, sources->pdata[0], calibration, error);
    return reported_targets(arguments, sources, calibration, error);
}
