#include "cli/console.h"
#include "cli/scenario_options.h"
#include "cli/watched_run.h"
#include "lesson/lesson_page.h"
#include "replay/page.h"

static bool make_lesson(const Arguments *arguments, GError **error)
{
    const char *reference = arguments_operands(arguments)[0];
    const char *path = arguments_text(arguments, "out");
    WatchedRun watched = {0};
    if (!watched_run_limit(arguments, &watched.max_events, error))
        return false;
    g_autoptr(Lesson) lesson = lesson_open(reference, error);
    if (!lesson)
        return false;
    if (!path)
        return cli_usage_error(error, "give --out FILE, such as --out lesson.html");

    console_catch_interrupts();
    g_autoptr(OutputSet) files = output_set_new();
    output_set_protect(files, reference);
    protect_scenario_inputs(files, lesson->source);
    OutputFile *file = output_open(files, path, error);
    g_autoptr(PageData) data = file ? lesson_page(lesson, watched_runner, &watched, error) : NULL;
    if (!data)
        return false;
    page_write(file, data);
    if (console_interrupted())
        return cli_failure(error, "interrupted; no file was changed");
    return output_set_commit(files, error);
}

static const Option options[] = {
    {.name = "out",
     .value = "FILE",
     .help = "Where to write the page; - is standard output",
     .completion = COMPLETE_FILE},
    {0},
};

static const Example examples[] = {
    {"Show why two harmless rules make a 40 ms stall",
     "stallsim lesson write-write-read --out lesson.html"},
    {"Start a lesson of your own", "stallsim show write-write-read > my-lesson.json && stallsim "
                                   "lesson my-lesson.json --out mine.html"},
    {0},
};

const Command lesson_command = {
    .name = "lesson",
    .operands = "LESSON",
    .min_operands = 1,
    .max_operands = 1,
    .completion = COMPLETE_LESSON,
    .summary = "Make a lesson's page, with questions, switches and replays",
    .description = "LESSON is a file, the name of a built-in lesson, or - for standard input; "
                   "`stallsim list lessons` names them. Every combination of its switches is "
                   "simulated and stored in one HTML file, which works offline."
                   "\n\n"
                   "If a run belies what a page expects, the status is 1 and no file is written.",
    .options = {options, limit_options},
    .examples = examples,
    .run = make_lesson,
};
