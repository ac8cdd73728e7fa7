/* One metric of a sweep as a figure: a line with error bars, or a heat map. */
#pragma once

#include "plot/gnuplot.h"
#include "sweep/sweep_stats.h"

enum {
    MOST_PLOT_POINTS = 250000
};

typedef struct SweepPlot SweepPlot;

/* Without a `metric` it takes the first mark's rate, or else the first connection's. With `lines`,
 * two settings give a line for each value of the first. `columns` are those of a SweepRow. */
SweepPlot *sweep_plot_new(const char *const *columns, const char *metric, bool lines,
                          GError **error);
void sweep_plot_free(SweepPlot *plot);

/* Whether a grid with so many values for each varied column can be drawn. */
bool sweep_plot_check_shape(const SweepPlot *plot, const int64_t *counts, GError **error);

void sweep_plot_add(SweepPlot *plot, const PointStats *point);

bool sweep_plot_draw(SweepPlot *plot, const PlotTarget *target, GError **error);
