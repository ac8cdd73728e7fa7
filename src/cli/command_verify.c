#include "base/text/human_text.h"
#include "calibrate/verify.h"
#include "cli/console.h"
#include "cli/reported_options.h"
#include "cli/watched_run.h"

static bool keep_going(void *progress, guint done, guint total)
{
    if (progress_is_due(progress)) {
        g_autofree char *detail = g_strdup_printf("%u of %u runs", done, total);
        progress_draw(progress, (double)done / total, detail);
    }
    return !console_interrupted();
}

/* A named scenario with nothing to verify must not look as if it had passed. */
static bool check_each_has_figures(const GPtrArray *sources, const GPtrArray *figures,
                                   GError **error)
{
    for (guint i = 0; i < sources->len; i++) {
        bool found = false;
        for (guint j = 0; j < figures->len && !found; j++)
            found = ((const Reported *)figures->pdata[j])->source == sources->pdata[i];
        if (!found)
            return input_fail(error, "%s has no \"reported\" figures to verify",
                              scenario_file_name(sources->pdata[i]));
    }
    return true;
}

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

static bool select_variant(const Arguments *arguments, GPtrArray *figures, GError **error)
{
    const char *variant = *arguments_list(arguments, "variant");
    if (!variant)
        return true;
    for (guint i = figures->len; i-- > 0;) {
        if (g_strcmp0(((const Reported *)figures->pdata[i])->variant, variant) != 0)
            g_ptr_array_remove_index(figures, i);
    }
    g_autofree char *quoted = input_quote(variant);
    return figures->len > 0 ||
           cli_usage_error(error, "--variant %s has no reported figure", quoted);
}

static bool verify(const Arguments *arguments, GError **error)
{
    Progress progress = progress_start();
    MeasureOptions options = {.keep_going = keep_going, .context = &progress};
    if (!reported_measure_options(arguments, &options, error))
        return false;
    g_autoptr(GPtrArray) sources = reported_open_sources(arguments, error);
    g_autoptr(GPtrArray) figures =
        sources ? reported_gather(sources, arguments_list(arguments, "set"), error) : NULL;
    if (!figures ||
        (*arguments_operands(arguments) && !check_each_has_figures(sources, figures, error)) ||
        !reported_select(arguments, figures, "reported figure", error) ||
        !select_variant(arguments, figures, error))
        return false;

    console_catch_interrupts();
    g_autofree double *simulated = measure_figures(figures, &options, error);
    progress_clear(&progress);
    if (!simulated)
        return false;
    if (arguments_given(arguments, "json")) {
        print_json(figures, simulated);
    } else {
        g_autofree char *text = verify_text(figures, simulated, console_width());
        fputs(text, stdout);
    }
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
