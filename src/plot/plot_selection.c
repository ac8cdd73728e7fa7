#include "plot/plot_selection.h"

#include <string.h>

#include "scenario/names.h"

/* How many settings all of the figure's runs share, or -1 if `changes` lacks one of them or has
 * another variant. */
static int count_shared_settings(const Reported *figure, const ScenarioChanges *changes)
{
    if (g_strcmp0(figure->variant, changes->variant) != 0)
        return -1;
    const char *const *last = reported_changes(figure, figure->runs->len - 1).settings;
    int count = 0;
    for (const char *const *next = reported_changes(figure, 0).settings; next && *next; next++) {
        if (!g_strv_contains(last, *next))
            continue;
        if (!changes->settings || !g_strv_contains(changes->settings, *next))
            return -1;
        count++;
    }
    return count;
}

GPtrArray *plot_reported_for(const GPtrArray *all, const ScenarioChanges *changes)
{
    GPtrArray *found = g_ptr_array_new();
    int most = 0;
    for (guint i = 0; i < all->len; i++)
        most = MAX(most, count_shared_settings(all->pdata[i], changes));
    for (guint i = 0; i < all->len; i++) {
        if (count_shared_settings(all->pdata[i], changes) == most)
            g_ptr_array_add(found, all->pdata[i]);
    }
    return found;
}

static const FigureSpec *find_figure(const Scenario *scenario, const char *path)
{
    for (int i = 0; g_str_has_prefix(path, "figures.") && i < scenario->figure_count; i++) {
        if (g_str_equal(strchr(path, '.') + 1, scenario->figures[i].name))
            return &scenario->figures[i];
    }
    return NULL;
}

static bool mentions(const char *expression, const char *list, const char *name, const char *key)
{
    g_autofree char *path = g_strjoin(".", list, name, key, NULL);
    return strstr(expression, path) != NULL;
}

/* Selects the mark or the direction that `expression` names, if there is one. */
static bool select_named(PlotSelection *selection, const Scenario *scenario, const char *expression)
{
    for (int i = 0; i < scenario->mark_count; i++) {
        if (mentions(expression, "marks", scenario->marks[i], "")) {
            selection->mark = scenario->marks[i];
            selection->rate_of_marks = true;
            return true;
        }
    }
    for (int i = 0; i < 2 * scenario->connection_count; i++) {
        const char *name = scenario->connections[i / 2].name;
        if (mentions(expression, "connections", name, direction_name(i % 2))) {
            selection->connection = name;
            selection->sender = i % 2;
            selection->rate_of_marks = false;
            return true;
        }
    }
    return false;
}

static bool select_reported(PlotSelection *selection, const Scenario *scenario,
                            const Reported *reported)
{
    const FigureSpec *figure = find_figure(scenario, reported->metric);
    const char *unit = figure && figure->unit ? figure->unit : reported->unit;
    bool is_rate =
        figure ? unit && g_str_has_suffix(unit, "/s") : g_str_has_suffix(reported->metric, "per_s");
    if (!is_rate ||
        !select_named(selection, scenario, figure ? figure->expression : reported->metric))
        return false;
    selection->figure = figure ? reported->metric : NULL;
    selection->unit = unit;
    return true;
}

void plot_select_metric(PlotSelection *selection, const Scenario *scenario,
                        const GPtrArray *reported)
{
    bool is_chosen = selection->mark || selection->connection;
    selection->rate_of_marks =
        selection->mark || (!selection->connection && scenario->mark_count > 0);
    if (!selection->mark && scenario->mark_count > 0)
        selection->mark = scenario->marks[0];
    for (guint i = 0; !is_chosen && i < reported->len; i++)
        is_chosen = select_reported(selection, scenario, reported->pdata[i]);
}

void plot_select_flow(PlotSelection *selection, const Scenario *scenario, const Summary *summary)
{
    const PlotSelection asked = *selection;
    int given = scenario_find_connection(scenario, asked.connection, NULL);
    SimTime most_stalled = -1;
    int64_t most_bytes = 0;
    for (int i = 0; i < 2 * scenario->connection_count; i++) {
        bool allowed = given == NOWHERE ? i / 2 < PLOT_CANDIDATES : i / 2 == given;
        if (!allowed || (asked.sender != EITHER_SIDE && asked.sender != i % 2))
            continue;
        const DirectionSummary *direction = &summary->connections[i / 2].from[i % 2];
        StallCause cause = summary->stalls.main_cause;
        SimTime stalled = cause == CAUSE_NONE ? 0 : direction->stalled[cause];
        if (stalled > most_stalled || (stalled == most_stalled && direction->bytes > most_bytes)) {
            most_stalled = stalled;
            most_bytes = direction->bytes;
            selection->connection = scenario->connections[i / 2].name;
            selection->sender = i % 2;
        }
    }
}

char *plot_selection_metric(const PlotSelection *selection)
{
    if (selection->figure)
        return g_strdup(selection->figure);
    if (selection->rate_of_marks)
        return g_strdup_printf("marks.%s.per_s", selection->mark);
    return g_strdup_printf("connections.%s.%s.mbit_per_s", selection->connection,
                           direction_name(selection->sender));
}
