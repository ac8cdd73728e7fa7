#include "sweep/cliff_evidence.h"

/* Stalls at one end with the same rules. */
typedef struct StallKind {
    Place place;
    StallRecord latest;
    int64_t count;
    SimTime total;
} StallKind;

/* How often a hold at one end was over after an ACK that was sent by one rule. */
typedef struct Release {
    Reason hold;
    Reason ack;
    int64_t count;
} Release;

/* In a connection's first copy. */
typedef struct End {
    Reason hold; /* of the data that waits now */
    int64_t held_seq;
    Reason last_sent;
    GArray *releases;
} End;

struct Evidence {
    Observer observer;
    SimTime warmup;
    GArray *kinds;
    End *ends; /* two for each connection */
    int end_count;
};

static End *end_at(const Evidence *evidence, int connection, Side side)
{
    return &evidence->ends[2 * connection + (int)side];
}

static StallKind *find_kind(const Evidence *evidence, Place place, const StallRecord *stall)
{
    for (guint i = 0; i < evidence->kinds->len; i++) {
        StallKind *kind = &g_array_index(evidence->kinds, StallKind, i);
        const StallRecord *known = &kind->latest;
        if (kind->place.connection == place.connection && kind->place.side == place.side &&
            known->cause == stall->cause && known->hold == stall->hold &&
            known->writer == stall->writer && known->on_arrival == stall->on_arrival &&
            known->on_read == stall->on_read && known->drop == stall->drop)
            return kind;
    }
    return NULL;
}

static void note_stall(Evidence *evidence, const Record *record)
{
    const StallRecord *stall = &record->stall;
    StallKind *kind = find_kind(evidence, record->place, stall);
    if (!kind) {
        g_array_append_vals(evidence->kinds, &(StallKind){record->place, *stall, 0, 0}, 1);
        kind = &g_array_index(evidence->kinds, StallKind, evidence->kinds->len - 1);
    }
    if (!stall->unfinished)
        kind->latest = *stall;
    kind->count++;
    kind->total += stall->end - MAX(stall->start, evidence->warmup);
}

static void count_release(End *end, Reason ack)
{
    for (guint i = 0; i < end->releases->len; i++) {
        Release *release = &g_array_index(end->releases, Release, i);
        if (release->hold == end->hold && release->ack == ack) {
            release->count++;
            return;
        }
    }
    g_array_append_vals(end->releases, &(Release){end->hold, ack, 1}, 1);
}

static void note_sent(Evidence *evidence, const Record *record)
{
    Place place = record->place;
    End *end = end_at(evidence, place.connection, place.side);
    end->last_sent = record->reason;
    if (end->hold == REASON_NONE || record->segment.seq + record->segment.length <= end->held_seq)
        return;
    if (record->time >= evidence->warmup)
        count_release(end, end_at(evidence, place.connection, side_other(place.side))->last_sent);
    end->hold = REASON_NONE;
}

static void observe(Observer *observer, const Record *record)
{
    Evidence *evidence = (Evidence *)observer;
    if (record->kind == RECORD_STALL) {
        if (record->stall.end >= evidence->warmup)
            note_stall(evidence, record);
    } else if (record->place.copy == 0 && record->kind == RECORD_SENT) {
        note_sent(evidence, record);
    } else if (record->place.copy == 0) {
        End *end = end_at(evidence, record->place.connection, record->place.side);
        end->hold = record->reason;
        end->held_seq = record->held.seq;
    }
}

Evidence *evidence_new(const Scenario *scenario)
{
    Evidence *evidence = g_new(Evidence, 1);
    *evidence = (Evidence){
        .observer = {RECORD_BIT(RECORD_STALL) | RECORD_BIT(RECORD_HELD) | RECORD_BIT(RECORD_SENT),
                     observe},
        .warmup = scenario->warmup,
        .kinds = g_array_new(FALSE, FALSE, sizeof(StallKind)),
        .end_count = 2 * scenario->connection_count,
    };
    evidence->ends = g_new0(End, evidence->end_count);
    for (int i = 0; i < evidence->end_count; i++)
        evidence->ends[i].releases = g_array_new(FALSE, FALSE, sizeof(Release));
    return evidence;
}

void evidence_free(Evidence *evidence)
{
    for (int i = 0; i < evidence->end_count; i++)
        g_array_unref(evidence->ends[i].releases);
    g_free(evidence->ends);
    g_array_unref(evidence->kinds);
    g_free(evidence);
}

Observer *evidence_observer(Evidence *evidence)
{
    return &evidence->observer;
}

static const StallKind *most_gained(const Evidence *stalled, const Evidence *calm, StallCause cause)
{
    const StallKind *best = NULL;
    SimTime best_gain = 0;
    for (guint i = 0; i < stalled->kinds->len; i++) {
        const StallKind *kind = &g_array_index(stalled->kinds, StallKind, i);
        const StallKind *before = find_kind(calm, kind->place, &kind->latest);
        SimTime gain = kind->total - (before ? before->total : 0);
        if (kind->latest.cause == cause && (!best || gain > best_gain)) {
            best = kind;
            best_gain = gain;
        }
    }
    return best;
}

/* The usual prompt end of this hold, if it is about as common as the stall is in the other run. */
static Reason usual_release(const Evidence *calm, const StallKind *kind)
{
    if (kind->place.connection == NOWHERE)
        return REASON_NONE;
    const GArray *releases = end_at(calm, kind->place.connection, kind->place.side)->releases;
    Release best = {.ack = REASON_NONE, .count = kind->count / 2};
    for (guint i = 0; i < releases->len; i++) {
        Release release = g_array_index(releases, Release, i);
        if (release.hold == kind->latest.hold && release.ack != REASON_ACK_TIMER &&
            release.count > best.count)
            best = release;
    }
    return best.ack;
}

static Reason waiting_rule(const StallRecord *stall)
{
    if (stall->cause == CAUSE_RUN_QUEUE)
        return REASON_WAIT_CPU;
    if (stall->drop != REASON_NONE)
        return stall->drop;
    bool by_writer = stall->cause == CAUSE_SNDBUF_DELAYED_ACK || stall->cause == CAUSE_TICK_SLEEP;
    return (by_writer && stall->writer != REASON_NONE) || stall->hold == REASON_NONE ? stall->writer
                                                                                     : stall->hold;
}

bool evidence_compare(const Evidence *stalled, const Evidence *calm, StallCause cause, Flip *flip)
{
    const StallKind *kind = most_gained(stalled, calm, cause);
    if (!kind)
        return false;
    const StallRecord *stall = &kind->latest;
    Reason wait = waiting_rule(stall);
    Reason delay = stall->on_arrival == REASON_DELAY_LEFT_TO_READ && stall->on_read != REASON_NONE
                       ? stall->on_read
                       : stall->on_arrival;
    bool waits_for_ack = stall->released_by == TIMER_DELAYED_ACK && delay != REASON_NONE;
    Reason instead = waits_for_ack && wait == stall->hold ? usual_release(calm, kind) : REASON_NONE;
    bool ack_flips = instead != REASON_NONE || (waits_for_ack && wait == REASON_NONE);
    *flip = (Flip){kind->place, *stall, kind->count, wait, ack_flips ? delay : wait, instead};
    return true;
}
