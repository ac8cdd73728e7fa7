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

/* An output that an option may ask for. */
typedef struct Product {
    const char *option;
    const char *path;
    OutputSet *set; /* of its own, since it may turn out that there is nothing to write */
    OutputFile *file;
} Product;

static void product_clear(Product *product)
{
    g_clear_pointer(&product->set, output_set_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Product, product_clear)

static bool product_open(Product *product, const Arguments *arguments, const Product *earlier,
                         GError **error)
{
    product->path = arguments_text(arguments, product->option);
    if (!product->path)
        return true;
    product->set = output_set_new();
    for (const char *const *input = arguments_operands(arguments); *input; input++)
        output_set_protect(product->set, *input);
    if (earlier && earlier->path && !output_set_claim(product->set, earlier->path, error))
        return false;
    product->file = output_open(product->set, product->path, error);
    return product->file != NULL;
}

static bool product_skip(const Product *product, const Findings *findings)
{
    console_message("warning: --%s: nothing was written. %s", product->option, findings->obstacle);
    return true;
}

static bool write_scenario(const Product *product, const Findings *findings, GError **error)
{
    if (!findings->rebuild)
        return product_skip(product, findings);
    g_autofree char *text = rebuild_text(findings->rebuild);
    output_print(product->file, text);
    return output_set_commit(product->set, error);
}

static bool write_page(const Product *product, const Findings *findings, const ExplainOptions *runs,
                       GError **error)
{
    if (!findings_have_page(findings))
        return product_skip(product, findings);
    bool drawn = findings_page(findings, runs, product->file, error);
    progress_clear(runs->context);
    return drawn && output_set_commit(product->set, error);
}

static bool takes_stdout(const Product *product)
{
    return product->path && output_path_is_stdout(product->path);
}

static bool run_diagnose(const Arguments *arguments, GError **error)
{
    DiagnoseRequest request = {0};
    g_auto(Product) scenario = {.option = "scenario"};
    g_auto(Product) page = {.option = "html"};
    if (!read_request(arguments, &request, error) ||
        !product_open(&scenario, arguments, NULL, error) ||
        !product_open(&page, arguments, &scenario, error))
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
    bool has_stdout = !takes_stdout(&scenario) && !takes_stdout(&page);
    if (has_stdout && arguments_given(arguments, "json"))
        console_print_json(findings_json(findings));
    else if (has_stdout)
        console_print(findings_text(findings, console_width(), arguments_given(arguments, "all")));
    return (!scenario.file || write_scenario(&scenario, findings, error)) &&
           (!page.file || write_page(&page, findings, &request.runs, error));
}

static const Option diagnose_options[] = {
    {.name = "scenario",
     .value = "FILE",
     .help = "Write the rebuilt scenario, which holds no address or payload",
     .completion = COMPLETE_FILE},
    {.name = "html",
     .value = "FILE",
     .help = "Write a page with the captured, the simulated and the cured ladder",
     .completion = COMPLETE_FILE},
    {.name = "all", .help = "List every cure that was tried, and not only the best few"},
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
    .summary = "Find the cause and the cure from a capture or an strace",
    .description = "Reads pcap, pcapng and strace files, compressed or not; \"-\" is a capture on "
                   "standard input. It finds the stalls in the packets, and leads with the "
                   "connections that lose the most time. Then it rebuilds them as a scenario, "
                   "checks that against the capture, and tests the cures on it.",
    .options = {diagnose_options, limit_options},
    .examples = examples,
    .run = run_diagnose,
};
