/* Which mark and which flow a figure shows. They are held by name, because the runs of one figure
 * may number them differently. */
#pragma once

#include "scenario/reported.h"
#include "sim/record/summary.h"

enum {
    EITHER_SIDE = -1,
    PLOT_CANDIDATES = 4, /* how many connections are watched if the user names none */
};

/* The strings belong to the first run's scenario or to its reported figures. */
typedef struct PlotSelection {
    const char *mark;       /* NULL if the scenario has none */
    const char *connection; /* NULL until chosen */
    int sender;             /* a Side, or EITHER_SIDE until chosen */
    bool rate_of_marks;     /* the throughput counts the mark, not the connection's bytes */
    const char *figure;     /* the path of a rate in whose unit the throughput is given, or NULL */
    const char *unit;       /* of the throughput; NULL for the usual one */
} PlotSelection;

/* The figures of `all`, a list of Reported, that apply to a run with these changes. Where several
 * do, those that match the most settings win. The result does not own them. */
GPtrArray *plot_reported_for(const GPtrArray *all, const ScenarioChanges *changes);

/* Before the first run: unless the user chose, selects what the first rate in `reported` counts. */
void plot_select_metric(PlotSelection *selection, const Scenario *scenario,
                        const GPtrArray *reported);

/* After it: selects the watched direction that stalled longest, or else carried most. */
void plot_select_flow(PlotSelection *selection, const Scenario *scenario, const Summary *summary);

/* The summary path of the throughput. The caller frees it. */
char *plot_selection_metric(const PlotSelection *selection);
