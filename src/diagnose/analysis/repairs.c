/* Tells the retransmissions and probes that ended a stall from those that ACKs clocked out, and
 * from those that were needless. */
#include "diagnose/analysis/rules.h"

enum {
    MOST_LOOK_AHEAD = 256
};

static const TracePacket *look_ahead_end(const Follower *follower, const TracePacket *packet)
{
    int left = follower->count - (int)(packet - follower->packets);
    return packet + MIN(left, MOST_LOOK_AHEAD);
}

const TracePacket *answer_to(const Follower *follower, const TracePacket *packet)
{
    SimTime echo = follower->connection->path[side_other(packet->side)].echo;
    const TracePacket *end = look_ahead_end(follower, packet);
    for (const TracePacket *later = packet + 1; later < end; later++) {
        if (later->side != packet->side && later->time - packet->time >= echo - echo / 32)
            return later;
    }
    return NULL;
}

const TracePacket *data_after(const Follower *follower, const TracePacket *packet)
{
    const TracePacket *end = look_ahead_end(follower, packet);
    for (const TracePacket *later = packet + 1; later < end; later++) {
        if (later->length > 0)
            return later;
    }
    return NULL;
}

/* RFC 8985 7.2: the shortest timer is the probe's, of two round trips and a little. */
static bool only_a_timer_explains(const Sending *sending)
{
    SimTime round_trip = captured_round_trip(sending->follower->connection);
    SimTime least = MAX(round_trip, 4 * TIME_MS);
    if (captured_one_way(sending->follower->connection))
        least = 200 * TIME_MS;
    return sending_silence(sending) >=
           least + 2 * link_time(sending->path, MAX(sending->path->mss, sending->packet->length));
}

static bool comes_promptly(const Sending *sending, const TracePacket *answer)
{
    const PathEnd *peer = &sending->follower->connection->path[answer->side];
    SimTime due = peer->echo + peer->echo / 4 + link_time(sending->path, sending->packet->length);
    return answer->time - sending->packet->time <= due + TIME_MS;
}

/* The sender had more to send, and the answer let it. */
static bool releases_new_data(const Sending *sending, const TracePacket *answer)
{
    const TracePacket *next = answer ? data_after(sending->follower, answer) : NULL;
    return next && next->side == sending->packet->side &&
           next->seq >= MAX(sending->sender->next, packet_end(sending->packet)) &&
           comes_promptly(sending, answer) &&
           follows_at_once(sending->follower->connection, answer, next);
}

static Hole *hole_for(const Sending *sending)
{
    Sender *sender = sending->sender;
    for (int i = 0; i < MIN(sender->hole_count, MOST_HOLES); i++) {
        const SeqRange *range = &sender->holes[i].range;
        if (sending->packet->seq >= range->start && sending->packet->seq < range->end)
            return &sender->holes[i];
    }
    return NULL;
}

static bool fills_a_hole(const Sending *sending)
{
    return hole_for(sending) != NULL;
}

/* A resend has a later timestamp than the packet that showed the hole, or else comes a round trip
 * after it. Without timestamps, one that an earlier hole has prompted can be mistaken. */
static bool was_sent_before(const Sending *sending, const Hole *hole)
{
    const TracePacket *packet = sending->packet;
    int32_t younger = packet->timestamps ? (int32_t)(packet->ts_value - hole->ts_value) : 0;
    SimTime round_trip = captured_round_trip(sending->follower->connection);
    return younger < 0 || (younger == 0 && packet->time - hole->opened < round_trip / 4 * 3);
}

bool take_if_reordered(const Sending *sending)
{
    const TracePacket *packet = sending->packet;
    Hole *hole = hole_for(sending);
    if (!hole || !was_sent_before(sending, hole))
        return false;
    if (packet->seq == hole->range.start)
        hole->range.start = packet_end(packet);
    sending->habits->reordered++;
    sending->habits->lateness += CLAMP(
        packet->time - hole->opened + link_time(sending->path, packet->length), 0, LONGEST_QUEUE);
    return true;
}

/* A stack without SACK cannot report a duplicate (RFC 2883), and its ACK timer may be slower than
 * the sender's own. A lone short segment then needs no loss to be sent twice. */
bool overtakes_delayed_ack(const Sending *sending)
{
    const TracePacket *packet = sending->packet;
    const Greeting *greetings = sending->follower->connection->greetings;
    const Greeting *peer = &greetings[side_other(packet->side)];
    const TracePacket *answer = answer_to(sending->follower, packet);
    bool could_offer = packet->side == SIDE_SERVER || greetings[SIDE_CLIENT].sack_permitted;
    return peer->seen && !peer->options_cut && could_offer && !peer->sack_permitted &&
           sending->is_short && packet->seq == sending->sender->acked &&
           packet_end(packet) == sending->sender->next && !fills_a_hole(sending) &&
           sending->habits->repairs == 0 &&
           packet->time - sending->sender->last.time < LONGEST_ACK_TIMER &&
           releases_new_data(sending, answer);
}

