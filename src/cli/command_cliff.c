#include <math.h>
#include <string.h>

#include "base/text/nearest.h"
#include "cli/console.h"
#include "cli/scenario_options.h"
#include "cli/watched_run.h"
#include "sweep/cliff.h"

static bool read_range(const Arguments *arguments, Grid *grid, GError **error)
{
    const char *text = arguments_text(arguments, "vary");
    if (!text)
        return cli_usage_error(error, "cliff needs --vary PATH=LOW..HIGH");
    if (!grid_add_axis(grid, text, error))
        return false;
    const SweepValues *values = grid->axes[0].values;
    return (strstr(text, "..") && !strchr(text, ',') && sweep_values_are_numbers(values) &&
            sweep_values_count(values) > 1) ||
           cli_usage_error(error, "--vary: cliff needs one range of two values or more, such as "
                                  "size=1000..2000");
}

static bool read_cause(const Arguments *arguments, StallCause *cause, GError **error)
{
    const char *name = arguments_text(arguments, "cause");
    const char *names[CAUSE_COUNT + 1] = {NULL};
    for (*cause = 0; *cause < CAUSE_COUNT; ++*cause) {
        names[*cause] = cause_name(*cause);
        if (g_strcmp0(name, names[*cause]) == 0)
            return true;
    }
    if (!name)
        return true;
    g_autofree char *quoted = input_quote(name);
    g_autofree char *hint = nearest_hint(name, names);
    return cli_usage_error(error, "--cause: unknown cause %s; %s", quoted, hint);
}

static bool read_threshold(const Arguments *arguments, double *threshold, GError **error)
{
    const char *text = arguments_text(arguments, "threshold");
    Quantity share = {NAN, UNIT_NONE};
    bool ok =
        !text || (units_parse(text, &share, NULL) && share.unit == UNIT_NONE && share.value > 0);
    *threshold = share.value;
    return ok ||
           cli_usage_error(error, "--threshold: expected a share above 0, such as 0.2 or 20%%");
}

static Summary *run_side(void *max_events, const Scenario *scenario, Observer *observer,
                         GError **error)
{
    WatchedRun run = {
        .observers = &observer, .observer_count = 1, .max_events = *(const int64_t *)max_events};
    return watched_run(scenario, &run, error);
}

static bool report_none(const Cliff *cliff, GError **error)
{
    StallCause cause = cliff->below->summary->stalls.main_cause;
    return cli_failure(error,
                       "found no cliff: the stalls are alike at the %d values tried (main cause: "
                       "%s); try another range, or a --threshold",
                       cliff->runs, cause == CAUSE_NONE ? "none" : cause_name(cause));
}

static bool run_cliff(const Arguments *arguments, GError **error)
{
    g_autoptr(Grid) grid = grid_new();
    int64_t max_events = 0;
    CliffSearch search = {.grid = grid, .run = run_side, .context = &max_events};
    if (!read_range(arguments, grid, error) || !read_cause(arguments, &search.cause, error) ||
        !read_threshold(arguments, &search.threshold, error) ||
        !watched_run_limit(arguments, &max_events, error))
        return false;
    g_autoptr(ChosenScenario) chosen = chosen_scenario_open(arguments, error);
    if (!chosen)
        return false;
    search.source = chosen->source;
    search.changes = &chosen->changes;
    console_catch_interrupts();
    g_autoptr(Cliff) cliff = cliff_find(&search, error);
    if (!cliff)
        return false;
    chosen_scenario_warn(chosen);
    if (!cliff->found)
        return report_none(cliff, error);
    if (arguments_given(arguments, "json")) {
        console_print_json(cliff_to_json(cliff, grid->axes[0].path));
    } else {
        g_autofree char *text = cliff_describe(cliff, grid->axes[0].path, console_width());
        fputs(text, stdout);
    }
    return true;
}

static const Option options[] = {
    {.name = "vary",
     .value = "PATH=LOW..HIGH",
     .help = "The setting and its range. A time or a fraction needs a step: 1ms..90ms+1ms"},
    {.name = "cause",
     .value = "CAUSE",
     .help = "Follow this cause of stalls (default: the one that differs most between the ends)"},
    {.name = "threshold",
     .value = "SHARE",
     .help = "Count a run as stalled from this share of its time, such as 20%"},
    {.name = "json", .help = "Print the result, with both summaries, as JSON"},
    {0},
};

static const Example examples[] = {
    {"The block size at which one byte more halves the rate",
     "stallsim cliff one-byte-more --vary block=99000..100000"},
    {0},
};

const Command cliff_command = {
    .name = "cliff",
    .operands = "SCENARIO",
    .min_operands = 1,
    .max_operands = 1,
    .completion = COMPLETE_SCENARIO,
    .summary = "Find the exact value at which a stall starts or ends",
    .description = "Bisects the range down to two neighbouring values, and names the rule that "
                   "flips between them. If the range holds several cliffs it finds one; if it "
                   "finds none, the exit status is 1.",
    .options = {options, scenario_options, limit_options},
    .examples = examples,
    .run = run_cliff,
};
