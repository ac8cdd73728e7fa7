#include "explain/observe/diagnosis.h"

#define CLEARLY_BUSIER 0.05

Diagnosis *diagnosis_new(const Scenario *scenario)
{
    Diagnosis *diagnosis = g_new(Diagnosis, 1);
    *diagnosis = (Diagnosis){.scenario = scenario, .examples = stall_examples_new(scenario)};
    return diagnosis;
}

void diagnosis_free(Diagnosis *diagnosis)
{
    if (!diagnosis)
        return;
    time_use_free(diagnosis->time_use);
    stall_examples_free(diagnosis->examples);
    first_marks_clear(&diagnosis->first_marks);
    summary_free(diagnosis->summary);
    goal_clear(&diagnosis->goal);
    g_free(diagnosis);
}

/* The end with the most time under `cause`, or with CAUSE_NONE the most bytes sent. */
static EndRef leading_end(const Scenario *scenario, const Summary *summary, const Goal *goal,
                          StallCause cause)
{
    EndRef leader = {NOWHERE, SIDE_CLIENT};
    int64_t most = -1;
    for (int i = 0; i < 2 * scenario->connection_count; i++) {
        const DirectionSummary *from = &summary->connections[i / 2].from[i % 2];
        int64_t amount = cause == CAUSE_NONE ? from->bytes : from->stalled[cause];
        if (goal->has_connection[i / 2] && amount > most) {
            most = amount;
            leader = (EndRef){i / 2, i % 2};
        }
    }
    return leader;
}

static double busy_share(const Summary *summary, int link)
{
    const WireSummary *from = summary->links[link].from;
    return MAX(summary_wire_busy(summary, &from[0]), summary_wire_busy(summary, &from[1]));
}

static bool is_fuller(double busy, double other)
{
    return busy >= BUSY && busy > other + CLEARLY_BUSIER;
}

int limiting_link(const Scenario *scenario, const Summary *summary, int connection)
{
    const ConnectionSpec *spec = &scenario->connections[connection];
    int link = spec->link;
    for (int hop = 0; hop < spec->hop_count; hop++) {
        if (is_fuller(busy_share(summary, spec->route[hop].link), busy_share(summary, link)))
            link = spec->route[hop].link;
    }
    return link;
}

double route_busy_share(const Scenario *scenario, const Summary *summary, int connection)
{
    int link = limiting_link(scenario, summary, connection);
    return link == NO_LINK ? 0 : busy_share(summary, link);
}

/* At most one round trip for each packet of the quieter end. */
static double time_in_round_trips(const Scenario *scenario, const Summary *summary, int connection)
{
    const DirectionSummary *from = summary->connections[connection].from;
    return (double)scenario_route_delay(scenario, connection) *
           (double)MIN(from[0].segments, from[1].segments);
}

static bool has_worse_route(const Scenario *scenario, const Summary *summary, int one, int other)
{
    double busy = route_busy_share(scenario, summary, other);
    return is_fuller(route_busy_share(scenario, summary, one), busy) ||
           (busy < BUSY &&
            scenario_route_delay(scenario, one) > scenario_route_delay(scenario, other) &&
            time_in_round_trips(scenario, summary, one) >
                2 * time_in_round_trips(scenario, summary, other));
}

/* Behind a proxy, a connection that carries little may be the one that all others wait for. */
static EndRef leader_without_stalls(const Scenario *scenario, const Summary *summary,
                                    const Goal *goal)
{
    EndRef leader = leading_end(scenario, summary, goal, CAUSE_NONE);
    for (int i = 0; i < scenario->connection_count; i++) {
        const DirectionSummary *from = summary->connections[i].from;
        if (goal->has_connection[i] && has_worse_route(scenario, summary, i, leader.connection))
            leader = (EndRef){i, from[SIDE_SERVER].bytes > from[SIDE_CLIENT].bytes};
    }
    return leader;
}

EndRef central_end(const Scenario *scenario, const Summary *summary, const Goal *goal)
{
    double by_cause[CAUSE_COUNT] = {0};
    double total = 0;
    StallCause largest = 0;
    for (StallCause cause = 0; cause < CAUSE_COUNT; cause++) {
        for (int i = 0; i < scenario->connection_count; i++)
            by_cause[cause] += goal->has_connection[i]
                                   ? (double)connection_stalled(&summary->connections[i], cause)
                                   : 0;
        total += by_cause[cause];
        largest = by_cause[cause] > by_cause[largest] ? cause : largest;
    }
    /* With pauses, stalls can matter to the work and still take little of the run. */
    double least = (double)(summary->end - summary->start) / 100;
    if (goal->mark != NOWHERE && summary->marks[goal->mark].latency.count > 0) {
        const LatencySummary *latency = &summary->marks[goal->mark].latency;
        least = MIN(least, (double)latency->count * (double)latency->p50 / 10);
    } else if (goal->pacer != NOWHERE) {
        least = 0;
    }
    return total > 0 && total >= least ? leading_end(scenario, summary, goal, largest)
                                       : leader_without_stalls(scenario, summary, goal);
}

int diagnosis_focus(Diagnosis *diagnosis, Summary *summary, const char *mark, const char *metric,
                    Observer *observers[DIAGNOSIS_OBSERVERS])
{
    const Scenario *scenario = diagnosis->scenario;
    diagnosis->summary = summary;
    diagnosis->goal = goal_choose(scenario, summary, mark, metric);
    EndRef end = central_end(scenario, summary, &diagnosis->goal);
    diagnosis->connection = end.connection;
    diagnosis->sender = end.side;
    first_marks_init(&diagnosis->first_marks, scenario, diagnosis->goal.mark);
    observers[0] = &diagnosis->first_marks.observer;
    if (end.connection == NOWHERE)
        return 1;
    diagnosis->time_use = time_use_new(scenario, end.connection);
    observers[1] = time_use_observer(diagnosis->time_use);
    return 2;
}

void diagnosis_finish(Diagnosis *diagnosis, StallCause main_cause)
{
    const Summary *summary = diagnosis->summary;
    diagnosis->main_cause = main_cause;
    if (diagnosis->connection == NOWHERE) {
        diagnosis->time.used[USE_APPLICATION] = time_to_s(summary->end - summary->start);
        return;
    }
    diagnosis->time = time_use_finish(diagnosis->time_use, summary);
    diagnosis->typical =
        stall_examples_typical(diagnosis->examples, diagnosis->connection, main_cause);
    const DirectionSummary *from = summary->connections[diagnosis->connection].from;
    if (diagnosis->typical)
        diagnosis->sender = diagnosis->typical->place.side;
    else
        diagnosis->sender = from[SIDE_SERVER].bytes > from[SIDE_CLIENT].bytes;
}
