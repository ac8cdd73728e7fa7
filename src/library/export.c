/* stallsim_export: one of the outputs of `run`, as text for a callback. */
#include "base/text/output_stream.h"
#include "export/events.h"
#include "export/state.h"
#include "export/trace.h"
#include "library/call.h"
#include "replay/page.h"
#include "replay/stalled_conversations.h"
#include "summary/summary_walk.h"

typedef enum {
    EXPORT_TRACE,
    EXPORT_STATE,
    EXPORT_QUEUES,
    EXPORT_EVENTS,
    EXPORT_HTML,
    EXPORT_COUNT
} ExportKind;

static const char *const export_names[EXPORT_COUNT + 1] = {"trace", "state", "queues", "events",
                                                           "html"};

typedef struct ExportJob {
    Call *call;
    const Scenario *scenario;
    ExportKind kind;
    const cJSON *option; /* the one that this kind takes; NULL if absent */
    OutputFile file;
} ExportJob;

static bool read_interval(const ExportJob *job, SimTime *interval)
{
    const Reader reader = call_reader(job->call);
    return reader_integer(&reader, job->option, (Range){UNIT_TIME, 1, TIME_NEVER / 2}, interval);
}

static Summary *write_trace(ExportJob *job)
{
    SimTime interval = TRACE_DEFAULT_INTERVAL;
    if (!read_interval(job, &interval) ||
        !trace_check_interval(job->scenario, interval, &job->call->error))
        return NULL;
    g_autofree Observer *trace = trace_new(job->scenario, interval, &job->file);
    Summary *summary = call_simulate(job->call, job->scenario, trace);
    if (summary)
        trace_finish(trace, summary->end);
    return summary;
}

static Summary *write_state(ExportJob *job)
{
    StateKind kind = job->kind == EXPORT_QUEUES ? STATE_OF_QUEUES : STATE_OF_SOCKETS;
    SimTime interval = AT_EACH_CHANGE;
    if (!read_interval(job, &interval) ||
        !state_check_interval(job->scenario, kind, "interval", interval, &job->call->error))
        return NULL;
    Observer *state = state_new(job->scenario, kind, interval, &job->file);
    Summary *summary = call_simulate(job->call, job->scenario, state);
    if (summary)
        state_finish(state, summary->end);
    state_free(state);
    return summary;
}

static Summary *write_events(ExportJob *job)
{
    const Reader reader = call_reader(job->call);
    const char *list = NULL;
    unsigned kinds = RECORD_ALL;
    if (!reader_text(&reader, job->option, &list))
        return NULL;
    if (list && !events_parse_kinds(list, &kinds, reader.error)) {
        reader_blame(&reader, job->option);
        return NULL;
    }
    g_autofree Observer *events = events_new(job->scenario, kinds, &job->file);
    return call_simulate(job->call, job->scenario, events);
}

/* `error` is always the call's own, which call_simulate sets. */
static Summary *run_for_call(void *call, const Scenario *scenario, Observer *observer,
                             G_GNUC_UNUSED GError **error)
{
    return call_simulate(call, scenario, observer);
}

static GArray *choose_conversations(const ExportJob *job)
{
    const Reader reader = call_reader(job->call);
    const char *choice = NULL;
    if (!reader_text(&reader, job->option, &choice))
        return NULL;
    GArray *chosen = conversations_choose_stalled(job->scenario, choice, RUN_PAGE_CONVERSATIONS,
                                                  run_for_call, job->call, reader.error);
    if (!chosen && choice)
        reader_blame(&reader, job->option);
    return chosen;
}

static Summary *write_page(ExportJob *job)
{
    const Request *request = job->call->request;
    g_autoptr(GArray) conversations = choose_conversations(job);
    if (!conversations)
        return NULL;
    Observer *page = run_page_new(job->scenario, conversations, &job->file);
    Summary *summary = call_simulate(job->call, job->scenario, page);
    if (summary)
        run_page_finish(page, summary, scenario_file_name(request->file), request->changes.variant);
    run_page_free(page);
    return summary;
}

static const struct {
    const char *option;
    Summary *(*write)(ExportJob *job);
} writers[EXPORT_COUNT] = {
    [EXPORT_TRACE] = {"interval", write_trace},  [EXPORT_STATE] = {"interval", write_state},
    [EXPORT_QUEUES] = {"interval", write_state}, [EXPORT_EVENTS] = {"kinds", write_events},
    [EXPORT_HTML] = {"connection", write_page},
};

static bool read_kind(Call *call, int *kind)
{
    const Reader reader = call_reader(call);
    if (!reader_require(&reader, call->request->options->root, "output") ||
        !reader_choice(&reader, request_option(call->request, "output"), export_names, kind))
        return false;
    for (int other = 0; other < EXPORT_COUNT; other++) {
        const cJSON *option = request_option(call->request, writers[other].option);
        if (option && !g_str_equal(writers[other].option, writers[*kind].option))
            return reader_fail(&reader, option, "it does not go with the output \"%s\"",
                               export_names[*kind]);
    }
    return true;
}

static cJSON *export_run(Call *call)
{
    int kind = 0;
    g_autoptr(Scenario) scenario = read_kind(call, &kind) ? call_build(call) : NULL;
    if (!scenario)
        return NULL;
    ExportJob job = {.call = call,
                     .scenario = scenario,
                     .kind = kind,
                     .option = request_option(call->request, writers[kind].option),
                     .file.stream = call_open_stream(call)};
    g_autoptr(Summary) summary = writers[kind].write(&job);
    fclose(job.file.stream);
    return summary ? summary_to_json(scenario, summary) : NULL;
}

char *stallsim_export(const char *scenario, const char *options, stallsim_text_callback take_text,
                      void *context, char **error)
{
    static const char *const keys[] = {RUN_KEYS, "output", "interval", "kinds", "connection", NULL};
    Call call = call_begin();
    call.take_text = take_text;
    call.context = context;
    return call_serve(call, scenario, options, keys, export_run, error);
}
