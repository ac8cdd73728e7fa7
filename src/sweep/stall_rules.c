#include "sweep/stall_rules.h"

/* Stalls at one end with the same rules. */
typedef struct StallKind {
    Place place;
    StallRecord latest;
    int64_t count;
    SimTime total;
} StallKind;

/* How often data held by the rule `hold` was released by an ACK that the rule `ack` sent. */
typedef struct Release {
    Reason hold;
    Reason ack;
    int64_t count;
} Release;

/* One end of a connection's first copy. */
typedef struct End {
    Reason hold; /* of the data that waits now */
    int64_t held_seq;
    Reason last_sent;
    GArray *releases;
} End;

struct StallRules {
    Observer observer;
    SimTime warmup;
    GArray *kinds;
    End *ends; /* two for each connection */
    int end_count;
};

static End *end_at(const StallRules *rules, int connection, Side side)
{
    return &rules->ends[2 * connection + (int)side];
}

static StallKind *find_kind(const StallRules *rules, Place place, const StallRecord *stall)
{
    for (guint i = 0; i < rules->kinds->len; i++) {
        StallKind *kind = &g_array_index(rules->kinds, StallKind, i);
        const StallRecord *known = &kind->latest;
        if (kind->place.connection == place.connection && kind->place.side == place.side &&
            known->cause == stall->cause && known->hold == stall->hold &&
            known->writer == stall->writer && known->on_arrival == stall->on_arrival &&
            known->on_read == stall->on_read && known->drop == stall->drop)
            return kind;
    }
    return NULL;
}

static void note_stall(StallRules *rules, const Record *record)
{
    const StallRecord *stall = &record->stall;
    StallKind *kind = find_kind(rules, record->place, stall);
    if (!kind) {
        g_array_append_vals(rules->kinds, &(StallKind){record->place, *stall, 0, 0}, 1);
        kind = &g_array_index(rules->kinds, StallKind, rules->kinds->len - 1);
    }
    if (!stall->unfinished)
        kind->latest = *stall;
    kind->count++;
    kind->total += stall->end - MAX(stall->start, rules->warmup);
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

static void note_sent(StallRules *rules, const Record *record)
{
    Place place = record->place;
    End *end = end_at(rules, place.connection, place.side);
    end->last_sent = record->reason;
    if (end->hold == REASON_NONE || record->segment.seq + record->segment.length <= end->held_seq)
        return;
    if (record->time >= rules->warmup)
        count_release(end, end_at(rules, place.connection, side_other(place.side))->last_sent);
    end->hold = REASON_NONE;
}

static void observe(Observer *observer, const Record *record)
{
    StallRules *rules = (StallRules *)observer;
    if (record->kind == RECORD_STALL) {
        if (record->stall.end >= rules->warmup)
            note_stall(rules, record);
    } else if (record->place.copy == 0 && record->kind == RECORD_SENT) {
        note_sent(rules, record);
    } else if (record->place.copy == 0) {
        End *end = end_at(rules, record->place.connection, record->place.side);
        end->hold = record->reason;
        end->held_seq = record->held.seq;
    }
}

StallRules *stall_rules_new(const Scenario *scenario)
{
    StallRules *rules = g_new(StallRules, 1);
    *rules = (StallRules){
        .observer = {RECORD_BIT(RECORD_STALL) | RECORD_BIT(RECORD_HELD) | RECORD_BIT(RECORD_SENT),
                     observe},
        .warmup = scenario->warmup,
        .kinds = g_array_new(FALSE, FALSE, sizeof(StallKind)),
        .end_count = 2 * scenario->connection_count,
    };
    rules->ends = g_new0(End, rules->end_count);
    for (int i = 0; i < rules->end_count; i++)
        rules->ends[i].releases = g_array_new(FALSE, FALSE, sizeof(Release));
    return rules;
}

void stall_rules_free(StallRules *rules)
{
    for (int i = 0; i < rules->end_count; i++)
        g_array_unref(rules->ends[i].releases);
    g_free(rules->ends);
    g_array_unref(rules->kinds);
    g_free(rules);
}

Observer *stall_rules_observer(StallRules *rules)
{
    return &rules->observer;
}

static const StallKind *most_gained(const StallRules *stalled, const StallRules *unstalled,
                                    StallCause cause)
{
    const StallKind *best = NULL;
    SimTime best_gain = 0;
    for (guint i = 0; i < stalled->kinds->len; i++) {
        const StallKind *kind = &g_array_index(stalled->kinds, StallKind, i);
        const StallKind *before = find_kind(unstalled, kind->place, &kind->latest);
        SimTime gain = kind->total - (before ? before->total : 0);
        if (kind->latest.cause == cause && (!best || gain > best_gain)) {
            best = kind;
            best_gain = gain;
        }
    }
    return best;
}

/* The rule whose ACK most often ends the same hold in the run without the stall. It must do so
 * more than half as often as the stall occurs in the other run. */
static Reason usual_release(const StallRules *unstalled, const StallKind *kind)
{
    if (kind->place.connection == NOWHERE)
        return REASON_NONE;
    const GArray *releases = end_at(unstalled, kind->place.connection, kind->place.side)->releases;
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
    if (stall->cause == CAUSE_CPU_QUOTA)
        return REASON_WAIT_QUOTA;
    if (stall->drop != REASON_NONE)
        return stall->drop;
    bool by_writer = stall->cause == CAUSE_SNDBUF_DELAYED_ACK || stall->cause == CAUSE_TICK_SLEEP;
    return (by_writer && stall->writer != REASON_NONE) || stall->hold == REASON_NONE ? stall->writer
                                                                                     : stall->hold;
}

bool stall_rules_compare(const StallRules *stalled, const StallRules *unstalled, StallCause cause,
                         RuleChange *change)
{
    const StallKind *kind = most_gained(stalled, unstalled, cause);
    if (!kind)
        return false;
    const StallRecord *stall = &kind->latest;
    Reason wait = waiting_rule(stall);
    Reason delay = stall->on_arrival == REASON_DELAY_LEFT_TO_READ && stall->on_read != REASON_NONE
                       ? stall->on_read
                       : stall->on_arrival;
    bool waits_for_ack = stall->released_by == TIMER_DELAYED_ACK && delay != REASON_NONE;
    Reason instead =
        waits_for_ack && wait == stall->hold ? usual_release(unstalled, kind) : REASON_NONE;
    bool ack_flips = instead != REASON_NONE || (waits_for_ack && wait == REASON_NONE);
    *change =
        (RuleChange){kind->place, *stall, kind->count, wait, ack_flips ? delay : wait, instead};
    return true;
}
