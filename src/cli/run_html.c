#include "cli/run_outputs.h"
#include "cli/watched_run.h"
#include "replay/page.h"
#include "replay/stalled_conversations.h"

static const Option options[] = {
    {.name = "html",
     .value = "FILE",
     .help = "Write a page that replays the run, event by event",
     .completion = COMPLETE_FILE},
    {.name = "html-connection",
     .value = "NAME[:COPY]",
     .help = "The connection for the page (default: up to 8, the stalled ones first)"},
    {0},
};

static Observer *start(const RunContext *run, OutputFile *file, GError **error)
{
    const Scenario *scenario = run->chosen->scenario;
    const char *choice = arguments_text(run->arguments, "html-connection");
    WatchedRun watched = {0};
    if (!watched_run_limit(run->arguments, &watched.max_events, error))
        return NULL;
    g_autoptr(GArray) conversations = conversations_choose_stalled(
        scenario, choice, RUN_PAGE_CONVERSATIONS, watched_runner, &watched, error);
    if (!conversations && choice)
        input_blame_option(error, "html-connection");
    return conversations ? run_page_new(scenario, conversations, file) : NULL;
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
