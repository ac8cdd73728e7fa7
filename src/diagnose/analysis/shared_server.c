/* Tells a server that is busy with one client after another from one that is slow for each by
 * itself. The first always has requests waiting, its answers are spaced by its work, and a request
 * that finds the queue short is answered much sooner than the others. A server with time to spare
 * shows its kind only when two requests meet. */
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

/* 0 unless it works without a break. */
static SimTime saturated_service_time(const GArray *list)
{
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

/* 0 if the server works for several at once. Then a request that comes during another's work often
 * overtakes it, or else is answered sooner after it than that work takes. Where none comes so, one
 * thread is assumed, since it promises less of a cure. */
static SimTime service_time_in_turn(const GArray *list)
{
    const Answer *answers = &g_array_index(list, Answer, 0);
    double work[2] = {0, 0}; /* this and the next: by whether the request had to queue */
    double count[2] = {0, 0};
    double overtakes = 0;
    double waited = 0;
    SimTime least_wait = answers[0].given - answers[0].asked;
    for (const Answer *answer = answers + 1; answer < answers + list->len; answer++) {
        bool queued = answer->asked < answer[-1].given;
        work[queued] += (double)(answer->given - MAX(answer->asked, answer[-1].given));
        count[queued]++;
        overtakes += answer->asked < answer[-1].asked;
        waited += (double)(answer->given - answer->asked);
        least_wait = MIN(least_wait, answer->given - answer->asked);
    }
    double alone = count[false] >= LEAST_ANSWERS ? work[false] / count[false] : (double)least_wait;
    bool long_queue = count[false] < LEAST_ANSWERS && (double)least_wait * list->len < waited / 4;
    bool in_turn =
        overtakes <= count[true] / 4 && (long_queue || work[true] >= 0.75 * alone * count[true]);
    return in_turn ? (SimTime)((work[false] + work[true]) / (list->len - 1)) : 0;
}

ServerWork shared_server_work(const GPtrArray *connections)
{
    g_autoptr(GArray) list = connections->len > 1 ? list_answers(connections) : NULL;
    if (!list || list->len < LEAST_ANSWERS)
        return (ServerWork){0};
    SimTime saturated = saturated_service_time(list);
    if (saturated > 0)
        return (ServerWork){saturated, true};
    SimTime in_turn = service_time_in_turn(list);
    double busy = share_with_work(&g_array_index(list, Answer, 0), list->len);
    return (ServerWork){in_turn, in_turn > 0 && busy >= 0.97};
}
