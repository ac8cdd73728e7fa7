#include "explain/trial/meter.h"

#include "explain/observe/explain_words.h"

#include <math.h>
#include <string.h>

#include "summary/summary_walk.h"

#define SETTLED 0.01
#define ENDLESS_COUNT 1000000000

enum {
    FEWEST_REPORTS = 4,
    FEWEST_MARKS = 100,
    EVENTS_A_COPY = 2000,
    PERIODS = 4,               /* of the slowest rhythm, before a run may stop */
    ROUND_TRIPS_A_PERIOD = 25, /* congestion control is slow to settle */
};

/* Sums from time 0. */
typedef struct Reading {
    SimTime time; /* of the latest work */
    double work;
    double packets;
    double timed;
    double latency;
} Reading;

typedef SimTime StallTimes[CAUSE_COUNT];

struct Meter {
    Observer observer;
    const Scenario *scenario;
    const Goal *goal;
    Reading now;
    Reading at_warmup;
    GArray *reports; /* of Reading */
    Histogram all;   /* of the latencies after the warm-up */
    /* Since the reports last doubled: */
    SimTime recent_from;
    Histogram recent;
    StallTimes *recent_stalls; /* by connection */
    SimTime first_mark;        /* stands in for the latency of work that is done only once */
    SimTime *woken;            /* by copy of a pacer without marks; 0 before its first sleep */
    SimTime earliest_stop;
    uint64_t fewest_events;
};

static void add_latency(Meter *meter, SimTime time, SimTime latency)
{
    meter->now.timed++;
    meter->now.latency += (double)latency;
    histogram_add(&meter->recent, latency);
    if (time >= meter->scenario->warmup)
        histogram_add(&meter->all, latency);
}

static void add_work(Meter *meter, SimTime time, int64_t amount)
{
    meter->now.time = time;
    meter->now.work += (double)amount;
}

static void time_between_sleeps(Meter *meter, const Record *record)
{
    if (record->place.process != meter->goal->pacer || record->call.kind != CALL_SLEEP)
        return;
    SimTime *woken = &meter->woken[record->place.process_copy];
    if (record->kind == RECORD_RETURN)
        *woken = record->time;
    else if (*woken > 0)
        add_latency(meter, record->time, record->time - *woken);
}

static void observe(Observer *observer, const Record *record)
{
    Meter *meter = (Meter *)observer;
    int connection = record->place.connection;
    bool counts = connection != NOWHERE && meter->goal->has_connection[connection];
    if (record->kind == RECORD_SENT) {
        meter->now.packets += counts;
    } else if (record->kind == RECORD_READ && counts) {
        add_work(meter, record->time, record->call.bytes);
    } else if (record->kind == RECORD_MARK && record->mark.mark == meter->goal->mark) {
        add_work(meter, record->time, 1);
        meter->first_mark = MIN(meter->first_mark, record->time);
        if (record->mark.latency != NO_LATENCY)
            add_latency(meter, record->time, record->mark.latency);
    } else if (record->kind == RECORD_STALL && counts) {
        meter->recent_stalls[connection][record->stall.cause] +=
            MAX(0, record->stall.end - MAX(record->stall.start, meter->recent_from));
    } else if (record->kind == RECORD_CALL || record->kind == RECORD_RETURN) {
        time_between_sleeps(meter, record);
    }
    if (record->time < meter->scenario->warmup)
        meter->at_warmup = meter->now;
}

static bool goes_on_for_ever(const Step *step)
{
    return step->kind == STEP_FOREVER ||
           ((step->kind == STEP_REPEAT || step->kind == STEP_SPAWN) &&
            step->amount.kind == AMOUNT_FIXED && step->amount.value >= ENDLESS_COUNT);
}

bool scenario_is_steady(const Scenario *scenario)
{
    bool any_leads = false;
    for (int i = 0; i < scenario->process_count; i++) {
        const Program *program = &scenario->processes[i].program;
        bool is_endless = false;
        for (const Step *step = program->steps;
             !is_endless && step < program->steps + program->step_count; step++) {
            any_leads |= goes_on_for_ever(step);
            is_endless = goes_on_for_ever(step) || step->kind == STEP_SERVE ||
                         step->kind == STEP_READ_ALL || step->kind == STEP_RELAY;
            if (step->kind == STEP_REPEAT || step->kind == STEP_EACH)
                step = &program->steps[step->partner];
            else if (step->kind == STEP_SPAWN && step[1].kind == STEP_FOREVER)
                any_leads = is_endless = true;
        }
        if (!is_endless)
            return false;
    }
    return any_leads;
}

