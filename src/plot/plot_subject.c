#include "plot/plot_subject.h"

#include <string.h>

int plot_find_mark(const Scenario *scenario, const char *name)
{
    for (int i = 0; i < scenario->mark_count; i++) {
        if (g_strcmp0(name, scenario->marks[i]) == 0)
            return i;
    }
    return NOWHERE;
}

int plot_find_connection(const Scenario *scenario, const char *name)
{
    for (int i = 0; i < scenario->connection_count; i++) {
        if (g_strcmp0(name, scenario->connections[i].name) == 0)
            return i;
    }
    return NOWHERE;
}

/* How many settings the figure needs, or -1 if `changes` lacks one. A setting that differs between
 * its runs is not needed. */
static int count_needs(const Reported *figure, const ScenarioChanges *changes)
{
    if (g_strcmp0(figure->variant, changes->variant) != 0)
        return -1;
    const char *const *last = reported_changes(figure, figure->runs->len - 1).settings;
    int needs = 0;
    for (const char *const *next = reported_changes(figure, 0).settings; next && *next; next++) {
        if (!g_strv_contains(last, *next))
            continue;
        if (!changes->settings || !g_strv_contains(changes->settings, *next))
            return -1;
        needs++;
    }
    return needs;
}

GPtrArray *plot_reported_for(const GPtrArray *all, const ScenarioChanges *changes)
{
    GPtrArray *found = g_ptr_array_new();
    int most_needs = 0;
    for (guint i = 0; i < all->len; i++)
        most_needs = MAX(most_needs, count_needs(all->pdata[i], changes));
    for (guint i = 0; i < all->len; i++) {
        if (count_needs(all->pdata[i], changes) == most_needs)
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

/* Takes the mark or the direction that `expression` counts. */
static bool follow(PlotSubject *subject, const Scenario *scenario, const char *expression)
{
    for (int i = 0; i < scenario->mark_count; i++) {
        if (mentions(expression, "marks", scenario->marks[i], "")) {
            subject->mark = scenario->marks[i];
            subject->rate_of_marks = true;
            return true;
        }
    }
    for (int i = 0; i < 2 * scenario->connection_count; i++) {
        const char *name = scenario->connections[i / 2].name;
        if (mentions(expression, "connections", name, direction_name(i % 2))) {
            subject->connection = name;
            subject->sender = i % 2;
            subject->rate_of_marks = false;
            return true;
        }
    }
    return false;
}

static bool follow_reported(PlotSubject *subject, const Scenario *scenario,
                            const Reported *reported)
{
    const FigureSpec *figure = find_figure(scenario, reported->metric);
    const char *unit = figure && figure->unit ? figure->unit : reported->unit;
    bool is_rate =
        figure ? unit && g_str_has_suffix(unit, "/s") : g_str_has_suffix(reported->metric, "per_s");
    if (!is_rate || !follow(subject, scenario, figure ? figure->expression : reported->metric))
        return false;
    subject->figure = figure ? reported->metric : NULL;
    subject->unit = unit;
    return true;
}

void plot_subject_begin(PlotSubject *subject, const Scenario *scenario, const GPtrArray *reported)
{
    bool is_chosen = subject->mark || subject->connection;
    subject->rate_of_marks = subject->mark || (!subject->connection && scenario->mark_count > 0);
    if (!subject->mark && scenario->mark_count > 0)
        subject->mark = scenario->marks[0];
    for (guint i = 0; !is_chosen && i < reported->len; i++)
        is_chosen = follow_reported(subject, scenario, reported->pdata[i]);
}

void plot_subject_settle(PlotSubject *subject, const Scenario *scenario, const Summary *summary,
                         int candidates)
{
    const PlotSubject asked = *subject;
    int given = plot_find_connection(scenario, asked.connection);
    SimTime most_stalled = -1;
    int64_t most_bytes = 0;
    for (int i = 0; i < 2 * scenario->connection_count; i++) {
        bool allowed = given == NOWHERE ? i / 2 < candidates : i / 2 == given;
        if (!allowed || (asked.sender != EITHER_SIDE && asked.sender != i % 2))
            continue;
        const DirectionSummary *direction = &summary->connections[i / 2].from[i % 2];
        StallCause cause = summary->stalls.main_cause;
        SimTime stalled = cause == CAUSE_NONE ? 0 : direction->stalled[cause];
        if (stalled > most_stalled || (stalled == most_stalled && direction->bytes > most_bytes)) {
            most_stalled = stalled;
            most_bytes = direction->bytes;
            subject->connection = scenario->connections[i / 2].name;
            subject->sender = i % 2;
        }
    }
}

char *plot_subject_metric(const PlotSubject *subject)
{
    if (subject->figure)
        return g_strdup(subject->figure);
    if (subject->rate_of_marks)
        return g_strdup_printf("marks.%s.per_s", subject->mark);
    return g_strdup_printf("connections.%s.%s.mbit_per_s", subject->connection,
                           direction_name(subject->sender));
}
