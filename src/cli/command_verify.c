#include "base/text/human_text.h"
#include "cli/console.h"
#include "cli/reported_options.h"
#include "cli/watched_run.h"
#include "verify/selection.h"
#include "verify/verify.h"

static bool judge(const Arguments *arguments, const GPtrArray *figures, const double *simulated,
                  GError **error)
{
    guint misses = verdict_count(figures, simulated, VERDICT_MISS);
    if (arguments_given(arguments, "strict"))
        misses += verdict_count(figures, simulated, VERDICT_KNOWN_MISS);
    g_autofree char *count = human_count(misses, "figure");
    return misses == 0 ||
           cli_failure(error, "%s %s out of range", count, misses == 1 ? "is" : "are");
}

static void print_json(const GPtrArray *figures, const double *simulated)
{
    console_print_json(verify_json(figures, simulated));
    for (guint i = 0; i < figures->len; i++) {
        const Reported *figure = figures->pdata[i];
        if (verdict_of(figure, simulated[i]) == VERDICT_STALE_NOTE)
            console_message("%s is in range now: remove its \"known_miss\"", figure->id);
    }
}

static bool verify(const Arguments *arguments, GError **error)
{
    Progress progress = progress_start();
    MeasureOptions options = {.keep_going = show_runs_done, .context = &progress};
    if (!reported_measure_options(arguments, &options, error))
        return false;
    g_autoptr(GPtrArray) sources = selection_open_scenarios(arguments_operands(arguments), error);
    g_autoptr(GPtrArray) figures =
        sources ? selection_gather(sources, arguments_list(arguments, "set"), error) : NULL;
    if (!figures ||
        (*arguments_operands(arguments) && !selection_covers(sources, figures, error)) ||
        !selection_keep_matching(figures, arguments_list(arguments, "only"), "reported figure",
                                 error) ||
        !selection_keep_variant(figures, arguments_text(arguments, "variant"), error))
        return false;

    console_catch_interrupts();
    g_autofree double *simulated = measure_figures(figures, &options, error);
    progress_clear(&progress);
    if (!simulated)
        return false;
    if (arguments_given(arguments, "json"))
        print_json(figures, simulated);
    else
        console_print(verify_text(figures, simulated, console_width()));
    return judge(arguments, figures, simulated, error);
}

static const Option verify_options[] = {
    {.name = "json", .help = "Print a list of objects in place of the table"},
    {.name = "strict", .help = "Fail on a known miss too"},
    {.name = "variant", .value = "NAME", .help = "Take only the figures of this variant"},
    {.name = "set",
     .value = "PATH=VALUE",
     .help = "Change every run, to see which figures rest on a parameter or a path",
     .repeats = true},
    {0},
};

static const Example examples[] = {
    {"Compare some of the figures with their posts",
     "stallsim verify --only 'moskal-*-ipv4-two' --only lahaise-loopback-small"},
    {0},
};

const Command verify_command = {
    .name = "verify",
    .operands = "[SCENARIO]...",
    .min_operands = 0,
    .max_operands = ANY_NUMBER,
    .completion = COMPLETE_SCENARIO,
    .summary = "Compare simulated figures with reported ones",
    .description = "Runs what each SCENARIO lists under \"reported\", or without any, what the "
                   "built-in scenarios do. A figure is predicted if nothing was fitted to it, and "
                   "calibrated if a machine's or a card's cost was.\n\n"
                   "The exit status is 1 if a figure is out of range, unless the scenario gives it "
                   "as a known miss.",
    .options = {verify_options, reported_options, limit_options},
    .examples = examples,
    .run = verify,
};