static SimTime typical_time(const Amount *amount)
{
    SimTime time = amount->kind == AMOUNT_UNIFORM ? amount->max : amount->value;
    for (int i = 0; i < amount->choice_count; i++)
        time = MAX(time, amount->choices[i].value);
    return time;
}

/* A run that has not been through each of its rhythms says nothing of the rest. */
static SimTime slowest_rhythm(const Scenario *scenario)
{
    SimTime slowest = 0;
    for (int i = 0; i < scenario->connection_count; i++)
        slowest = MAX(slowest, 2 * scenario_route_delay(scenario, i) * ROUND_TRIPS_A_PERIOD);
    for (int i = 0; i < scenario->process_count; i++) {
        const ProcessSpec *process = &scenario->processes[i];
        if (process->group != NO_GROUP)
            slowest = MAX(slowest, scenario->hosts[process->host].groups[process->group].period);
        for (const Step *step = process->program.steps;
             step < process->program.steps + process->program.step_count; step++) {
            if (step->kind == STEP_SLEEP || step->kind == STEP_COMPUTE)
                slowest = MAX(slowest, typical_time(&step->amount));
            slowest = MAX(slowest, step->paced ? typical_time(&step->every) : 0);
        }
    }
    return slowest;
}

Meter *meter_new(const Scenario *scenario, const Goal *goal, bool foresees)
{
    Meter *meter = g_new0(Meter, 1);
    *meter = (Meter){.observer.observe = observe,
                     .scenario = scenario,
                     .goal = goal,
                     .reports = g_array_new(FALSE, FALSE, sizeof(Reading)),
                     .recent_stalls = g_new0(StallTimes, scenario->connection_count),
                     .first_mark = TIME_NEVER,
                     .earliest_stop = foresees ? PERIODS * slowest_rhythm(scenario) : TIME_NEVER};
    if (goal->mark != NOWHERE) {
        meter->observer.kinds = RECORD_BIT(RECORD_MARK);
    } else if (goal->pacer != NOWHERE) {
        meter->observer.kinds = RECORD_BIT(RECORD_CALL) | RECORD_BIT(RECORD_RETURN);
        meter->woken = g_new0(SimTime, scenario->processes[goal->pacer].copies);
    }
    if (foresees)
        meter->observer.kinds |= RECORD_BIT(RECORD_SENT) | RECORD_BIT(RECORD_STALL) |
                                 (goal->mark == NOWHERE ? RECORD_BIT(RECORD_READ) : 0);
    for (int i = 0; i < scenario->connection_count; i++)
        meter->fewest_events += EVENTS_A_COPY * (uint64_t)scenario_connection_copies(scenario, i);
    return meter;
}

void meter_free(Meter *meter)
{
    g_array_unref(meter->reports);
    histogram_clear(&meter->all);
    histogram_clear(&meter->recent);
    g_free(meter->recent_stalls);
    g_free(meter->woken);
    g_free(meter);
}

Observer *meter_observer(Meter *meter)
{
    return &meter->observer;
}

static void set_latencies(Figures *figures, const Histogram *latencies, double mean)
{
    figures->timed = latencies->count;
    figures->mean = latencies->count > 0 ? mean : 0;
    figures->p50 = (double)histogram_percentile(latencies, 50);
    figures->p99 = (double)histogram_percentile(latencies, 99);
}

/* A stall matters at 1% of the time, as in the summary, or at 10% of the work's own time. */
static void set_stalls(const Meter *meter, const StallTimes *stalls, SimTime length, double busy,
                       Figures *figures)
{
    double by_cause[CAUSE_COUNT] = {0};
    double total = 0;
    for (int i = 0; i < meter->scenario->connection_count; i++) {
        double stalled = 0;
        for (int cause = 0; meter->goal->has_connection[i] && cause < CAUSE_COUNT; cause++) {
            stalled += (double)stalls[i][cause];
            by_cause[cause] += (double)stalls[i][cause];
        }
        total += stalled;
        figures->stalled =
            MAX(figures->stalled,
                stalled / (double)MAX(length, 1) / scenario_connection_copies(meter->scenario, i));
    }
    figures->stalled_work = MIN(1, MAX(figures->stalled, busy > 0 ? total / busy : 0));
    figures->main_cause = 0;
    for (StallCause cause = 1; cause < CAUSE_COUNT; cause++) {
        if (by_cause[cause] > by_cause[figures->main_cause])
            figures->main_cause = cause;
    }
    if (figures->stalled < 0.01 && figures->stalled_work < 0.1)
        figures->main_cause = CAUSE_NONE;
}

