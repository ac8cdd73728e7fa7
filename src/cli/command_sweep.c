#include <unistd.h>

#include "base/text/human_text.h"
#include "base/text/input_limits.h"
#include "cli/console.h"
#include "cli/scenario_options.h"
#include "cli/sweep_digest.h"
#include "cli/sweep_slurm.h"
#include "cli/watched_run.h"
#include "sweep/sweep_file.h"
#include "sweep/sweep_pool.h"

enum {
    DEFAULT_MAX_RUNS = 10000000,
    MAX_JOBS = 4096,
};

/* A sweep under way. */
typedef struct Sweeping {
    SweepFile *file;
    OutputSet *outputs;
    Digest *digest;
    RowParser *parser;
    int64_t total; /* of this shard */
    int64_t done;
    int64_t recovered;
    Progress progress;
} Sweeping;

static const char *out_path(const Arguments *arguments)
{
    return arguments_given(arguments, "out") ? arguments_text(arguments, "out") : "-";
}

static bool read_shard(const Arguments *arguments, Shard *shard, GError **error)
{
    const char *text = arguments_text(arguments, "shard");
    if (!text)
        return true;
    g_auto(GStrv) parts = g_strsplit(text, "/", 2);
    if (g_strv_length(parts) == 2 &&
        g_ascii_string_to_signed(parts[1], 10, 1, G_MAXINT, &shard->count, NULL) &&
        g_ascii_string_to_signed(parts[0], 10, 0, shard->count - 1, &shard->index, NULL))
        return true;
    g_autofree char *quoted = input_quote(text);
    return cli_usage_error(error, "--shard: expected I/N with I from 0 to N - 1, not %s", quoted);
}

static bool read_format(const Arguments *arguments, TableFormat *format, GError **error)
{
    const char *name = arguments_text(arguments, "format");
    *format = table_format_of_name(out_path(arguments));
    if (!name)
        return true;
    *format = g_ascii_strcasecmp(name, "jsonl") == 0 ? TABLE_JSONL : TABLE_CSV;
    g_autofree char *quoted = input_quote(name);
    return *format == TABLE_JSONL || g_ascii_strcasecmp(name, "csv") == 0 ||
           cli_usage_error(error, "--format: expected csv or jsonl, not %s", quoted);
}

static bool check_size(const Arguments *arguments, const Grid *grid, GError **error)
{
    int64_t limit = DEFAULT_MAX_RUNS;
    if (!arguments_integer(arguments, "max-runs", 1, LIMIT_INTEGER - 1, &limit, error))
        return false;
    if (grid_size(grid) <= (double)limit)
        return true;
    g_autofree char *size = human_number(MIN(grid_size(grid), G_MAXDOUBLE));
    g_autofree char *most = human_number((double)limit);
    return cli_usage_error(error,
                           "the grid has %s runs, more than %s; if that is meant, raise --max-runs",
                           size, most);
}

static Grid *read_grid(const Arguments *arguments, GError **error)
{
    g_autoptr(Grid) grid = grid_new();
    const char *file = arguments_text(arguments, "grid");
    if (file && !grid_read(grid, file, error))
        return NULL;
    for (const char *const *axis = arguments_list(arguments, "vary"); *axis; axis++) {
        if (!grid_add_axis(grid, *axis, error))
            return NULL;
    }
    if (!arguments_integer(arguments, "seeds", 1, LIMIT_INTEGER, &grid->seeds, error))
        return NULL;
    if (grid->axis_count == 0 && !file && !arguments_given(arguments, "seeds"))
        cli_usage_error(error, "sweep needs --vary PATH=VALUES, --grid FILE or --seeds N");
    else if (grid_find_axis(grid, AXIS_VARIANT) && arguments_given(arguments, "variant"))
        cli_usage_error(error, "--variant has no effect when the variant is varied");
    else if (grid_find_axis(grid, AXIS_SEED) &&
             (grid->seeds > 1 || arguments_given(arguments, "seed")))
        cli_usage_error(error, "--seed and --seeds do not go with a varied seed");
    else if (check_size(arguments, grid, error))
        return g_steal_pointer(&grid);
    return NULL;
}

static bool check_options(const Arguments *arguments, GError **error)
{
    for (const Option *option = digest_options; option->name; option++) {
        if (arguments_given(arguments, "shard") && arguments_given(arguments, option->name))
            return cli_usage_error(error, "--%s needs every row; give it to merge, not to a shard",
                                   option->name);
    }
    if (g_strcmp0(arguments_text(arguments, "grid"), "-") == 0 &&
        g_str_equal(arguments_operands(arguments)[0], "-"))
        return cli_usage_error(error, "the scenario and the grid cannot both be standard input");
    return slurm_check_options(arguments, error);
}

