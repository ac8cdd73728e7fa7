#include "cli/console.h"
#include "cli/reported_options.h"
#include "cli/scenario_options.h"
#include "cli/watched_run.h"
#include "explain/explain.h"

static bool show_stage(void *progress, const char *stage, double done)
{
    if (progress_is_due(progress))
        progress_draw(progress, done, stage);
    return !console_interrupted();
}

static bool run_explain(const Arguments *arguments, GError **error)
{
    MeasureOptions limits = {0};
    if (!reported_measure_options(arguments, &limits, error))
        return false;
    g_autoptr(ChosenScenario) chosen = chosen_scenario_load(arguments, error);
    if (!chosen)
        return false;

    console_catch_interrupts();
    Progress progress = progress_start();
    const ExplainOptions options = {.jobs = limits.jobs,
                                    .max_events = limits.max_events,
                                    .keep_going = show_stage,
                                    .context = &progress};
    g_autoptr(Explanation) explanation = explain(chosen->source, &chosen->changes, &options, error);
    progress_clear(&progress);
    if (!explanation)
        return false;
    if (arguments_given(arguments, "json"))
        console_print_json(explanation_json(explanation));
    else
        console_print(explanation_text(explanation, (TextStyle){.width = console_width()}));
    return true;
}

static const Option explain_options[] = {
    {.name = "json", .help = "Print one JSON object in place of the text"},
    {.name = "jobs", .value = "N", .help = "Try N cures at a time (default: one on each core)"},
    {0},
};

static const Example examples[] = {
    {"Find out why each exchange takes 40 ms", "stallsim explain moskal --set duration=1s"},
    {0},
};

const Command explain_command = {
    .name = "explain",
    .operands = "SCENARIO",
    .min_operands = 1,
    .max_operands = 1,
    .completion = COMPLETE_SCENARIO,
    .summary = "Say why a scenario stalls and what cures it",
    .description = "Shows where the time went and follows one typical stall, or says what limits "
                   "the rate if nothing stalls. Then it simulates each cure and ranks them, and "
                   "ends with a command that would confirm the cause on a real machine.\n\n"
                   "A cure's --set gives exactly its gain when passed to run, after the same "
                   "--variant and --set.",
    .options = {explain_options, scenario_options, limit_options},
    .examples = examples,
    .run = run_explain,
};
