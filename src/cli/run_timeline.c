#include "cli/run_outputs.h"
#include "export/timeline.h"

static const Option options[] = {
    {.name = "timeline",
     .value = "FILE",
     .help = "Write CPUs, processes, buffers and stalls as Trace Event JSON for Perfetto",
     .completion = COMPLETE_FILE},
    {.name = "timeline-span",
     .value = "FROM..TO",
     .help = "Write only this part of the run, such as 1s..1.2s"},
    {0},
};

static bool read_span(const RunContext *run, SimTime end, TimeSpan *span, GError **error)
{
    const char *text = arguments_text(run->arguments, "timeline-span");
    *span = (TimeSpan){0, TIME_NEVER};
    return !text || (time_span_parse(text, span, error) && time_span_check(*span, end, error)) ||
           input_blame_option(error, "timeline-span");
}

static Observer *start(const RunContext *run, OutputFile *file, GError **error)
{
    const Scenario *scenario = run->chosen->scenario;
    TimeSpan span;
    return read_span(run, scenario->duration, &span, error) ? timeline_new(scenario, span, file)
                                                            : NULL;
}

/* The run may have ended before its duration, and before the span. */
static bool finish(Observer *timeline, const RunContext *run, const Summary *summary,
                   GError **error)
{
    TimeSpan span;
    if (!read_span(run, summary->end, &span, error))
        return false;
    timeline_finish(timeline, summary->end);
    return true;
}

const RunOutput timeline_output = {
    .options = options, .start = start, .finish = finish, .free = timeline_free};
