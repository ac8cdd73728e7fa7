#include "base/text/input_error.h"
#include "base/text/json_text.h"
#include "cli/console.h"
#include "cli/reported_options.h"
#include "cli/scenario_options.h"
#include "cli/watched_run.h"
#include "explain/explain.h"

static bool write_cured(const Explanation *explanation, const char *name, OutputFile *file,
                        GError **error)
{
    g_autoptr(cJSON) document = explanation_cured_document(explanation, name, error);
    if (!document)
        return input_blame_option(error, name ? "cure" : "cured");
    g_autoptr(GString) text = g_string_new(NULL);
    json_append(text, document, JSON_INDENTED);
    output_print(file, g_string_append_c(text, '\n')->str);
    return true;
}

static bool run_explain(const Arguments *arguments, GError **error)
{
    MeasureOptions limits = {0};
    if (!reported_measure_options(arguments, &limits, error))
        return false;
    g_autoptr(ChosenScenario) chosen = chosen_scenario_load(arguments, error);
    if (!chosen)
        return false;

    const char *cured_path = arguments_text(arguments, "cured");
    if (arguments_given(arguments, "cure") && !cured_path)
        return cli_usage_error(error, "--cure chooses what --cured FILE writes, so give that too");
    g_autoptr(OutputSet) outputs = chosen_scenario_outputs(chosen);
    OutputFile *cured = cured_path ? output_open(outputs, cured_path, error) : NULL;
    if (cured_path && !cured)
        return false;

    console_catch_interrupts();
    Progress progress = progress_start();
    const ExplainOptions options = {.jobs = limits.jobs,
                                    .max_events = limits.max_events,
                                    .full = arguments_given(arguments, "full"),
                                    .mark = arguments_text(arguments, "mark"),
                                    .metric = arguments_text(arguments, "metric"),
                                    .keep_going = show_stage,
                                    .context = &progress};
    g_autoptr(Explanation) explanation = explain(chosen->source, &chosen->changes, &options, error);
    progress_clear(&progress);
    if (!explanation)
        return false;
    const TextStyle style = {console_width(), arguments_given(arguments, "all"), true};
    bool has_stdout = !cured || !output_path_is_stdout(cured_path);
    if (has_stdout && arguments_given(arguments, "json"))
        console_print_json(explanation_json(explanation));
    else if (has_stdout)
        console_print(explanation_text(explanation, style));
    return !cured || (write_cured(explanation, arguments_text(arguments, "cure"), cured, error) &&
                      output_set_commit(outputs, error));
}

static const Option explain_options[] = {
    {.name = "json", .help = "Print one JSON object in place of the text"},
    {.name = "all", .help = "List every cure that was tried, and not only the best few"},
    {.name = "mark", .value = "NAME", .help = "Judge by this mark's rate and latency"},
    {.name = "metric",
     .value = "PATH",
     .help = "Judge by this number of the summary. Put min: or max: before it to say which way is "
             "better"},
    {.name = "cured",
     .value = "FILE",
     .help = "Write the scenario with the first cure applied",
     .completion = COMPLETE_FILE},
    {.name = "cure", .value = "NAME", .help = "Apply this cure there, in place of the first"},
    {.name = "full", .help = "Run each trial to its end, and not only until its figures settle"},
    {.name = "jobs", .value = "N", .help = "Try N cures at a time (default: one on each core)"},
    {0},
};

static const Example examples[] = {
    {"Find out why each exchange takes 40 ms", "stallsim explain moskal"},
    {"Judge by the slowest requests, and keep the cured scenario",
     "stallsim explain full-listen-queue --metric marks.request.latency_ms.p99 --cured cured.json"},
    {0},
};

const Command explain_command = {
    .name = "explain",
    .operands = "SCENARIO",
    .min_operands = 1,
    .max_operands = 1,
    .completion = COMPLETE_SCENARIO,
    .summary = "Say why a scenario stalls and what cures it",
    .description = "Finds what limits the work by taking each suspect away, shows where the time "
                   "went, and follows one typical stall. Then it simulates each cure, says how to "
                   "apply the best, and ends with a command that would confirm the cause on a real "
                   "machine.\n\n"
                   "A cure's --set gives its gain when passed to run, after the same --variant and "
                   "--set.",
    .options = {explain_options, scenario_options, limit_options},
    .examples = examples,
    .run = run_explain,
};