/* Early Linux has no probe, so it was waiting for an ACK that got lost. */
static StallCause cause_of_needless_copy(const Sending *sending)
{
    return has_small_unscaled_syn(sending) ? CAUSE_LOSS : CAUSE_TAIL_LOSS_PROBE;
}

/* CAUSE_NONE if the first copy had arrived, and nothing waited for its ACK. */
static StallCause cause_of_repeat(const Sending *sending)
{
    const CapturedConnection *connection = sending->follower->connection;
    const TracePacket *packet = sending->packet;
    const Sender *sender = sending->sender;
    const TracePacket *answer = answer_to(sending->follower, packet);
    if (packet->flags & TCP_SYN && (!answer || sender->acked > 0))
        return CAUSE_NONE;
    /* The server's host had the first copy, and no socket to give it to. */
    bool unaccepted = sender->acked <= 1 && sending->peer->next <= 1 && packet->seq <= 1 &&
                      connection->greetings[SIDE_CLIENT].seen && !fills_a_hole(sending);
    if (packet->side == SIDE_CLIENT && unaccepted && captured_near(connection, SIDE_SERVER) &&
        (sending->peer->next == 0 || (packet->length > 0 && !(answer && answer->duplicate_sack))))
        return CAUSE_LISTEN_OVERFLOW;
    if (packet->flags & TCP_SYN)
        return CAUSE_LOSS;
    if (fills_a_hole(sending))
        return CAUSE_LOSS;
    if (sender->acked >= packet_end(packet)) {
        bool reply_lost = sending->peer->next > sending->peer->acked;
        return reply_lost || releases_new_data(sending, answer) ? CAUSE_LOSS : CAUSE_NONE;
    }
    bool starved = window_is_used_up(sending, &sender->news);
    bool complete = answer && answer->ack >= sender->next;
    if (complete && starved && (answer->window == 0 || !comes_promptly(sending, answer)))
        return CAUSE_NONE;
    if (complete && answer->duplicate_sack)
        return !starved && releases_new_data(sending, answer) ? cause_of_needless_copy(sending)
                                                              : CAUSE_NONE;
    if (!answer && starved)
        return CAUSE_NONE;
    /* The first copy got as far as the receiver's host. */
    if (captured_near(connection, side_other(packet->side)) && sender->hole_count == 0)
        return answer && answer->ack > sender->acked ? CAUSE_RECEIVE_OVERFLOW : CAUSE_NONE;
    bool withdrawn = sender->news.acked > 0 && sender->news.edge < sender->next;
    return withdrawn && connection->path[side_other(packet->side)].window_shift_known
               ? CAUSE_RECEIVE_OVERFLOW
               : CAUSE_LOSS;
}

Wait wait_of_repeated_data(const Sending *sending)
{
    const TracePacket *packet = sending->packet;
    Wait none = {.kind = WAIT_FOR_ACKS};
    /* A card's large packet and its segments are both seen under `-i any`. */
    if (packet->tap != sending->sender->last.tap && packet->length > 0)
        return none;
    StallCause cause = packet->needless ? CAUSE_NONE : cause_of_repeat(sending);
    sending->habits->retransmits++;
    sending->habits->repeated_syns += (packet->flags & TCP_SYN) != 0;
    if (cause == CAUSE_LOSS) {
        sending->habits->repairs++;
        sending->sender->repaired_to = packet_end(packet);
    }
    if (cause == CAUSE_NONE || !only_a_timer_explains(sending))
        return none;
    sending->sender->flights = 0;
    return wait_for_timer(cause, sending_silence(sending));
}

/* RFC 8985 7.3: with data unsent, the probe is a new segment. */
StallCause cause_of_probe(const Sending *sending)
{
    const Sender *sender = sending->sender;
    const TracePacket *packet = sending->packet;
    bool follows_gap = packet->seq > sender->next;
    if (packet->length > sending->path->mss || sender->last.length == 0 || sender->last_is_short ||
        sender->has_unanswered_data || (sender->news.acked >= sender->next && !follows_gap) ||
        !only_a_timer_explains(sending))
        return CAUSE_NONE;
    const TracePacket *answer = answer_to(sending->follower, packet);
    if (!answer || !comes_promptly(sending, answer))
        return CAUSE_NONE;
    if (answer->ack < packet->seq)
        return answer->sack ? CAUSE_LOSS : CAUSE_NONE;
    return !follows_gap && releases_new_data(sending, answer) ? CAUSE_TAIL_LOSS_PROBE : CAUSE_NONE;
}
