#include "cli/run_outputs.h"
#include "replay/page.h"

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

static Observer *start(const RunContext *run, OutputFile *file, GError **error)
{
    const char *choice = arguments_text(run->arguments, "html-connection");
    Observer *page = run_page_new(run->chosen->scenario, choice, file, error);
    if (!page)
        input_blame_option(error, "html-connection");
    return page;
}

static bool finish(Observer *page, const RunContext *run, const Summary *summary,
                   G_GNUC_UNUSED GError **error)
{
    const ChosenScenario *chosen = run->chosen;
    run_page_finish(page, summary, scenario_file_name(chosen->source), chosen->changes.variant);
    return true;
}

const RunOutput html_output = {
    .options = options, .start = start, .finish = finish, .free = run_page_free};
