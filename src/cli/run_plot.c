#include <string.h>

#include "base/text/units.h"
#include "cli/run_outputs.h"
#include "cli/watched_run.h"
#include "plot/plot_figure.h"

enum {
    MAX_RUNS = 8, /* the palette's size */
    MAX_ROWS = 8,
};

static const Option options[] = {
    {.name = "plot",
     .value = "FILE",
     .help = "Draw the run with gnuplot, as .svg, .png or .pdf",
     .completion = COMPLETE_FILE},
    {.name = "plot-kind",
     .value = "KIND[:SPAN]",
     .help =
         "Add a row: throughput (the default), exchange, sequence or buffers. SPAN is FROM..TO, "
         "such as 1s..1.2s, or for the last two kinds FROM+SEGMENTS, such as 1s+10",
     .repeats = true},
    {.name = "plot-with",
     .value = "CHANGE",
     .help = "Also run and draw a variant, or this run with one more PATH=VALUE",
     .completion = COMPLETE_VARIANT,
     .repeats = true},
    {.name = "plot-flow",
     .value = "CONNECTION[.DIRECTION]",
     .help = "Draw these bytes, such as rpc.client_to_server"},
    {.name = "plot-mark", .value = "NAME", .help = "Draw this mark"},
    {.name = "plot-title", .value = "TEXT", .help = "Use this title in place of the scenario's"},
    {.name = "plot-label",
     .value = "TEXT",
     .help = "Name the runs of the plot, in their order",
     .repeats = true},
    {.name = "plot-script",
     .value = "FILE",
     .help = "Keep the gnuplot script with its data, for restyling",
     .completion = COMPLETE_FILE},
    {0},
};

static const char *const kind_names[PLOT_KIND_COUNT + 1] = {
    [PLOT_THROUGHPUT] = "throughput",
    [PLOT_EXCHANGE] = "exchange",
    [PLOT_SEQUENCE] = "sequence",
    [PLOT_BUFFERS] = "buffers",
};

typedef struct Plot {
    Observer observer; /* passes records to the first run's samples */
    PlotTarget target;
    PlotFigure figure;
    PlotRow rows[MAX_ROWS];
    PlottedRun runs[MAX_RUNS]; /* the first's scenario and summary are the command's */
    GPtrArray *reported;
} Plot;

static void plot_free(Observer *state)
{
    Plot *plot = (Plot *)state;
    for (int i = 0; i < plot->figure.run_count; i++) {
        PlottedRun *run = &plot->runs[i];
        g_free(run->label);
        g_ptr_array_unref(run->reported);
        g_clear_pointer(&run->samples, plot_samples_free);
        if (i > 0) {
            scenario_free((Scenario *)run->scenario);
            summary_free((Summary *)run->summary);
        }
    }
    g_ptr_array_unref(plot->reported);
    g_free(plot);
}

static bool parse_span(const char *text, PlotRow *row, GError **error)
{
    const char *plus = strrchr(text, '+');
    if (!plus || strstr(text, ".."))
        return time_span_parse(text, &row->span, error);
    if (row->kind != PLOT_SEQUENCE && row->kind != PLOT_BUFFERS)
        return input_fail(error, "only sequence and buffers take a number of segments");
    g_autofree char *from = g_strndup(text, plus - text);
    if (*from && !units_parse_time(from, &row->span.from, error))
        return false;
    gint64 segments = 0;
    if (!g_ascii_string_to_signed(plus + 1, 10, 1, G_MAXINT64, &segments, NULL))
        return input_fail(error, "expected a number of segments above 0 after the +");
    row->segments = segments;
    return true;
}

static bool add_row(Plot *plot, const Scenario *scenario, const char *text, GError **error)
{
    if (plot->figure.row_count == MAX_ROWS)
        return cli_usage_error(error, "--plot-kind: a plot has at most %d rows", MAX_ROWS);
    const char *colon = strchrnul(text, ':');
    g_autofree char *name = g_strndup(text, colon - text);
    int kind = cli_find_name("plot-kind", "kind", name, kind_names, error);
    if (kind < 0)
        return false;
    PlotRow *row = &plot->rows[plot->figure.row_count++];
    *row = (PlotRow){kind, {scenario->warmup, TIME_NEVER}, 0};
    if (!*colon || (parse_span(colon + 1, row, error) &&
                    time_span_check(row->span, scenario->duration, error)))
        return true;
    g_prefix_error(error, "--plot-kind: ");
    return false;
}

static bool add_rows(Plot *plot, const RunContext *run, GError **error)
{
    const char *const *kinds = arguments_list(run->arguments, "plot-kind");
    if (!*kinds)
        return add_row(plot, run->chosen->scenario, kind_names[PLOT_THROUGHPUT], error);
    for (; *kinds; kinds++) {
        if (!add_row(plot, run->chosen->scenario, *kinds, error))
            return false;
    }
    return true;
}