static Reading between(const Reading *from, const Reading *to)
{
    return (Reading){to->time - from->time, to->work - from->work, to->packets - from->packets,
                     to->timed - from->timed, to->latency - from->latency};
}

/* The sums that the summary would cover, if the run went on as it did in `stretch`. */
static Reading foreseen(const Meter *meter, const Reading *stretch)
{
    const Scenario *scenario = meter->scenario;
    Reading sums = between(&meter->at_warmup, &meter->now);
    double times = (double)(scenario->duration - MAX(meter->now.time, scenario->warmup)) /
                   (double)MAX(stretch->time, 1);
    sums.work += times * stretch->work;
    sums.packets += times * stretch->packets;
    sums.timed += times * stretch->timed;
    sums.latency += times * stretch->latency;
    return sums;
}

static bool agree(double one, double other)
{
    return fabs(one - other) <= SETTLED * other;
}

/* Each of the last three quarters of the run has to lead to the same figures. */
static bool has_settled(const Meter *meter, const Reading *sums)
{
    const Reading *reports = (const Reading *)meter->reports->data;
    guint quarter = meter->reports->len / 4;
    for (guint from = quarter - 1; from + quarter < meter->reports->len; from += quarter) {
        const Reading stretch = between(&reports[from], &reports[from + quarter]);
        const Reading other = foreseen(meter, &stretch);
        if (stretch.work < FEWEST_MARKS || !agree(other.work, sums->work) ||
            !agree(other.latency / MAX(other.timed, 1), sums->latency / MAX(sums->timed, 1)))
            return false;
    }
    return true;
}

bool meter_foresee(Meter *meter, SimTime now, uint64_t events, Figures *figures)
{
    g_array_append_val(meter->reports, meter->now);
    guint count = meter->reports->len;
    if (count & (count - 1))
        return false;
    bool settled = false;
    if (count >= FEWEST_REPORTS && now >= meter->earliest_stop && events >= meter->fewest_events) {
        const Reading half =
            between(&g_array_index(meter->reports, Reading, count / 2 - 1), &meter->now);
        const Reading sums = foreseen(meter, &half);
        settled = has_settled(meter, &sums);
        *figures = (Figures){.rate = sums.work /
                                     time_to_s(meter->scenario->duration - meter->scenario->warmup),
                             .work = sums.work,
                             .packets = sums.packets / sums.work,
                             .metric = NAN,
                             .ran_out = true,
                             .until = now,
                             .events = events};
        set_latencies(figures, &meter->recent, sums.latency / MAX(sums.timed, 1));
        set_stalls(meter, meter->recent_stalls, now - meter->recent_from, half.latency, figures);
    }
    meter->recent_from = now;
    histogram_clear(&meter->recent);
    for (int i = 0; i < meter->scenario->connection_count; i++)
        memset(meter->recent_stalls[i], 0, sizeof(StallTimes));
    return settled;
}

Figures meter_finish(const Meter *meter, const Summary *summary)
{
    const Scenario *scenario = meter->scenario;
    int64_t work = goal_work(meter->goal, scenario, summary);
    Figures figures = {.rate = summary_per_s(summary, work),
                       .work = (double)work,
                       .metric = NAN,
                       .ran_out = summary->end >= scenario->duration,
                       .until = summary->end,
                       .events = summary->events};
    g_autofree StallTimes *stalls = g_new0(StallTimes, scenario->connection_count);
    for (int i = 0; i < scenario->connection_count; i++) {
        const DirectionSummary *from = summary->connections[i].from;
        if (meter->goal->has_connection[i]) {
            figures.packets += (double)(from[0].segments + from[1].segments);
            figures.has_drops |= from[0].drops + from[1].drops > 0;
            figures.lost_clients |= listener_resets_clients(scenario, summary, i);
        }
        for (StallCause cause = 0; cause < CAUSE_COUNT; cause++)
            stalls[i][cause] = connection_stalled(&summary->connections[i], cause);
    }
    figures.packets = work > 0 ? figures.packets / (double)work : NAN;
    const Reading sums = between(&meter->at_warmup, &meter->now);
    set_latencies(&figures, &meter->all, sums.latency / MAX(sums.timed, 1));
    set_stalls(meter, stalls, summary->end - summary->start, sums.latency, &figures);
    if (figures.timed == 0 && work > 0 && meter->first_mark != TIME_NEVER) {
        figures.timed = 1;
        figures.mean = figures.p50 = figures.p99 = (double)meter->first_mark;
    }
    SummaryValue value;
    if (meter->goal->metric && summary_find(scenario, summary, meter->goal->metric, &value))
        figures.metric = summary_value_number(value);
    return figures;
}