static bool check_interrupt(const Sweeping *sweeping, GError **error)
{
    if (!console_interrupted())
        return true;
    const char *partial = sweep_file_partial(sweeping->file);
    g_autofree char *done = human_number((double)sweeping->done);
    g_autofree char *total = human_count(sweeping->total, "run");
    if (!partial)
        return cli_failure(error, "interrupted after %s of %s", done, total);
    return cli_failure(error, "interrupted after %s of %s, which %s keeps; add --resume to go on",
                       done, total, partial);
}

static bool take_old_row(void *context, const SweepRow *row, GError **error)
{
    Sweeping *sweeping = context;
    sweeping->recovered = ++sweeping->done;
    return digest_add(sweeping->digest, row, error) && check_interrupt(sweeping, error);
}

static bool take_row(void *context, const GString *line, bool failed, GError **error)
{
    Sweeping *sweeping = context;
    if (!sweep_file_write(sweeping->file, line, error))
        return false;
    sweeping->done++;
    if (!failed && !digest_wants_all_rows(sweeping->digest))
        return true;
    const SweepRow *row = row_parser_parse(sweeping->parser, line->str, error);
    return row && digest_add(sweeping->digest, row, error);
}

static bool tick(void *context, GError **error)
{
    Sweeping *sweeping = context;
    if (progress_is_due(&sweeping->progress)) {
        g_autofree char *done = human_number((double)sweeping->done);
        g_autofree char *total = human_count(sweeping->total, "run");
        g_autofree char *detail = g_strdup_printf("%s of %s", done, total);
        /* The share of this attempt's work, so that the time left is right after --resume. */
        progress_draw(&sweeping->progress,
                      (double)(sweeping->done - sweeping->recovered) /
                          (double)(sweeping->total - sweeping->recovered),
                      detail);
    }
    return sweep_file_flush(sweeping->file, error) && check_interrupt(sweeping, error) &&
           output_set_check(sweeping->outputs, error);
}

static bool take_row_under_bar(void *context, const GString *line, bool failed, GError **error)
{
    progress_clear(&((Sweeping *)context)->progress);
    return take_row(context, line, failed, error);
}

static bool run_here(const Arguments *arguments, const Sweep *sweep, Shard shard, int jobs,
                     OutputSet *outputs, Digest *digest, GError **error)
{
    const char *out = out_path(arguments);
    g_autoptr(SweepFile) file =
        sweep_file_open(outputs, out, arguments_given(arguments, "resume"), error);
    if (!file)
        return false;
    g_autoptr(RowParser) parser =
        row_parser_new(sweep->inputs.format == TABLE_CSV ? sweep->header : NULL, error);
    Sweeping sweeping = {file, outputs, digest, parser, .total = shard_size(shard, sweep->runs)};
    if (!parser || !sweep_file_start(file, sweep, shard, take_old_row, &sweeping, error))
        return false;

    sweeping.progress = progress_start();
    bool shares_screen = output_path_is_stdout(out) && isatty(STDOUT_FILENO);
    SweepSink sink = {shares_screen ? take_row_under_bar : take_row, tick, &sweeping};
    bool ran = sweep_pool_run(sweep, shard, sweeping.done, jobs, &sink, error);
    progress_clear(&sweeping.progress);
    return ran && sweep_file_finish(file, error) && digest_finish(digest, error) &&
           output_set_commit(outputs, error) && digest_check_runs(digest, sweeping.total, error);
}

static bool check_id(const Arguments *arguments, const Sweep *sweep, GError **error)
{
    const char *expected = arguments_text(arguments, "expect");
    if (!expected || g_str_equal(expected, sweep->id))
        return true;
    g_autofree char *quoted = input_quote(expected);
    return cli_usage_error(error,
                           "this is sweep %s, not %s: its files, its options or stallsim "
                           "have changed",
                           sweep->id, quoted);
}

static void describe(const Sweep *sweep, Shard shard)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "sweep", sweep->id);
    cJSON_AddNumberToObject(json, "runs", (double)sweep->runs);
    cJSON_AddNumberToObject(json, "shard_runs", (double)shard_size(shard, sweep->runs));
    cJSON_AddItemToObject(json, "columns",
                          cJSON_CreateStringArray((const char *const *)sweep->columns,
                                                  (int)g_strv_length(sweep->columns)));
    console_print_json(json);
}