static void add_run(Plot *plot, const Scenario *scenario, const ScenarioChanges *changes,
                    const char *label)
{
    plot->runs[plot->figure.run_count++] = (PlottedRun){
        .label = g_strdup(label),
        .scenario = scenario,
        .reported = plot_reported_for(plot->reported, changes),
    };
}

static bool add_other_run(Plot *plot, const ChosenScenario *chosen, const char *change,
                          GError **error)
{
    if (plot->figure.run_count == MAX_RUNS)
        return cli_usage_error(error, "--plot-with: a plot has at most %d runs", MAX_RUNS);
    bool is_setting = strchr(change, '=') != NULL;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)chosen->changes.settings);
    if (is_setting)
        g_strv_builder_add(builder, change);
    g_auto(GStrv) settings = g_strv_builder_end(builder);
    ScenarioChanges changes = {is_setting ? chosen->changes.variant : change,
                               (const char *const *)settings};
    const Scenario *scenario = scenario_build(chosen->source, &changes, error);
    if (!scenario) {
        g_prefix_error(error, "--plot-with: ");
        return false;
    }
    add_run(plot, scenario, &changes, change);
    /* What was reported of the first run is not a report of this one. */
    GPtrArray *first = plot->runs[0].reported;
    for (guint i = 0; i < first->len; i++)
        g_ptr_array_remove(plot->runs[plot->figure.run_count - 1].reported, first->pdata[i]);
    return true;
}

/* Other variants may read model files of their own, after some outputs have been opened. */
static bool protect_new_inputs(const RunContext *run, GError **error)
{
    g_auto(GStrv) inputs = scenario_file_paths_read(run->chosen->source);
    for (char **input = inputs; *input; input++) {
        if (!output_set_protect_late(run->files, *input, error))
            return false;
    }
    return true;
}

static bool add_runs(Plot *plot, const RunContext *run, GError **error)
{
    const ChosenScenario *chosen = run->chosen;
    if (!reported_read(chosen->source, NULL, plot->reported, error))
        return false;
    const char *const *others = arguments_list(run->arguments, "plot-with");
    const char *unnamed = *others ? "default" : "";
    add_run(plot, chosen->scenario, &chosen->changes,
            chosen->changes.variant ? chosen->changes.variant : unnamed);
    for (; *others; others++) {
        if (!add_other_run(plot, chosen, *others, error))
            return false;
    }
    const char *const *labels = arguments_list(run->arguments, "plot-label");
    for (int i = 0; labels[i]; i++) {
        if (i == plot->figure.run_count)
            return cli_usage_error(error, "--plot-label: there are more labels than runs");
        g_free(plot->runs[i].label);
        plot->runs[i].label = g_strdup(labels[i]);
    }
    return protect_new_inputs(run, error);
}

static bool choose_flow(PlotSubject *subject, const Scenario *scenario, const char *text,
                        GError **error)
{
    g_autofree const char **names = g_new0(const char *, scenario->connection_count + 1);
    for (int i = 0; i < scenario->connection_count; i++)
        names[i] = scenario->connections[i].name;
    const char *dot = strchrnul(text, '.');
    g_autofree char *name = g_strndup(text, dot - text);
    int connection = cli_find_name("plot-flow", "connection", name, names, error);
    if (connection < 0)
        return false;
    subject->connection = names[connection];
    if (!*dot)
        return true;
    const char *const directions[] = {direction_name(SIDE_CLIENT), direction_name(SIDE_SERVER),
                                      NULL};
    subject->sender = cli_find_name("plot-flow", "direction", dot + 1, directions, error);
    return subject->sender >= 0;
}

static bool choose_mark(PlotSubject *subject, const Scenario *scenario, const char *name,
                        GError **error)
{
    g_autofree const char **names = g_new0(const char *, scenario->mark_count + 1);
    for (int i = 0; i < scenario->mark_count; i++)
        names[i] = scenario->marks[i];
    subject->mark = name;
    return cli_find_name("plot-mark", "mark", name, names, error) >= 0;
}

static bool choose_subject(Plot *plot, const RunContext *run, GError **error)
{
    const Scenario *scenario = run->chosen->scenario;
    PlotSubject *subject = &plot->figure.subject;
    const char *flow = arguments_text(run->arguments, "plot-flow");
    const char *mark = arguments_text(run->arguments, "plot-mark");
    subject->sender = EITHER_SIDE;
    if ((flow && !choose_flow(subject, scenario, flow, error)) ||
        (mark && !choose_mark(subject, scenario, mark, error)))
        return false;
    plot_subject_begin(subject, scenario, plot->runs[0].reported);
    return true;
}

