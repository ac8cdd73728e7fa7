#include "base/text/human_text.h"
#include "cli/run_outputs.h"
#include "export/trace.h"

#define DEFAULT_INTERVAL (100 * TIME_MS)
#define MAX_ROWS 1e8

static const Option options[] = {
    {.name = "trace",
     .value = "FILE",
     .help = "Write each direction's throughput over time as CSV",
     .completion = COMPLETE_FILE},
    {.name = "interval",
     .value = "TIME",
     .help = "The length of a row of the trace (default 100ms)"},
    {0},
};

static bool check_interval(const Scenario *scenario, SimTime interval, GError **error)
{
    if (interval == 0)
        return cli_usage_error(error, "--interval: expected a time above 0");
    double row_count = trace_row_count(scenario, interval);
    if (row_count <= MAX_ROWS)
        return true;
    g_autofree char *rows = human_number(row_count);
    g_autofree char *limit = human_number(MAX_ROWS);
    return cli_usage_error(error,
                           "the trace could have %s rows, and the limit is %s; give a longer "
                           "--interval or a shorter duration",
                           rows, limit);
}

static Observer *start(const RunContext *run, OutputFile *file, GError **error)
{
    SimTime interval = DEFAULT_INTERVAL;
    if (!arguments_time(run->arguments, "interval", &interval, error) ||
        !check_interval(run->chosen->scenario, interval, error))
        return NULL;
    return trace_new(run->chosen->scenario, interval, file);
}

static bool finish(Observer *trace, G_GNUC_UNUSED const RunContext *run, const Summary *summary,
                   G_GNUC_UNUSED GError **error)
{
    trace_finish(trace, summary->end);
    return true;
}

const RunOutput trace_output = {.options = options, .start = start, .finish = finish};
