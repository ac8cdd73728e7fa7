#include "explain/limit.h"

#include <math.h>

/* Shares of the time. */
#define NOTHING 0.05
#define MINOR 0.1
#define MAJOR \
    0.25 /* a fault that accounts for this much comes before what cannot be done without */

typedef struct Case {
    const Diagnosis *diagnosis;
    const Figures *before;
    const Experiment *experiments;
    double best_cure;
} Case;

const Gain *limit_gain(const Diagnosis *diagnosis, bool by_latency, const Effect *effect)
{
    if (diagnosis->goal.metric)
        return &effect->metric;
    return by_latency ? &effect->mean : &effect->rate;
}

static double tested_share(const Case *facts, Suspect suspect, bool by_latency)
{
    const Experiment *experiment = &facts->experiments[suspect];
    const Gain *gain = limit_gain(facts->diagnosis, by_latency, &experiment->effect);
    if (!experiment->was_made || (suspect < SUSPECT_ROUND_TRIP && gain->low <= 1))
        return 0;
    return suspect_share(suspect, isnan(gain->value) ? experiment->effect.benefit : gain->value);
}

/* Stalls that no cure ends are judged by their time alone. Those of loss count as loss. */
static double share_of(const Case *facts, Suspect suspect, bool by_latency)
{
    if (suspect != SUSPECT_STALLS)
        return tested_share(facts, suspect, by_latency);
    StallCause cause = facts->before->main_cause;
    double observed = by_latency ? facts->before->stalled_work : facts->before->stalled;
    if (cause == CAUSE_NONE || (cause == CAUSE_LOSS && facts->experiments[SUSPECT_LOSS].was_made))
        return 0;
    if (!facts->experiments[SUSPECT_STALLS].was_made)
        return observed;
    double tested = tested_share(facts, suspect, by_latency);
    return facts->before->stalled_work < MINOR ? MIN(tested, observed) : tested;
}

static Suspect largest(const double *shares, Suspect from, Suspect end)
{
    Suspect best = from;
    for (Suspect suspect = from; suspect < end; suspect++)
        best = shares[suspect] > shares[best] ? suspect : best;
    return best;
}

static Suspect leading_suspect(const Case *facts, bool by_latency)
{
    double shares[SUSPECT_COUNT];
    for (Suspect suspect = 0; suspect < SUSPECT_COUNT; suspect++)
        shares[suspect] = share_of(facts, suspect, by_latency);
    /* Pauses are no part of the latency, and change it only by way of TCP. */
    if (by_latency)
        shares[SUSPECT_PAUSES] = 0;
    /* Others are not to blame for what a cure of one's own would win back. */
    if (shares[SUSPECT_COMPETITORS] <= suspect_share(SUSPECT_STALLS, facts->best_cure) &&
        facts->before->main_cause != CAUSE_NONE && facts->before->stalled_work >= MINOR)
        shares[SUSPECT_COMPETITORS] = 0;
    Suspect fault = largest(shares, SUSPECT_STALLS, SUSPECT_ROUND_TRIP);
    if (shares[fault] >= MAJOR)
        return fault;
    Suspect any = largest(shares, SUSPECT_STALLS, SUSPECT_COUNT);
    return shares[any] >= MINOR ? any : SUSPECT_COUNT;
}

double link_busy_share(const Diagnosis *diagnosis)
{
    return route_busy_share(diagnosis->scenario, diagnosis->summary, diagnosis->connection);
}

static Bottleneck kind_of(const Diagnosis *diagnosis, Suspect suspect)
{
    switch (suspect) {
    case SUSPECT_STALLS:
        return BOTTLENECK_STALLS;
    case SUSPECT_LOSS:
    case SUSPECT_REORDERING:
        return BOTTLENECK_LOSS;
    case SUSPECT_QUOTA:
        return diagnosis->main_cause == CAUSE_CPU_QUOTA ? BOTTLENECK_STALLS : BOTTLENECK_CPU;
    case SUSPECT_COMPETITORS:
        if (diagnosis->main_cause == CAUSE_RUN_QUEUE)
            return BOTTLENECK_STALLS;
        return link_busy_share(diagnosis) >= BUSY ? BOTTLENECK_LINK : BOTTLENECK_CPU;
    case SUSPECT_ROUND_TRIP:
        return BOTTLENECK_ROUND_TRIPS;
    case SUSPECT_LINK_RATE:
        return BOTTLENECK_LINK;
    case SUSPECT_CPU:
        return BOTTLENECK_CPU;
    case SUSPECT_WORK:
    case SUSPECT_PAUSES:
        return BOTTLENECK_APPLICATION;
    default:
        return BOTTLENECK_OTHER;
    }
}