/* Until the subject is settled, any connection will do. */
static bool check_row(PlotKind kind, const PlotSubject *subject, const PlottedRun *run,
                      GError **error)
{
    const Scenario *scenario = run->scenario;
    g_autofree char *label = input_quote(run->label);
    const char *who = *run->label ? label : "the scenario";
    if (plot_row_shows_marks(kind, subject))
        return plot_find_mark(scenario, subject->mark) != NOWHERE ||
               cli_usage_error(error, "cannot plot %s: %s has no mark %s", kind_names[kind], who,
                               subject->mark ? subject->mark : "step");
    int connection = plot_find_connection(scenario, subject->connection);
    if (scenario->connection_count == 0 || (subject->connection && connection == NOWHERE))
        return cli_usage_error(error, "cannot plot %s: %s has no connection %s", kind_names[kind],
                               who, subject->connection ? subject->connection : "at all");
    if (kind == PLOT_SEQUENCE && connection != NOWHERE &&
        scenario->connections[connection].transport != TRANSPORT_TCP)
        return cli_usage_error(error, "cannot plot sequence: in %s, the connection %s is not TCP",
                               who, subject->connection);
    return true;
}

static bool check_rows(const PlotFigure *figure, GError **error)
{
    for (int run = 0; run < figure->run_count; run++) {
        for (int row = 0; row < figure->row_count; row++) {
            if (!check_row(figure->rows[row].kind, &figure->subject, &figure->runs[run], error))
                return false;
        }
    }
    return true;
}

static bool open_target(Plot *plot, const RunContext *run, GError **error)
{
    const char *script = arguments_text(run->arguments, "plot-script");
    if (!gnuplot_prepare(arguments_text(run->arguments, "plot"), &plot->target.format, error))
        return false;
    plot->target.script = script ? output_open(run->files, script, error) : NULL;
    return !script || plot->target.script;
}

static void begin_samples(Plot *plot, PlottedRun *run)
{
    run->samples =
        plot_samples_new(run->scenario, &plot->figure.subject, plot->rows, plot->figure.row_count);
}

static void observe(Observer *state, const Record *record)
{
    Observer *samples = ((Plot *)state)->runs[0].samples;
    samples->observe(samples, record);
}

static Observer *start(const RunContext *run, OutputFile *file, GError **error)
{
    Plot *plot = g_new0(Plot, 1);
    plot->target.image = file;
    plot->figure = (PlotFigure){.rows = plot->rows, .runs = plot->runs};
    plot->reported = reported_list_new();
    if (!add_rows(plot, run, error) || !add_runs(plot, run, error) ||
        !choose_subject(plot, run, error) || !check_rows(&plot->figure, error) ||
        !open_target(plot, run, error)) {
        plot_free(&plot->observer);
        return NULL;
    }
    const char *title = arguments_text(run->arguments, "plot-title");
    if (!title)
        title = run->chosen->scenario->title;
    plot->figure.title = title ? title : "";
    begin_samples(plot, &plot->runs[0]);
    plot->observer = (Observer){plot->runs[0].samples->kinds, observe};
    return &plot->observer;
}

static bool run_other(Plot *plot, const RunContext *context, PlottedRun *run, GError **error)
{
    begin_samples(plot, run);
    WatchedRun watched = {.observers = &run->samples, .observer_count = 1};
    if (watched_run_limit(context->arguments, &watched.max_events, error))
        run->summary = watched_run(run->scenario, &watched, error);
    if (!run->summary)
        g_prefix_error(error, "--plot-with: ");
    return run->summary != NULL;
}

static bool finish(Observer *state, const RunContext *run, const Summary *summary, GError **error)
{
    Plot *plot = (Plot *)state;
    plot->runs[0].summary = summary;
    plot_subject_settle(&plot->figure.subject, run->chosen->scenario, summary, PLOT_CANDIDATES);
    if (!check_rows(&plot->figure, error))
        return false;
    SimTime latest = 0;
    for (int i = 0; i < plot->figure.run_count; i++) {
        if (i > 0 && !run_other(plot, run, &plot->runs[i], error))
            return false;
        plot_samples_finish(plot->runs[i].samples, plot->runs[i].summary->end);
        latest = MAX(latest, plot->runs[i].summary->end);
    }
    for (int i = 0; i < plot->figure.row_count; i++) {
        if (!time_span_check(plot->rows[i].span, latest, error)) {
            g_prefix_error(error, "--plot-kind: ");
            return false;
        }
    }
    return plot_figure_draw(&plot->figure, &plot->target, error);
}

const RunOutput plot_output = {
    .options = options, .start = start, .finish = finish, .free = plot_free};
