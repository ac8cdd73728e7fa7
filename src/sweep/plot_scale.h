/* Where the values of a varied column lie along one side of a plot. */
#pragma once

#include "plot/gnuplot.h"

typedef struct PlotScale PlotScale;

/* `cells` are the column's different values, and must outlive the result. Numbers get a linear or
 * a logarithmic scale, whichever spreads them more evenly; names are a step apart. */
PlotScale *plot_scale_new(const char *column, const GPtrArray *cells);
void plot_scale_free(PlotScale *scale);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PlotScale, plot_scale_free)

/* A value's place, and the stretch that is nearer to it than to its neighbours. */
typedef struct ScaleSpan {
    double at;
    double low;
    double high;
} ScaleSpan;

ScaleSpan plot_scale_span(const PlotScale *scale, guint cell);

/* Sets SIDE_label, _is_log, _is_names, _low, _high, _tic_count, _tic_at[] and _tic_text[]. */
void plot_scale_describe(const PlotScale *scale, Gnuplot *plot, char side);
