#include "base/text/human_text.h"
#include "calibrate/targets.h"
#include "cli/console.h"
#include "cli/reported_options.h"
#include "cli/scenario_options.h"
#include "cli/watched_run.h"
#include "verify/selection.h"
#include "verify/verify.h"

enum {
    DEFAULT_MAX_TRIALS = 500
};

typedef struct Watch {
    const Calibration *calibration;
    int64_t max_trials;
    Progress progress;
} Watch;

static bool keep_going(void *context, G_GNUC_UNUSED guint done, G_GNUC_UNUSED guint total)
{
    Watch *watch = context;
    if (progress_is_due(&watch->progress)) {
        int trials = watch->calibration->trials;
        g_autofree char *detail =
            g_strdup_printf("trial %d of at most %" G_GINT64_FORMAT, trials + 1, watch->max_trials);
        progress_draw(&watch->progress, trials / (double)watch->max_trials, detail);
    }
    return !console_interrupted();
}

static Calibration *start_calibration(const Arguments *arguments, GError **error)
{
    if (!arguments_given(arguments, "model") || !arguments_given(arguments, "fit")) {
        cli_usage_error(error, "calibrate needs --model and at least one --fit");
        return NULL;
    }
    ModelDraft *draft = model_draft_new(arguments_text(arguments, "model"),
                                        arguments_text(arguments, "from"), error);
    if (!draft)
        return NULL;
    if (arguments_given(arguments, "title"))
        model_draft_set_title(draft, arguments_text(arguments, "title"));
    Calibration *calibration = calibration_new(draft, arguments_list(arguments, "fit"), error);
    if (!calibration)
        g_prefix_error(error, "--fit: ");
    return calibration;
}

/* Under --from the model's own file is no input, so it may be replaced. */
static OutputSet *protected_outputs(const Arguments *arguments, const GPtrArray *sources,
                                    const ModelDraft *draft)
{
    OutputSet *files = output_set_new();
    for (guint i = 0; i < draft->inputs->len; i++)
        output_set_protect(files, draft->inputs->pdata[i]);
    for (guint i = 0; i < sources->len; i++)
        protect_scenario_inputs(files, sources->pdata[i]);
    if (g_strv_contains(arguments_operands(arguments), "-"))
        output_set_protect(files, "-");
    return files;
}

static bool fit(const Arguments *arguments, Calibration *calibration, const GPtrArray *targets,
                GError **error)
{
    Watch watch = {calibration, DEFAULT_MAX_TRIALS, progress_start()};
    MeasureOptions options = {.keep_going = keep_going, .context = &watch};
    if (!reported_measure_options(arguments, &options, error) ||
        !arguments_integer(arguments, "max-trials", 1, G_MAXINT, &watch.max_trials, error))
        return false;
    if (calibration->factor_count > targets->len) {
        g_autofree char *figures = human_count(targets->len, "figure");
        console_message("warning: %s cannot fix %u factors, so other costs would fit as well; "
                        "join costs with commas to scale them as one",
                        figures, calibration->factor_count);
    }
    bool done = calibration_run(calibration, targets, (int)watch.max_trials, &options, error);
    progress_clear(&watch.progress);
    return done;
}

static bool judge(const Calibration *calibration, const GPtrArray *targets, bool written,
                  GError **error)
{
    guint misses = verdict_count(targets, calibration->after, VERDICT_MISS);
    g_autofree char *count = human_count(misses, "figure");
    return misses == 0 || cli_failure(error, "the best fit misses %s%s", count,
                                      written ? "; the model was written all the same" : "");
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

static bool calibrate(const Arguments *arguments, GError **error)
{
    g_autoptr(Calibration) calibration = start_calibration(arguments, error);
    g_autoptr(GPtrArray) sources =
        calibration ? selection_open_scenarios(arguments_operands(arguments), error) : NULL;
    if (!sources || !check_usage(arguments, error))
        return false;
    for (guint i = 0; i < sources->len; i++)
        scenario_file_substitute_model(sources->pdata[i], calibration->draft->model);
    const TargetChoice choice = {
        .targets = arguments_list(arguments, "target"),
        .tolerance = arguments_text(arguments, "tolerance"),
        .variant = arguments_text(arguments, "variant"),
        .patterns = arguments_list(arguments, "only"),
        .settings = arguments_list(arguments, "set"),
    };
    g_autoptr(GPtrArray) targets = calibration_targets(calibration, sources, &choice, error);
    if (!targets)
        return false;

    console_catch_interrupts();
    const char *path = arguments_text(arguments, "out");
    g_autoptr(OutputSet) files = protected_outputs(arguments, sources, calibration->draft);
    OutputFile *file = path ? output_open(files, path, error) : NULL;
    if ((path && !file) || !fit(arguments, calibration, targets, error))
        return false;

    bool takes_stdout = path && output_path_is_stdout(path);
    g_autofree char *report = calibration_text(calibration, targets);
    fputs(report, takes_stdout ? stderr : stdout);
    if (file) {
        g_autofree char *folder = takes_stdout ? g_strdup(".") : g_path_get_dirname(path);
        g_autofree char *text = model_draft_text(calibration->draft, folder);
        output_print(file, text);
    }
    return output_set_commit(files, error) && judge(calibration, targets, file != NULL, error);
}

static const Option calibrate_options[] = {
    {.name = "model",
     .value = "MODEL",
     .help = "The machine or card to fit, by name or path, as the scenarios use it",
     .completion = COMPLETE_BUILTIN},
    {.name = "fit",
     .value = "COSTS",
     .help = "A cost to fit, such as costs.system_call, or several with commas between, which are "
             "scaled by one factor",
     .repeats = true},
    {.name = "from",
     .value = "MODEL",
     .help = "Start from this model's costs, and write a model that extends it",
     .completion = COMPLETE_BUILTIN},
    {.name = "out", .value = "FILE", .help = "Write the fitted model", .completion = COMPLETE_FILE},
    {.name = "title", .value = "TEXT", .help = "Give the written model this title"},
    {.name = "max-trials", .value = "N", .help = "Try at most N sets of costs (default 500)"},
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

static const Example examples[] = {
    {"Model a machine that makes 50,000 exchanges a second with TCP_NODELAY",
     "stallsim calibrate moskal --set 'connections.*.*.nodelay=true' --set duration=200ms "
     "--set 'hosts.*.machine=mine.json' --model mine.json --from generic "
     "--fit costs.send_data,costs.receive_data --target marks.exchange.per_s=50000 "
     "--out mine.json"},
    {0},
};

const Command calibrate_command = {
    .name = "calibrate",
    .operands = "[SCENARIO]...",
    .min_operands = 0,
    .max_operands = ANY_NUMBER,
    .completion = COMPLETE_SCENARIO,
    .summary = "Fit a machine's or a card's costs to measured figures",
    .description = "Scales the costs named by --fit until the runs give the targets, and prints "
                   "both before and after. The targets are those of --target, or else the "
                   "\"calibrated\" figures that use the model in each SCENARIO, or in the built-in "
                   "scenarios. A kernel's constants and \"predicted\" figures are never fitted.\n\n"
                   "The exit status is 1 if the best fit leaves a target out of range.",
    .options = {calibrate_options, reported_options, limit_options},
    .examples = examples,
    .run = calibrate,
};
