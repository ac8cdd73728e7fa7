#include "cli/console.h"
#include "cli/reported_options.h"
#include "cli/watched_run.h"
#include "diagnose/report/report.h"

static bool read_request(const Arguments *arguments, DiagnoseRequest *request, GError **error)
{
    int64_t port = 0;
    int64_t connection = EVERY_CONNECTION;
    MeasureOptions limits = {0};
    if (!reported_measure_options(arguments, &limits, error) ||
        !arguments_integer(arguments, "port", 1, UINT16_MAX, &port, error) ||
        !arguments_integer(arguments, "connection", 0, G_MAXINT, &connection, error))
        return false;
    request->files = arguments_operands(arguments);
    request->kernels[SIDE_CLIENT] = arguments_text(arguments, "client-kernel");
    request->kernels[SIDE_SERVER] = arguments_text(arguments, "server-kernel");
    request->packets_only = arguments_given(arguments, "packets-only");
    request->runs = (ExplainOptions){.jobs = limits.jobs, .max_events = limits.max_events};
    request->port = (int)port;
    request->connection = (int)connection;
    return true;
}

static bool run_diagnose(const Arguments *arguments, GError **error)
{
    DiagnoseRequest request = {0};
    if (!read_request(arguments, &request, error))
        return false;
    g_autoptr(OutputSet) outputs = output_set_new();
    for (const char *const *path = request.files; *path; path++)
        output_set_protect(outputs, *path);
    const char *scenario_path = arguments_text(arguments, "scenario");
    OutputFile *scenario = scenario_path ? output_open(outputs, scenario_path, error) : NULL;
    if (scenario_path && !scenario)
        return false;
    console_catch_interrupts();
    Progress progress = progress_start();
    request.runs.keep_going = show_stage;
    request.runs.context = &progress;
    g_autoptr(Findings) findings = diagnose(&request, error);
    progress_clear(&progress);
    if (!findings)
        return false;
    for (guint i = 0; i < findings->warnings->len; i++)
        console_message("warning: %s", (char *)findings->warnings->pdata[i]);
    if (arguments_given(arguments, "json"))
        console_print_json(findings_json(findings));
    else
        console_print(findings_text(findings, console_width()));
    if (!findings->rebuild)
        return true;
    g_autofree char *text = rebuild_text(findings->rebuild);
    if (scenario)
        output_print(scenario, text);
    return output_set_commit(outputs, error);
}

static const Option diagnose_options[] = {
    {.name = "scenario",
     .value = "FILE",
     .help = "Write the rebuilt scenario, which holds no address or payload",
     .completion = COMPLETE_FILE},
    {.name = "client-kernel", .value = "NAME", .help = "Rebuild the client with this kernel"},
    {.name = "server-kernel", .value = "NAME", .help = "Rebuild the server with this kernel"},
    {.name = "packets-only", .help = "Stop at what the packets show: no rebuild, and no cures"},
    {.name = "jobs", .value = "N", .help = "Try N cures at a time (default: one on each core)"},
    {.name = "json", .help = "Print one JSON object in place of the text"},
    {.name = "port", .value = "N", .help = "Look only at the connections to or from this port"},
    {.name = "connection",
     .value = "ID",
     .help = "Look only at this connection, as the report numbers them under the same --port"},
    {0},
};

static const Example examples[] = {
    {"Capture a stall in the simulator, and find it again",
     "stallsim run header-then-body --set duration=1s --pcap - | stallsim diagnose -"},
    {0},
};

const Command diagnose_command = {
    .name = "diagnose",
    .operands = "FILE...",
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .completion = COMPLETE_FILE,
    .summary = "Find the stalls in a packet capture",
    .description = "Reads pcap and pcapng files, compressed or not; \"-\" is standard input. It "
                   "finds the stalls in the packets, and leads with the connections that lose the "
                   "most time.",
    .options = {diagnose_options, limit_options},
    .examples = examples,
    .run = run_diagnose,
};
