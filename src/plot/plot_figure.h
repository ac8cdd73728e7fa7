/* A figure of one or more runs: a title, and then rows of plots. */
#pragma once

#include "plot/gnuplot.h"
#include "plot/plot_samples.h"

typedef struct PlottedRun {
    char *label;
    const Scenario *scenario;
    const Summary *summary;
    GPtrArray *reported; /* the Reported that were measured on such a run */
    Observer *samples;   /* finished, and with a view for every row */
} PlottedRun;

typedef struct PlotFigure {
    const char *title;
    PlotSubject subject;
    const PlotRow *rows;
    int row_count;
    const PlottedRun *runs;
    int run_count;
} PlotFigure;

bool plot_figure_draw(const PlotFigure *figure, const PlotTarget *target, GError **error);