static bool dispatch(const Arguments *arguments, const ChosenScenario *chosen, const Sweep *sweep,
                     Shard shard, int jobs, GError **error)
{
    console_catch_interrupts();
    g_autoptr(OutputSet) outputs = chosen_scenario_outputs(chosen);
    if (arguments_given(arguments, "grid"))
        output_set_protect(outputs, arguments_text(arguments, "grid"));
    g_autoptr(Digest) digest = digest_new(arguments, outputs, error);
    if (!digest || !digest_expect(digest, sweep, error))
        return false;
    if (arguments_given(arguments, "dry-run")) {
        describe(sweep, shard);
        return true;
    }
    if (!arguments_given(arguments, "slurm"))
        return run_here(arguments, sweep, shard, jobs, outputs, digest, error);
    if (!output_set_claim(outputs, out_path(arguments), error))
        return false;
    /* The outputs were opened only to check them; the merge job writes them. */
    g_clear_pointer(&outputs, output_set_free);
    return slurm_submit(arguments, sweep, error);
}

static bool run_sweep(const Arguments *arguments, GError **error)
{
    SweepInputs inputs = {0};
    Shard shard = {.index = 0, .count = 1};
    int64_t jobs = sweep_pool_default_jobs();
    if (!check_options(arguments, error) || !read_shard(arguments, &shard, error) ||
        !read_format(arguments, &inputs.format, error) ||
        !arguments_integer(arguments, "jobs", 1, MAX_JOBS, &jobs, error) ||
        !watched_run_limit(arguments, &inputs.max_events, error))
        return false;
    g_autoptr(Grid) grid = read_grid(arguments, error);
    g_autoptr(ChosenScenario) chosen = grid ? chosen_scenario_open(arguments, error) : NULL;
    if (!chosen)
        return false;
    inputs.grid = grid;
    inputs.source = chosen->source;
    inputs.changes = &chosen->changes;
    g_autoptr(Sweep) sweep = sweep_new(&inputs, error);
    if (!sweep || !check_id(arguments, sweep, error))
        return false;
    return dispatch(arguments, chosen, sweep, shard, (int)jobs, error);
}

static const Option options[] = {
    {.name = "vary",
     .value = "PATH=VALUES",
     .help = "Run with each value of a parameter, a path or the word variant. VALUES is a list "
             "(100,250,1000), a range (100..200+10 or 1k..64k*2) or a JSON array",
     .repeats = true,
     .takes_several = true},
    {.name = "seeds", .value = "N", .help = "Run each point with the seed and the N - 1 after it"},
    {.name = "grid",
     .value = "FILE",
     .help = "Read what to vary, and the seeds, from a JSON file",
     .completion = COMPLETE_FILE},
    {.name = "out",
     .value = "FILE",
     .help = "Write the rows to FILE.partial, which becomes FILE at the end",
     .completion = COMPLETE_FILE},
    {.name = "format", .value = "FORMAT", .help = "csv, or jsonl (the default for a FILE.jsonl)"},
    {.name = "resume", .help = "Keep the rows that --out already has, and run the rest"},
    {.name = "jobs", .value = "N", .help = "Use N threads (default: one for each CPU)"},
    {.name = "shard", .value = "I/N", .help = "Run only part I of N, counting from 0; see merge"},
    {.name = "max-runs", .value = "N", .help = "Refuse a larger grid (default 10000000)"},
    {.name = "dry-run", .help = "Check the sweep, and print its id, size and columns as JSON"},
    {.name = "expect", .value = "ID", .help = "Refuse to run unless the sweep has this id"},
    {0},
};

static const Option *more_options(size_t index)
{
    static const Option *const lists[] = {digest_options, slurm_options, NULL};
    return lists[index];
}

static const Example examples[] = {
    {"The same program on every variant", "stallsim sweep moskal --vary variant=none,2.2.19,alpha"},
    {"Two kernels and seven sizes, into a file",
     "stallsim sweep moskal --vary hosts.box.kernel=linux-2.2.19,linux-2.4.16 --vary "
     "'body=1k..64k*2' --set duration=1s --out sizes.csv"},
    {"A heat map of the send buffer against the receive buffer",
     "stallsim sweep lahaise-loopback --set duration=1s --vary 'connections.*.*.sndbuf=1k..64k*2' "
     "--vary 'connections.*.*.rcvbuf=1k..64k*2' --out buffers.csv --plot buffers.png"},
    {"A million runs as 100 Slurm tasks",
     "stallsim sweep moskal --vary header=1..1000 --vary body=1..1000 --slurm 100 --out all.csv"},
    {0},
};

const Command sweep_command = {
    .name = "sweep",
    .operands = "SCENARIO",
    .min_operands = 1,
    .max_operands = 1,
    .completion = COMPLETE_SCENARIO,
    .summary = "Run a scenario over a grid of settings and seeds",
    .description = "Writes a row for each run, in a fixed order: the last --vary changes fastest, "
                   "and within it the seed. A row holds the varied values and what run --json "
                   "gives."
                   "\n\n"
                   "A run that fails becomes a row with its error, and the exit status is then 1.",
    .options = {options, scenario_options, limit_options},
    .more_options = more_options,
    .examples = examples,
    .run = run_sweep,
};
