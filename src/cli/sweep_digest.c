#include "cli/sweep_digest.h"

#include "base/text/human_text.h"
#include "plot/sweep_plot.h"

const Option digest_options[] = {
    {.name = "stats",
     .value = "FILE",
     .help = "Also write each point's mean, deviation and 95% confidence interval over its seeds",
     .completion = COMPLETE_FILE},
    {.name = "plot",
     .value = "FILE",
     .help = "Draw a line with error bars for one varied setting, or a heat map for two, as .svg, "
             ".png or .pdf",
     .completion = COMPLETE_FILE},
    {.name = "metric",
     .value = "PATH",
     .help = "The summary's path to plot (default: the first mark's rate, or the first "
             "connection's)"},
    {.name = "lines", .help = "Plot two settings as a line for each value of the first"},
    {.name = "plot-script",
     .value = "FILE",
     .help = "Keep the plot's gnuplot script, with its data",
     .completion = COMPLETE_FILE},
    {0},
};

struct Digest {
    const Arguments *arguments;
    PlotTarget target; /* without an image if there is to be no plot */
    SweepPlot *plot;   /* NULL until the columns are known */
    int64_t failures;
    char *first_failure;
    SeedStats *stats; /* NULL if nothing needs them */
    OutputFile *table;
    TableFormat table_format;
    int64_t points;
};

static void take_point(void *context, const PointStats *point)
{
    Digest *digest = context;
    if (digest->table) {
        g_autoptr(GString) text = g_string_new(NULL);
        if (digest->points == 0)
            point_stats_append_header(point, digest->table_format, text);
        point_stats_append(point, digest->table_format, text);
        output_print(digest->table, text->str);
    }
    if (digest->plot)
        sweep_plot_add(digest->plot, point);
    digest->points++;
}

static bool open_plot(Digest *digest, OutputSet *outputs, GError **error)
{
    const char *image = arguments_text(digest->arguments, "plot");
    const char *script = arguments_text(digest->arguments, "plot-script");
    for (const char *const *own = (const char *const[]){"metric", "lines", "plot-script", NULL};
         !image && *own; own++) {
        if (arguments_given(digest->arguments, *own))
            return cli_usage_error(error, "--%s has no effect without --plot", *own);
    }
    if (!image)
        return true;
    PlotTarget *target = &digest->target;
    if (!gnuplot_prepare(image, &target->format, error))
        return false;
    target->image = output_open(outputs, image, error);
    if (target->image && script)
        target->script = output_open(outputs, script, error);
    return target->image && (target->script || !script);
}

static bool start_plot(Digest *digest, const char *const *columns, GError **error)
{
    if (!digest->target.image || digest->plot)
        return true;
    digest->plot = sweep_plot_new(columns, arguments_text(digest->arguments, "metric"),
                                  arguments_given(digest->arguments, "lines"), error);
    return digest->plot != NULL;
}

bool digest_expect(Digest *digest, const Sweep *sweep, GError **error)
{
    int64_t counts[MAX_AXES] = {0};
    for (int i = 0; i < sweep->varied_count; i++)
        counts[i] = sweep_values_count(sweep->inputs.grid->axes[i].values);
    return start_plot(digest, (const char *const *)sweep->columns, error) &&
           (!digest->plot || sweep_plot_check_shape(digest->plot, counts, error));
}

Digest *digest_new(const Arguments *arguments, OutputSet *outputs, GError **error)
{
    g_autoptr(Digest) digest = g_new0(Digest, 1);
    digest->arguments = arguments;
    if (!open_plot(digest, outputs, error))
        return NULL;
    const char *table = arguments_text(arguments, "stats");
    if (table) {
        digest->table_format = table_format_of_name(table);
        digest->table = output_open(outputs, table, error);
        if (!digest->table)
            return NULL;
    }
    if (digest->table || digest->target.image)
        digest->stats = seed_stats_new(take_point, digest);
    return g_steal_pointer(&digest);
}

void digest_free(Digest *digest)
{
    if (!digest)
        return;
    seed_stats_free(digest->stats);
    sweep_plot_free(digest->plot);
    g_free(digest->first_failure);
    g_free(digest);
}

bool digest_wants_all_rows(const Digest *digest)
{
    return digest->stats != NULL;
}

bool digest_add(Digest *digest, const SweepRow *row, GError **error)
{
    if (!start_plot(digest, row->columns, error))
        return false;
    if (row->error && digest->failures++ == 0)
        digest->first_failure =
            g_strdup_printf("run %" G_GINT64_FORMAT ": %s", row->run, row->error);
    if (digest->stats)
        seed_stats_add(digest->stats, row);
    return true;
}

bool digest_finish(Digest *digest, GError **error)
{
    if (digest->stats)
        seed_stats_finish(digest->stats);
    return !digest->plot || sweep_plot_draw(digest->plot, &digest->target, error);
}

bool digest_check_runs(const Digest *digest, int64_t runs, GError **error)
{
    if (digest->failures == 0)
        return true;
    g_autofree char *failed = human_number((double)digest->failures);
    g_autofree char *all = human_count(runs, "run");
    return cli_failure(error, "%s of %s failed; see the error column. The first is %s", failed, all,
                       digest->first_failure);
}
