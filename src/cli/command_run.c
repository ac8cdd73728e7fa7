#include "cli/console.h"
#include "cli/run_outputs.h"
#include "cli/watched_run.h"
#include "run/report.h"
#include "summary/summary_walk.h"

/* The outputs that were asked for. */
typedef struct Outputs {
    const RunOutput **kinds;
    Observer **states;
    int count;
} Outputs;

static void outputs_clear(Outputs *outputs)
{
    for (int i = 0; i < outputs->count; i++) {
        if (outputs->kinds[i]->free)
            outputs->kinds[i]->free(outputs->states[i]);
        else
            g_free(outputs->states[i]);
    }
    g_free(outputs->kinds);
    g_free(outputs->states);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outputs, outputs_clear)

static bool writes_a_file(const RunOutput *output)
{
    return output->options[0].completion == COMPLETE_FILE;
}

/* NULL if the output was not asked for. */
static const char *destination(const Arguments *arguments, const RunOutput *output)
{
    const char *option = output->options[0].name;
    if (!arguments_given(arguments, option))
        return NULL;
    return writes_a_file(output) ? arguments_text(arguments, option) : "-";
}

static bool check_options(const Arguments *arguments, const RunOutput *output, GError **error)
{
    const char *name = output->options[0].name;
    const char *path = destination(arguments, output);
    if (path && arguments_given(arguments, "json") && output_path_is_stdout(path))
        return cli_usage_error(error, "--%s and --json cannot both go to standard output", name);
    for (const Option *option = output->options; !path && option->name; option++) {
        if (arguments_given(arguments, option->name))
            return cli_usage_error(error, "--%s has no effect without --%s", option->name, name);
    }
    return true;
}

static bool start_outputs(const RunContext *run, Outputs *outputs, GError **error)
{
    for (const RunOutput *const *output = run_outputs; *output; output++) {
        const char *path = destination(run->arguments, *output);
        if (!path)
            continue;
        OutputFile *file = output_open(run->files, path, error);
        Observer *state = file ? (*output)->start(run, file, error) : NULL;
        if (!state)
            return false;
        outputs->kinds = g_renew(const RunOutput *, outputs->kinds, outputs->count + 1);
        outputs->states = g_renew(Observer *, outputs->states, outputs->count + 1);
        outputs->kinds[outputs->count] = *output;
        outputs->states[outputs->count++] = state;
    }
    return true;
}

static bool finish_outputs(const RunContext *run, const Outputs *outputs, const Summary *summary,
                           GError **error)
{
    for (int i = 0; i < outputs->count; i++) {
        const RunOutput *output = outputs->kinds[i];
        if (output->finish && !output->finish(outputs->states[i], run, summary, error))
            return false;
    }
    if (console_interrupted())
        return cli_failure(error, "interrupted; no file was changed");
    return output_set_commit(run->files, error);
}

/* Whether an output is piped on, so that a report would spoil it. */
static bool data_goes_to_stdout(const Arguments *arguments)
{
    for (const RunOutput *const *output = run_outputs; *output; output++) {
        const char *path = destination(arguments, *output);
        if (path && writes_a_file(*output) && output_path_is_stdout(path))
            return true;
    }
    return false;
}

static bool claim_stdout_for_summary(const RunContext *run, GError **error)
{
    for (const RunOutput *const *output = run_outputs; *output; output++) {
        const char *path = destination(run->arguments, *output);
        if (path && output_path_is_stdout(path))
            return true; /* that output will */
    }
    return output_set_claim(run->files, "-", error);
}

static void print_summary(const RunContext *run, const Summary *summary)
{
    const Scenario *scenario = run->chosen->scenario;
    if (arguments_given(run->arguments, "json")) {
        console_print_json(summary_to_json(scenario, summary));
    } else if (!data_goes_to_stdout(run->arguments)) {
        g_autofree char *report =
            report_text(scenario, summary, run->chosen->changes.variant, console_width());
        fputs(report, stdout);
    }
}

static bool run_scenario(const Arguments *arguments, GError **error)
{
    WatchedRun watched = {0};
    if (!watched_run_limit(arguments, &watched.max_events, error))
        return false;
    for (const RunOutput *const *output = run_outputs; *output; output++) {
        if (!check_options(arguments, *output, error))
            return false;
    }
    g_autoptr(ChosenScenario) chosen = chosen_scenario_load(arguments, error);
    if (!chosen)
        return false;

    console_catch_interrupts();
    g_autoptr(OutputSet) files = chosen_scenario_outputs(chosen);
    RunContext run = {arguments, chosen, files};
    g_auto(Outputs) outputs = {0};
    if (!claim_stdout_for_summary(&run, error) || !start_outputs(&run, &outputs, error))
        return false;

    watched.observers = outputs.states;
    watched.observer_count = outputs.count;
    watched.files = files;
    g_autoptr(Summary) summary = watched_run(chosen->scenario, &watched, error);
    if (!summary || !finish_outputs(&run, &outputs, summary, error))
        return false;
    print_summary(&run, summary);
    return true;
}

static const Option *output_options(size_t index)
{
    return run_outputs[index] ? run_outputs[index]->options : NULL;
}

static const Option options[] = {
    {.name = "json", .help = "Print the summary as JSON in place of the report"},
    {0},
};

static const Example examples[] = {
    {"Watch two small writes stall on a delayed ACK", "stallsim run moskal"},
    {"The same program on an older kernel, for a script",
     "stallsim run moskal --variant 2.2.19 --json"},
    {"Throughput in each of the first five seconds",
     "stallsim run lahaise-loopback --set duration=5s --trace trace.csv --interval 1s"},
    {"Each packet, with the rule that sent it",
     "stallsim run moskal --set duration=100ms --events - --event-kinds sent"},
    {0},
};

const Command run_command = {
    .name = "run",
    .operands = "SCENARIO",
    .min_operands = 1,
    .max_operands = 1,
    .completion = COMPLETE_SCENARIO,
    .summary = "Simulate a scenario and report its rates and stalls",
    .description = "SCENARIO is a file, the name of a built-in scenario, or - for standard input."
                   "\n\n"
                   "A FILE is replaced only once the run has finished. A FILE of - is standard "
                   "output, and takes the place of the report.",
    .options = {scenario_options, options, limit_options},
    .more_options = output_options,
    .examples = examples,
    .run = run_scenario,
};
