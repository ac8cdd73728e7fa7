#include "base/text/human_text.h"
#include "cli/console.h"
#include "cli/scenario_options.h"
#include "cli/watched_run.h"
#include "live/comparison.h"
#include "live/live.h"

#define LONG_RUN (60 * TIME_S)

typedef struct Watch {
    SimTime expected;
    Progress progress;
    GHashTable *warned; /* many hosts may give the same warning */
} Watch;

static bool keep_going(void *context, SimTime elapsed)
{
    Watch *watch = context;
    if (progress_is_due(&watch->progress))
        progress_draw(&watch->progress, (double)elapsed / (double)MAX(watch->expected, 1),
                      "on real sockets");
    return !console_interrupted();
}

static void warn(void *context, const char *message)
{
    Watch *watch = context;
    if (!g_hash_table_add(watch->warned, g_strdup(message)))
        return;
    progress_clear(&watch->progress);
    console_message("warning: %s", message);
}

static Summary *measure(const Scenario *scenario, const Summary *simulated, SimTime max_cpu,
                        GError **error)
{
    g_autoptr(GHashTable) warned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Watch watch = {simulated ? simulated->end : scenario->duration, progress_start(), warned};
    LiveHooks hooks = {keep_going, warn, &watch};
    live_warn_of_differences(scenario, &hooks);
    if (simulated && simulated->ended != ENDED_DEADLOCK && simulated->end > LONG_RUN) {
        g_autofree char *length = human_time(simulated->end);
        console_message("the real run should take about %s; --set duration=10s shortens it",
                        length);
    }
    Summary *measured = live_run(scenario, max_cpu, &hooks, error);
    progress_clear(&watch.progress);
    return measured;
}

static bool run_live(const Arguments *arguments, GError **error)
{
    WatchedRun watched = {0};
    SimTime max_cpu = TIME_NEVER;
    if (!watched_run_limit(arguments, &watched.max_events, error) ||
        !arguments_time(arguments, "max-cpu", &max_cpu, error))
        return false;
    g_autoptr(ChosenScenario) chosen = chosen_scenario_load(arguments, error);
    if (!chosen || !live_accepts(chosen->scenario, error))
        return false;

    console_catch_interrupts();
    g_autoptr(Summary) simulated = NULL;
    if (!arguments_given(arguments, "measure-only")) {
        simulated = watched_run(chosen->scenario, &watched, error);
        if (!simulated)
            return false;
    }
    g_autoptr(Summary) measured = measure(chosen->scenario, simulated, max_cpu, error);
    if (!measured)
        return false;
    const Comparison comparison = {chosen->scenario, simulated, measured};
    if (arguments_given(arguments, "json"))
        console_print_json(comparison_to_json(&comparison));
    else
        console_print(comparison_text(&comparison, console_width()));
    return true;
}

static const Option options[] = {
    {.name = "json", .help = "Print both summaries as JSON in place of the table"},
    {.name = "measure-only", .help = "Leave out the simulation"},
    {.name = "max-cpu",
     .value = "TIME",
     .help = "Give up once the real programs have used this much CPU time"},
    {0},
};

static const Example examples[] = {
    {"See whether two small writes still stall on this machine",
     "stallsim live moskal --set 'hosts.*.kernel=linux-7.3' --set duration=2s"},
    {0},
};

const Command live_command = {
    .name = "live",
    .operands = "SCENARIO",
    .min_operands = 1,
    .max_operands = 1,
    .completion = COMPLETE_SCENARIO,
    .summary = "Run a scenario on real sockets, and print measured beside simulated",
    .description = "Runs the scenario's programs on this machine's kernel, in real time."
                   "\n\n"
                   "It needs no root and changes no setting of the machine. Each host and router "
                   "is a network namespace of the run's own. Links need iproute2 and a kernel "
                   "with netem, and CPU quotas need a control group that the run may divide. "
                   "Where the system allows no namespace, one host can still use the machine's "
                   "loopback.",
    .options = {scenario_options, options, limit_options},
    .examples = examples,
    .run = run_live,
};
