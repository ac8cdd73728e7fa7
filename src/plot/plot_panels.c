/* Time-sequence graphs and buffers: rows in which each run has a panel with axes of its own. */
#include <math.h>

#include "plot/plot_rows.h"

/* In inches. */
#define KEY_HEIGHT 0.34
#define SEQUENCE_HEIGHT 3.05
#define BUFFERS_HEIGHT 3.9

enum {
    MAX_COLUMNS = 2
};

typedef enum {
    SHAPE_STEPS,
    SHAPE_BARS
} Shape;

typedef struct Block {
    const char *name;
    Series series;
    Shape shape;
} Block;

static const Block sequence_blocks[] = {
    {"written", SERIES_WRITTEN, SHAPE_STEPS},
    {"sent", SERIES_SENT, SHAPE_BARS},
    {"resent", SERIES_RESENT, SHAPE_BARS},
    {"dropped", SERIES_DROPPED, SHAPE_BARS},
    {"acked", SERIES_ACKED, SHAPE_STEPS},
    {"timer_acks", SERIES_TIMER_ACKS, SHAPE_BARS},
    {"window_edge", SERIES_WINDOW_EDGE, SHAPE_STEPS},
    {0},
};

static const Block buffers_blocks[] = {
    {"sndbuf", SERIES_SNDBUF, SHAPE_STEPS},
    {"send_charge", SERIES_SEND_CHARGE, SHAPE_STEPS},
    {"unsent", SERIES_UNSENT, SHAPE_STEPS},
    {"rcvbuf", SERIES_RCVBUF, SHAPE_STEPS},
    {"receive_charge", SERIES_RECEIVE_CHARGE, SHAPE_STEPS},
    {"unread", SERIES_UNREAD, SHAPE_STEPS},
    {"offered", SERIES_OFFERED, SHAPE_STEPS},
    {0},
};

/* The extremes between two values are kept, so that a brief peak stays in sight. */
static void add_steps(Gnuplot *plot, const TimeBins *bins, TimeAxis axis, double base, SimTime end)
{
    double level = bins->has_earlier ? bins->earlier : NAN;
    if (bins->has_earlier)
        GNUPLOT_ROW(plot, plot_x(axis, bins->origin), level - base);
    for (const TimeBin *bin = bins->bins; bin < bins->bins + bins->used; bin++) {
        if (bin->count == 0)
            continue;
        if (bin->least != bin->last && !(bin->least >= level))
            GNUPLOT_ROW(plot, plot_x(axis, bin->first_time), bin->least - base);
        if (bin->most != bin->last && !(bin->most <= level))
            GNUPLOT_ROW(plot, plot_x(axis, bin->first_time), bin->most - base);
        if (bin->last != level || bin->least != bin->most)
            GNUPLOT_ROW(plot, plot_x(axis, bin->last_time), bin->last - base);
        level = bin->last;
    }
    if (!isnan(level))
        GNUPLOT_ROW(plot, plot_x(axis, end), level - base);
}

static void add_bars(Gnuplot *plot, const TimeBins *bins, TimeAxis axis, double base)
{
    for (const TimeBin *bin = bins->bins; bin < bins->bins + bins->used; bin++) {
        if (bin->count > 0)
            GNUPLOT_ROW(plot, plot_x(axis, bin->last_time), bin->least - base, bin->most - base);
    }
}

static TimeBin whole(const PlotView *view, Series series)
{
    const TimeBins *bins = &view->series[series];
    TimeBin all = time_bins_join(bins, 0, TIME_BIN_COUNT);
    if (bins->has_earlier) {
        all.least = all.count > 0 ? MIN(all.least, bins->earlier) : bins->earlier;
        all.most = MAX(all.most, bins->earlier);
        all.count++;
    }
    return all;
}

/* Sequence numbers count from the first byte that was unacknowledged when the span began. */
static double base_of(const PlotView *view)
{
    return view->row.kind == PLOT_SEQUENCE ? MAX(whole(view, SERIES_ACKED).least, 1) : 0;
}

