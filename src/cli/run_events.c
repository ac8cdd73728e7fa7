#include "cli/run_outputs.h"
#include "export/events.h"

static const Option options[] = {
    {.name = "events",
     .value = "FILE",
     .help = "Write everything that happened, with its reason, as JSON Lines",
     .completion = COMPLETE_FILE},
    {.name = "event-kinds",
     .value = "LIST",
     .help = "Write only these kinds of event, such as sent,held,stall"},
    {0},
};

static Observer *start(const RunContext *run, OutputFile *file, GError **error)
{
    unsigned kinds = RECORD_ALL;
    const char *list = arguments_text(run->arguments, "event-kinds");
    if (list && !events_parse_kinds(list, &kinds, error)) {
        input_blame_option(error, "event-kinds");
        return NULL;
    }
    return events_new(run->chosen->scenario, kinds, file);
}

const RunOutput events_output = {.options = options, .start = start};
