#include "cli/console.h"
#include "cli/run_outputs.h"
#include "replay/text_ladder.h"

enum {
    DEFAULT_EVENTS = 50,
    MAX_EVENTS = 100000,
};

static const Option options[] = {
    {.name = "ladder", .help = "Print the first events as a ladder, each with its reason"},
    {.name = "ladder-events", .value = "N", .help = "How many events to print (default 50)"},
    {.name = "ladder-from", .value = "TIME", .help = "Where the ladder begins (default 0)"},
    {.name = "ladder-connection",
     .value = "NAME[:COPY]",
     .help = "The connection for the ladder (default: the first)"},
    {0},
};

static Observer *start(const RunContext *run, OutputFile *file, GError **error)
{
    const Scenario *scenario = run->chosen->scenario;
    int64_t events = DEFAULT_EVENTS;
    SimTime from = 0;
    if (!arguments_integer(run->arguments, "ladder-events", 1, MAX_EVENTS, &events, error) ||
        !arguments_time(run->arguments, "ladder-from", &from, error))
        return NULL;
    g_autoptr(GArray) conversations = conversations_choose(
        scenario, arguments_text(run->arguments, "ladder-connection"), 1, error);
    if (!conversations) {
        input_blame_option(error, "ladder-connection");
        return NULL;
    }
    LadderLayout layout = {.from = from, .rows = (guint)events, .width = console_width()};
    return text_ladder_new(scenario, &g_array_index(conversations, Conversation, 0), layout, file);
}

static bool finish(Observer *ladder, G_GNUC_UNUSED const RunContext *run,
                   G_GNUC_UNUSED const Summary *summary, G_GNUC_UNUSED GError **error)
{
    text_ladder_finish(ladder);
    return true;
}

const RunOutput ladder_output = {
    .options = options, .start = start, .finish = finish, .free = text_ladder_free};