/* Returns whether any run has a sample. */
static bool add_block(Gnuplot *plot, const PlotFigure *figure, int row, const Block *block)
{
    bool any = false;
    gnuplot_begin_data(plot, block->name,
                       block->shape == SHAPE_STEPS ? "time, bytes; a set for each run"
                                                   : "time, least, most; a set for each run");
    for (int i = 0; i < figure->run_count; i++) {
        const PlotView *view = plot_view_of(figure, row, i);
        const TimeBins *bins = &view->series[block->series];
        TimeAxis axis = plot_time_axis(view->row.span);
        if (i > 0)
            gnuplot_next_set(plot);
        if (block->shape == SHAPE_STEPS)
            add_steps(plot, bins, axis, base_of(view), view->row.span.to);
        else
            add_bars(plot, bins, axis, base_of(view));
        any |= time_bins_join(bins, 0, TIME_BIN_COUNT).count > 0;
    }
    gnuplot_end_data(plot);
    return any;
}

static double highest_of(const PlotView *view, Series first, Series last)
{
    double highest = 1;
    for (Series series = first; series <= last; series++)
        highest = MAX(highest, whole(view, series).most - base_of(view));
    return highest;
}

/* The window's edge and what was written are cut off if they would dwarf what was sent. */
static double sequence_height(const PlotView *view)
{
    double sent = highest_of(view, SERIES_SENT, SERIES_ACKED);
    double highest = sent;
    const Series optional[] = {SERIES_WRITTEN, SERIES_WINDOW_EDGE};
    for (size_t i = 0; i < G_N_ELEMENTS(optional); i++) {
        double wanted = highest_of(view, optional[i], optional[i]);
        if (wanted <= 2 * sent || sent == 1)
            highest = MAX(highest, wanted);
    }
    return highest;
}

static void add_panel(Gnuplot *plot, const PlottedRun *run, const PlotView *view, int index)
{
    TimeAxis axis = plot_time_axis(view->row.span);
    g_autofree char *stalls = plot_describe_stalls(view);
    g_autofree char *x_label = plot_time_label(axis);
    gnuplot_set_text_at(plot, "run_labels", index, run->label);
    gnuplot_set_text_at(plot, "caption", index, stalls);
    gnuplot_set_text_at(plot, "x_labels", index, x_label);
    gnuplot_set_number_at(plot, "x_starts", index, plot_x(axis, view->row.span.from));
    gnuplot_set_number_at(plot, "x_ends", index, plot_x(axis, view->row.span.to));
    if (view->row.kind == PLOT_SEQUENCE) {
        gnuplot_set_number_at(plot, "heights", index, sequence_height(view));
    } else {
        gnuplot_set_number_at(plot, "heights", index,
                              highest_of(view, SERIES_SNDBUF, SERIES_UNSENT));
        gnuplot_set_number_at(plot, "receive_heights", index,
                              highest_of(view, SERIES_RCVBUF, SERIES_OFFERED));
    }
}

double plot_add_panels(Gnuplot *plot, const PlotFigure *figure, int row)
{
    static const char *const arrays[] = {"run_labels", "caption", "x_labels",       "x_starts",
                                         "x_ends",     "heights", "receive_heights"};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        gnuplot_declare_array(plot, arrays[i], figure->run_count);
    for (int i = 0; i < figure->run_count; i++)
        add_panel(plot, &figure->runs[i], plot_view_of(figure, row, i), i);
    const Scenario *scenario = figure->runs[0].scenario;
    const PlotView *first = plot_view_of(figure, row, 0);
    int sender = scenario->connections[first->connection].ends[first->sender].process;
    gnuplot_set_text(plot, "sender", scenario->processes[sender].name);

    bool is_sequence = figure->rows[row].kind == PLOT_SEQUENCE;
    for (const Block *block = is_sequence ? sequence_blocks : buffers_blocks; block->name;
         block++) {
        g_autofree char *flag = g_strconcat("has_", block->name, NULL);
        gnuplot_set_number(plot, flag, add_block(plot, figure, row, block));
    }
    plot_add_stalls(plot, figure, row, NULL);

    int columns = MIN(figure->run_count, MAX_COLUMNS);
    int lines = (figure->run_count + columns - 1) / columns;
    double height = is_sequence ? SEQUENCE_HEIGHT : BUFFERS_HEIGHT;
    gnuplot_set_number(plot, "columns", columns);
    gnuplot_set_number(plot, "key_height", KEY_HEIGHT);
    gnuplot_set_number(plot, "panel_height", height);
    gnuplot_add_template(plot, is_sequence ? "run_sequence" : "run_buffers");
    return KEY_HEIGHT + lines * height;
}
