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

static bool add_kind(unsigned *kinds, const char *name, GError **error)
{
    const char *known[RECORD_KIND_COUNT + 1] = {NULL};
    for (RecordKind kind = 0; kind < RECORD_KIND_COUNT; kind++)
        known[kind] = record_kind_name(kind);
    int kind = cli_find_name("event-kinds", "kind", name, known, error);
    if (kind >= 0)
        *kinds |= RECORD_BIT(kind);
    return kind >= 0;
}

static bool parse_kinds(const char *list, unsigned *kinds, GError **error)
{
    *kinds = 0;
    if (!*list)
        return add_kind(kinds, list, error);
    g_auto(GStrv) names = g_strsplit(list, ",", 0);
    for (char **name = names; *name; name++) {
        if (!add_kind(kinds, g_strstrip(*name), error))
            return false;
    }
    return true;
}

static Observer *start(const RunContext *run, OutputFile *file, GError **error)
{
    unsigned kinds = RECORD_ALL;
    const char *list = arguments_text(run->arguments, "event-kinds");
    if (list && !parse_kinds(list, &kinds, error))
        return NULL;
    return events_new(run->chosen->scenario, kinds, file);
}

const RunOutput events_output = {.options = options, .start = start};
