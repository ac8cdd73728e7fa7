/* What a figure of runs is about. It goes by names, because variants may differ in their lists. */
#pragma once

#include "scenario/reported.h"
#include "sim/record/summary.h"

enum {
    EITHER_SIDE = -1
};

/* The strings belong to the first run's scenario or to its reported figures. */
typedef struct PlotSubject {
    const char *mark;       /* NULL if the scenario has none */
    const char *connection; /* NULL until chosen */
    int sender;             /* a Side, or EITHER_SIDE until chosen */
    bool rate_of_marks;     /* the throughput counts the mark, not the connection's bytes */
    const char *figure;     /* the path of a rate in whose unit the throughput is given, or NULL */
    const char *unit;       /* of the throughput; NULL for the usual one */
} PlotSubject;

/* Both give NOWHERE if there is none of that name, or `name` is NULL. */
int plot_find_mark(const Scenario *scenario, const char *name);
int plot_find_connection(const Scenario *scenario, const char *name);

/* The figures of `all`, a list of Reported, that were measured with this variant and with the most
 * of these settings, and with no other. The result does not own them. */
GPtrArray *plot_reported_for(const GPtrArray *all, const ScenarioChanges *changes);

/* Before the first run: follows the first rate in `reported`, as far as the user left a choice. */
void plot_subject_begin(PlotSubject *subject, const Scenario *scenario, const GPtrArray *reported);

/* After it: among the first `candidates` connections, takes the direction that stalled longest, or
 * else carried most. */
void plot_subject_settle(PlotSubject *subject, const Scenario *scenario, const Summary *summary,
                         int candidates);

/* The summary path of the throughput. The caller frees it. */
char *plot_subject_metric(const PlotSubject *subject);
