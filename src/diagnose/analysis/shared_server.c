/* Tells a server that is busy with one client after another from one that is slow for each by
 * itself. The first always has requests waiting, its answers are spaced by its work, and a request
 * that finds the queue short is answered much sooner than the others. */
#include <gsl/gsl_statistics_double.h>

#include "diagnose/analysis/groups.h"

enum {
    LEAST_ANSWERS = 20
};

typedef struct Answer {
    SimTime asked;
    SimTime given;
} Answer;

static int earliest_first(const void *first, const void *second)
{
    SimTime one = ((const Answer *)first)->given;
    SimTime other = ((const Answer *)second)->given;
    return (one > other) - (one < other);
}

static GArray *list_answers(const GPtrArray *connections)
{
    GArray *answers = g_array_new(false, false, sizeof(Answer));
    for (guint i = 0; i < connections->len; i++) {
        const GArray *writes = ((const CapturedConnection *)connections->pdata[i])->excerpt.writes;
        for (guint j = 0; j < writes->len; j++) {
            const CapturedWrite *write = &g_array_index(writes, CapturedWrite, j);
            Answer answer = {write->time - write->pause, write->time};
            if (write->side == SIDE_SERVER && write->answers)
                g_array_append_val(answers, answer);
        }
    }
    g_array_sort(answers, earliest_first);
    return answers;
}

/* The share of the time in which some request waits. */
static double share_with_work(const Answer *answers, guint count)
{
    SimTime covered_from = answers[count - 1].given;
    SimTime without_work = 0;
    for (guint i = count; i-- > 0;) {
        without_work += MAX(covered_from - answers[i].given, 0);
        covered_from = MIN(covered_from, answers[i].asked);
    }
    return 1 - (double)without_work / (double)(answers[count - 1].given - answers[0].given);
}

SimTime shared_server_service_time(const GPtrArray *connections)
{
    g_autoptr(GArray) list = connections->len > 1 ? list_answers(connections) : NULL;
    if (!list || list->len < LEAST_ANSWERS)
        return 0;
    const Answer *answers = &g_array_index(list, Answer, 0);
    guint count = list->len - 1;
    g_autofree double *spacings = g_new(double, count);
    g_autofree double *waits = g_new(double, count);
    for (guint i = 0; i < count; i++) {
        spacings[i] = (double)(answers[i + 1].given - answers[i].given);
        waits[i] = (double)(answers[i].given - answers[i].asked);
    }
    double spacing = gsl_stats_mean(spacings, 1, count);
    double wait = gsl_stats_mean(waits, 1, count);
    /* Of independent answers, a tenth would come within a tenth of the mean spacing. */
    bool one_at_a_time = gsl_stats_select(spacings, 1, count, count / 10) >= spacing / 4;
    bool queues =
        gsl_stats_min(waits, 1, count) <= MAX(wait / 2, 1.2 * spacing) && wait >= 1.5 * spacing;
    bool busy = spacing > 0 && share_with_work(answers, list->len) >= 0.9;
    return one_at_a_time && queues && busy ? (SimTime)spacing : 0;
}
