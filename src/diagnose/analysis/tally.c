#include "diagnose/analysis/tally.h"

/* The shares of the time by which the summary and `explain` judge a run. */
#define NOTICEABLE 0.01
#define MINOR 0.1
#define SATURATED 0.85

/* Wraps round, since the times of a damaged file can add up to anything. */
static void add(int64_t *sum, int64_t amount, int sign)
{
    *sum = (int64_t)((uint64_t)*sum + (uint64_t)amount * (uint64_t)sign);
}

void tally_add(Tally *tally, const Tally *other, int sign)
{
    add(&tally->duration, other->duration, sign);
    add(&tally->packets, other->packets, sign);
    add(&tally->turns, other->turns, sign);
    add(&tally->pauses, other->pauses, sign);
    add(&tally->timer_waits, other->timer_waits, sign);
    add(&tally->idle, other->idle, sign);
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
        add(&tally->bytes[side], other->bytes[side], sign);
        add(&tally->writer_paused[side], other->writer_paused[side], sign);
        add(&tally->reader_paused[side], other->reader_paused[side], sign);
        add(&tally->on_link[side], other->on_link[side], sign);
        add(&tally->link_busy[side], other->link_busy[side], sign);
        for (int cause = 0; cause < CAUSE_COUNT; cause++) {
            add(&tally->stall_count[side][cause], other->stall_count[side][cause], sign);
            add(&tally->stalled[side][cause], other->stalled[side][cause], sign);
        }
        for (int limit = 0; limit < SEND_LIMIT_COUNT; limit++)
            add(&tally->in_round_trips[side][limit], other->in_round_trips[side][limit], sign);
    }
}

int64_t tally_bytes(const Tally *tally)
{
    return tally->bytes[SIDE_CLIENT] + tally->bytes[SIDE_SERVER];
}

int64_t tally_stall_count(const Tally *tally)
{
    int64_t count = 0;
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        count += tally->stall_count[SIDE_CLIENT][cause] + tally->stall_count[SIDE_SERVER][cause];
    return count;
}

SimTime tally_stalled_by(const Tally *tally, StallCause cause)
{
    return tally->stalled[SIDE_CLIENT][cause] + tally->stalled[SIDE_SERVER][cause];
}

SimTime tally_stalled(const Tally *tally)
{
    SimTime stalled = 0;
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        stalled += tally_stalled_by(tally, cause);
    return stalled;
}

SimTime tally_writers_paused(const Tally *tally)
{
    return tally->writer_paused[SIDE_CLIENT] + tally->writer_paused[SIDE_SERVER];
}

Side busier_side(const Tally *tally)
{
    return tally->bytes[SIDE_SERVER] > tally->bytes[SIDE_CLIENT];
}

double tally_stalled_share(const Tally *tally)
{
    return tally->duration > 0 ? (double)tally_stalled(tally) / (double)tally->duration : 0;
}

double tally_bytes_per_s(const Tally *tally)
{
    return tally->duration > 0 ? (double)tally_bytes(tally) / time_to_s(tally->duration) : 0;
}

static StallCause find_main_cause(const Tally *tally)
{
    StallCause most = 0;
    for (int cause = 1; cause < CAUSE_COUNT; cause++) {
        if (tally_stalled_by(tally, cause) > tally_stalled_by(tally, most))
            most = cause;
    }
    double stalled = (double)tally_stalled(tally);
    bool matters = stalled > 0 && stalled >= NOTICEABLE * (double)(tally->duration - tally->idle);
    return matters ? most : CAUSE_NONE;
}

static SendLimit what_holds_back(const Tally *tally, Side sender, SimTime whole)
{
    const SimTime *held = tally->in_round_trips[sender];
    SendLimit most = SEND_LIMIT_NONE;
    SimTime longest = 0;
    for (int limit = 0; limit < SEND_LIMIT_COUNT; limit++) {
        if (limit != SEND_LIMIT_NONE && held[limit] > longest) {
            most = limit;
            longest = held[limit];
        }
    }
    return longest >= whole / 4 ? most : SEND_LIMIT_NONE;
}

static void find_limit(const Tally *tally, bool on_loopback, Verdict *verdict)
{
    SimTime whole = tally->duration - tally_stalled(tally);
    SimTime paused[2];
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++)
        paused[side] = tally->writer_paused[side] + tally->reader_paused[side];
    verdict->slow_end = paused[SIDE_SERVER] > paused[SIDE_CLIENT];
    if (whole <= 0) {
        verdict->limit = BOTTLENECK_OTHER;
    } else if ((double)MAX(tally->link_busy[0], tally->link_busy[1]) >= SATURATED * (double)whole) {
        verdict->limit = BOTTLENECK_LINK;
    } else if (paused[SIDE_CLIENT] + paused[SIDE_SERVER] > whole / 2) {
        verdict->limit = BOTTLENECK_APPLICATION;
    } else if (on_loopback) {
        /* A packet takes no time there but that of the CPU which carries it. */
        verdict->limit = BOTTLENECK_CPU;
    } else {
        verdict->limit = BOTTLENECK_ROUND_TRIPS;
        verdict->held_by = what_holds_back(tally, verdict->side, whole);
    }
}

Verdict tally_verdict(const Tally *tally, bool on_loopback)
{
    StallCause cause = find_main_cause(tally);
    Verdict verdict = {.main_cause = cause, .limit = BOTTLENECK_STALLS};
    if (cause == CAUSE_NONE)
        verdict.side = busier_side(tally);
    else
        verdict.side = tally->stalled[SIDE_SERVER][cause] > tally->stalled[SIDE_CLIENT][cause];
    if (cause == CAUSE_NONE || tally_stalled_share(tally) < MINOR)
        find_limit(tally, on_loopback, &verdict);
    return verdict;
}
