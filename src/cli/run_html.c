#include "cli/run_outputs.h"
#include "replay/page.h"

enum {
    MAX_TRACKS = 8
};

static const ReelLimits few_tracks_limits = {.length = 300, .samples = 8};
static const ReelLimits many_tracks_limits = {.length = 150, .samples = 2};

typedef struct HtmlOutput {
    Observer observer;
    Recording *recording;
    OutputFile *file;
} HtmlOutput;

static const Option options[] = {
    {.name = "html",
     .value = "FILE",
     .help = "Write a page that replays the run, event by event",
     .completion = COMPLETE_FILE},
    {.name = "html-connection",
     .value = "NAME[:COPY]",
     .help = "The connection for the page (default: the first 8)"},
    {0},
};

static void observe(Observer *state, const Record *record)
{
    Observer *recording = &((HtmlOutput *)state)->recording->observer;
    recording->observe(recording, record);
}

static Observer *start(const RunContext *run, OutputFile *file, GError **error)
{
    const Scenario *scenario = run->chosen->scenario;
    g_autoptr(GArray) tracks = tracks_choose(
        scenario, arguments_text(run->arguments, "html-connection"), MAX_TRACKS, error);
    if (!tracks) {
        g_prefix_error(error, "--html-connection: ");
        return NULL;
    }
    Recording *recording =
        recording_new(scenario, tracks, tracks->len > 2 ? many_tracks_limits : few_tracks_limits);
    HtmlOutput *output = g_new(HtmlOutput, 1);
    *output = (HtmlOutput){{recording->observer.kinds, observe}, recording, file};
    return &output->observer;
}

static bool finish(Observer *state, const RunContext *run, const Summary *summary,
                   G_GNUC_UNUSED GError **error)
{
    const HtmlOutput *output = (HtmlOutput *)state;
    const ChosenScenario *chosen = run->chosen;
    g_autofree char *file_name = g_path_get_basename(scenario_file_name(chosen->source));
    g_autofree char *title =
        g_strjoin(", variant ", chosen->scenario->title ? chosen->scenario->title : file_name,
                  chosen->changes.variant, NULL);
    g_autoptr(PageData) data = page_data_new(title);
    recording_finish(output->recording, summary);
    page_data_add_run(data, output->recording, summary, NULL);
    page_write(output->file, data);
    return true;
}

static void free_output(Observer *state)
{
    recording_free(((HtmlOutput *)state)->recording);
    g_free(state);
}

const RunOutput html_output = {
    .options = options, .start = start, .finish = finish, .free = free_output};