/* What holds the sender back for a quarter of the time that the programs leave to TCP. */
static SendLimit main_send_limit(const Diagnosis *diagnosis)
{
    const double *limited = diagnosis->time.ends[diagnosis->sender].limited;
    SendLimit most = SEND_LIMIT_SNDBUF;
    for (SendLimit each = most; each < SEND_LIMIT_COUNT; each++)
        most = limited[each] > limited[most] ? each : most;
    double left = time_to_s(diagnosis->summary->end - diagnosis->summary->start) -
                  diagnosis->time.used[USE_APPLICATION];
    return limited[most] >= MAJOR * left ? most : SEND_LIMIT_NONE;
}

/* A sender that waits for ACKs gains from a faster link or CPU only as they shorten its round trip.
 */
static bool idles_between_windows(const Diagnosis *diagnosis, Suspect suspect)
{
    const EndTime *ends = diagnosis->time.ends;
    double whole = time_to_s(diagnosis->summary->end - diagnosis->summary->start);
    bool may_hide_it =
        suspect == SUSPECT_LINK_RATE || suspect == SUSPECT_CPU || suspect == SUSPECT_COUNT;
    return may_hide_it && diagnosis->scenario->connections[diagnosis->connection].link != NO_LINK &&
           main_send_limit(diagnosis) != SEND_LIMIT_NONE && link_busy_share(diagnosis) < BUSY &&
           MAX(ends[0].on_cpu, ends[1].on_cpu) < BUSY * whole;
}

static bool stalls_are_idle(const Case *facts)
{
    StallCause cause = facts->before->main_cause;
    const Experiment *ended =
        &facts->experiments[cause == CAUSE_LOSS ? SUSPECT_LOSS : SUSPECT_STALLS];
    return cause != CAUSE_NONE && ended->was_made && ended->effect.judgement != JUDGED_HELPFUL &&
           suspect_share(SUSPECT_STALLS, ended->effect.benefit) < 2 * NOTHING;
}

Limit limit_find(const Diagnosis *diagnosis, const Figures *before, const Experiment *experiments,
                 double best_cure)
{
    if (diagnosis->connection == NOWHERE)
        return (Limit){.kind = BOTTLENECK_APPLICATION, .suspect = SUSPECT_WORK};
    if (before->main_cause == CAUSE_DEADLOCK)
        return (Limit){.kind = BOTTLENECK_STALLS, .suspect = SUSPECT_STALLS};
    const Case facts = {diagnosis, before, experiments, best_cure};
    Limit limit = {.suspect = leading_suspect(&facts, false),
                   .stalls_are_idle = stalls_are_idle(&facts)};
    if ((limit.suspect == SUSPECT_PAUSES || limit.suspect == SUSPECT_COUNT) && before->timed > 0 &&
        !diagnosis->goal.metric) {
        Suspect behind = leading_suspect(&facts, true);
        /* A healthy program that rests is limited by its rest. */
        limit.by_latency = behind != SUSPECT_COUNT &&
                           (limit.suspect == SUSPECT_COUNT || behind < SUSPECT_ROUND_TRIP ||
                            behind == SUSPECT_WORK || best_cure > 1);
        limit.suspect = limit.by_latency ? behind : limit.suspect;
    }
    if (idles_between_windows(diagnosis, limit.suspect))
        limit.suspect = SUSPECT_ROUND_TRIP;
    limit.kind = kind_of(diagnosis, limit.suspect);
    if (limit.kind == BOTTLENECK_ROUND_TRIPS)
        limit.held_by = main_send_limit(diagnosis);
    return limit;
}

const char *bottleneck_name(Bottleneck bottleneck)
{
    static const char *const names[] = {"stalls",      "link", "cpu",  "application",
                                        "round-trips", "loss", "other"};
    return names[bottleneck];
}

const char *send_limit_name(SendLimit send_limit)
{
    static const char *const names[] = {"none", "sndbuf", "peer-window", "cwnd", "nagle", "drain"};
    return names[send_limit];
}
