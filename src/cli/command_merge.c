#include "cli/console.h"
#include "cli/sweep_options.h"
#include "sweep/sweep_merge.h"

typedef struct MergeState {
    OutputSet *outputs;
    OutputFile *file;
    SweepReport *report;
    int64_t rows;
} MergeState;

static bool check_interrupt(GError **error)
{
    return !console_interrupted() || cli_failure(error, "interrupted; no file was changed");
}

static bool skip_row(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const SweepReader *reader,
                     GError **error)
{
    return check_interrupt(error);
}

static bool write_row(void *context, const SweepReader *reader, GError **error)
{
    MergeState *state = context;
    if (state->rows++ == 0 && reader->header)
        output_print(state->file, reader->header);
    output_print(state->file, reader->line);
    return sweep_report_add(state->report, reader->row, error) && check_interrupt(error) &&
           output_set_check(state->outputs, error);
}

static bool can_be_read_twice(const char *const *paths)
{
    for (const char *const *path = paths; *path; path++) {
        if (g_str_equal(*path, "-") || !g_file_test(*path, G_FILE_TEST_IS_REGULAR))
            return false;
    }
    return true;
}

static bool run_merge(const Arguments *arguments, GError **error)
{
    const char *const *paths = arguments_operands(arguments);
    const char *out = sweep_out_path(arguments);
    console_catch_interrupts();
    g_autoptr(OutputSet) outputs = output_set_new();
    for (const char *const *path = paths; *path; path++)
        output_set_protect(outputs, *path);
    MergeState state = {.outputs = outputs, .file = output_open(outputs, out, error)};
    g_autoptr(SweepReport) report =
        state.file ? report_options_open(arguments, outputs, error) : NULL;
    if (!report)
        return false;
    state.report = report;

    /* Check the files first, since rows on standard output cannot be taken back. */
    if (output_path_is_stdout(out) && can_be_read_twice(paths) &&
        !sweep_merge(paths, skip_row, NULL, NULL, error))
        return false;
    return sweep_merge(paths, write_row, &state, console_message, error) &&
           sweep_report_finish(report, outputs, error);
}

static const Option options[] = {
    {.name = "out",
     .value = "FILE",
     .help = "Write the rows here, not to standard output",
     .completion = COMPLETE_FILE},
    {0},
};

static const Example examples[] = {
    {"Run two halves of a sweep and join them",
     "for i in 0 1; do stallsim sweep moskal --vary body=100..800+100 --shard $i/2 --out "
     "part$i.csv; done; stallsim merge part0.csv part1.csv --out all.csv"},
    {0},
};

const Command merge_command = {
    .name = "merge",
    .operands = "FILE...",
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .completion = COMPLETE_FILE,
    .summary = "Join the shards of a sweep",
    .description = "Gives the same bytes as the sweep would have in one piece. The files may come "
                   "in any order. A missing, doubled or foreign shard is refused."
                   "\n\n"
                   "With one whole result, it makes the statistics or the plot without running "
                   "anything again. A CSV may have been through a spreadsheet.",
    .options = {options, report_options},
    .examples = examples,
    .run = run_merge,
};
