/* Why new data did not come sooner. Packets do not show the writes. But data that TCP held leaves
 * the moment that the obstacle goes, and a program's own pause ends at no such moment. */
#include "diagnose/analysis/rules.h"

/* Linux's least retransmission timeout, which also runs the persist timer and ends a cork. */
#define LEAST_TIMEOUT (200 * TIME_MS)
/* A shorter pause is the kernel's own work. */
#define LEAST_PAUSE (30 * TIME_US)

bool follows_at_once(const CapturedConnection *connection, const TracePacket *trigger,
                     const TracePacket *packet)
{
    const PathEnd *path = &connection->path[packet->side];
    SimTime reaction = packet->time - trigger->time - path->echo;
    SimTime allowed = TIME_MS + path->echo / 8 + link_time(path, packet->length);
    return reaction <= allowed + (trigger->late ? MIN(trigger->ack_delay / 16, 3 * TIME_MS) : 0);
}

int64_t full_segment(const Follower *follower, Side side)
{
    const PathEnd *paths = follower->connection->path;
    int64_t half = follower->senders[side].largest_offer / 2;
    bool caps = paths[side_other(side)].window_shift_known && half > 0;
    return caps ? MIN(paths[side].mss, half) : paths[side].mss;
}

/* A guessed scale is right only if the window is a few segments. */
static bool window_is_known(const Sending *sending, const PeerNews *news)
{
    const PathEnd *peer = &sending->follower->connection->path[side_other(sending->packet->side)];
    return news->acked > 0 && (peer->window_shift_known || news->window == 0 ||
                               news->window >= 3 * (int64_t)sending->path->mss);
}

bool window_is_used_up(const Sending *sending, const PeerNews *news)
{
    int64_t full = full_segment(sending->follower, sending->packet->side);
    return window_is_known(sending, news) && news->edge - sending->sender->next < full;
}

/* The data did not fit until a packet opened the window, and then it left at once. */
static bool waited_for_window(const Sending *sending)
{
    const Sender *sender = sending->sender;
    return window_is_known(sending, &sender->before_permit) &&
           sender->before_permit.edge < packet_data_end(sending->packet) &&
           sender->permit.time + sending->path->echo + sending->path->echo / 32 + TIME_MS >=
               sender->last.time &&
           follows_at_once(sending->follower->connection, &sender->permit, sending->packet) &&
           sender->last.seq + sender->last.length <= sender->before_permit.edge;
}

/* A receiver acknowledges two segments at once unless they lie unread, and a window that unread
 * data has shrunk varies with the reading. */
static bool reader_opened_window(const Sending *sending)
{
    const CapturedConnection *connection = sending->follower->connection;
    const TracePacket *permit = &sending->sender->permit;
    const PeerNews *before = &sending->sender->before_permit;
    /* Data behind a hole lies unread too, until the resend comes. */
    if (before->acked < sending->sender->repaired_to)
        return false;
    int64_t acked = permit->ack - before->acked;
    int64_t window = packet_window(connection, permit);
    bool kept = permit->ack_delay > MAX(captured_round_trip(connection) / 4, 200 * TIME_US);
    /* From afar a queue delays an ACK too, but then more data is still behind it. */
    bool covers_all =
        captured_near(connection, permit->side) || permit->ack >= sending->sender->next;
    if (kept && (acked == 0 || (covers_all && acked >= 2 * full_segment(sending->follower,
                                                                        sending->packet->side))))
        return true;
    int64_t largest = connection->habits[permit->side].largest_window;
    return acked > 0 && window != before->window && window < largest / 10 * 7;
}

/* Then it is the reader that sends the late ACKs, and no timer. */
static bool acks_keep_no_time(const Sender *sender)
{
    return sender->off_tick_acks >= 2;
}

/* Where the reader often keeps the window shut, a late ACK waits for it too. */
static bool reader_is_slow(const Sending *sending)
{
    const Tally *tally = &sending->follower->connection->tally;
    Side side = sending->packet->side;
    return tally->reader_paused[side_other(side)] > tally->duration / 4 ||
           acks_keep_no_time(sending->sender);
}

static Wait wait_for_delayed_ack(StallCause cause, const TracePacket *ack)
{
    Wait wait = wait_for_timer(cause, ack->ack_delay);
    wait.ack_frame = ack->frame;
    return wait;
}

static Wait wait_for_acks(SendLimit held_by)
{
    return (Wait){.kind = WAIT_FOR_ACKS, .held_by = held_by};
}

static Wait wait_for_window(const Sending *sending)
{
    const Sender *sender = sending->sender;
    const TracePacket *permit = &sender->permit;
    SimTime echo = sending->follower->connection->path[permit->side].echo;
    /* The room was there, but only a probe drew it out. */
    if (sender->probed_at > sender->sent_at && permit->time >= sender->probed_at &&
        permit->time - sender->probed_at <= echo + echo / 4 + TIME_MS / 2)
        return wait_for_timer(CAUSE_PERSIST, sender->probed_at - sender->sent_at);
    if (reader_opened_window(sending))
        return (Wait){.kind = WAIT_FOR_READER};
    if (!permit->late || permit->ack < sender->next)
        return wait_for_acks(SEND_LIMIT_PEER_WINDOW);
    return reader_is_slow(sending) ? (Wait){.kind = WAIT_FOR_READER}
                                   : wait_for_delayed_ack(CAUSE_WINDOW_DELAYED_ACK, permit);
}

/* Linux since 2.4 or so holds a short segment only behind another short one. Its SYN has every
 * option, and its loopback is the only one with segments of 64 KiB. */
static bool uses_minshall(const Sending *sending)
{
    const Greeting *syn = &sending->follower->connection->greetings[sending->packet->side];
    return sending->habits->short_behind_full > 0 || sending->path->mss > 60000 ||
           (syn->timestamps && syn->sack_permitted && syn->window != UINT16_MAX &&
            !has_small_unscaled_syn(sending));
}

/* Under Nagle's rule, nothing follows the held segment until the program writes again. */
static bool more_follows_at_once(const Sending *sending)
{
    const TracePacket *next = data_after(sending->follower, sending->packet);
    return next && next->side == sending->packet->side &&
           next->time - sending->packet->time <
               TIME_MS / 2 + link_time(sending->path, next->length);
}

/* RFC 896, with Minshall's change. A sender that let short segments overtake has TCP_NODELAY. */
static bool nagle_held(const Sending *sending)
{
    const Habits *habits = sending->habits;
    int64_t acked = sending->before_release.acked;
    if (!sending->is_short || sending->packet->length > sending->path->mss ||
        sending->packet->flags & TCP_FIN)
        return false;
    bool behind_short = sending->sender->short_end > acked;
    if (behind_short ? sending->release->ack < sending->sender->short_end
                     : sending->release->ack < sending->sender->next || uses_minshall(sending) ||
                           more_follows_at_once(sending))
        return false;
    return ++sending->habits->nagle_holds > 3 * habits->overtakes;
}

/* When an ACK came at once, the program took as long between these same two writes. */
static bool program_pauses_as_long(const Sending *sending)
{
    const Sender *sender = sending->sender;
    return sender->own_pause_after == sender->last.length &&
           sender->own_pause >= (sending->packet->time - sender->last.time) / 10 * 8;
}

/* A congestion window grows with each round trip until there is loss. A send buffer does not. */
static SendLimit limit_of_flight(const Sending *sending)
{
    const Sender *sender = sending->sender;
    const PeerNews *news = &sending->before_release;
    if (window_is_known(sending, news) && sender->next - news->acked >= news->window / 10 * 8)
        return SEND_LIMIT_PEER_WINDOW;
    SimTime round_trip = captured_round_trip(sending->follower->connection);
    bool level = sending->packet->time - sender->turn_peak_at > 2 * round_trip;
    return level && sending->habits->repairs == 0 ? SEND_LIMIT_SNDBUF : SEND_LIMIT_CWND;
}

/* Only a congestion window of a segment or two waits for a timer, and that ACK then opens it. */
static StallCause cause_of_small_flight(const Sending *sending)
{
    Sender *sender = sending->sender;
    int64_t full = full_segment(sending->follower, sending->packet->side);
    bool first_flight = sender->flights == 0 && sender->turn_peak <= 3 * full;
    bool grows = more_follows_at_once(sending) || sending->habits->repairs > 0;
    return first_flight && grows ? CAUSE_WINDOW_DELAYED_ACK : CAUSE_SNDBUF_DELAYED_ACK;
}

/* Returns false if the data may as well have been written just then. */
static bool find_hold(const Sending *sending, Wait *wait)
{
    const Sender *sender = sending->sender;
    const TracePacket *ack = sending->release;
    int64_t in_flight = sender->next - sending->before_release.acked;
    if (!ack || in_flight <= 0 || ack->ack <= sending->before_release.acked)
        return false;
    bool stalled = ack->late && ack->ack >= sender->next;
    if (stalled && program_pauses_as_long(sending))
        return false;
    if (nagle_held(sending)) {
        *wait = stalled ? wait_for_delayed_ack(CAUSE_NAGLE_DELAYED_ACK, ack)
                        : wait_for_acks(SEND_LIMIT_NAGLE);
        return true;
    }
    /* After a short segment, only a flight that could fill a buffer or a window says that more was
     * waiting. Winsock takes no more until all of a large write is acknowledged. */
    bool resumes = stalled && !sending->is_short;
    bool large = MAX(in_flight, resumes ? sender->turn_peak : 0) >= MIN(sending->path->mss, 2048);
    SimTime silence = sending->packet->time - sender->last.time;
    if (sender->last_is_short && !(large && silence > 4 * TIME_MS + sending->path->echo / 2))
        return false;
    if (stalled && acks_keep_no_time(sender)) {
        *wait = (Wait){.kind = WAIT_FOR_READER};
        return true;
    }
    *wait = stalled ? wait_for_delayed_ack(cause_of_small_flight(sending), ack)
                    : wait_for_acks(limit_of_flight(sending));
    return true;
}

/* RFC 9293 3.8.6.2.1: the persist timer sends what a small window allows. It was a stall if the
 * reader had been waiting for that data, and so moves the window on. */
static bool find_persist(const Sending *sending, Wait *wait)
{
    const Sender *sender = sending->sender;
    const TracePacket *packet = sending->packet;
    SimTime silence = sending_silence(sending);
    if (silence < LEAST_TIMEOUT / 2 || !window_is_known(sending, &sender->news) ||
        sender->news.edge - sender->next >= sending->path->mss ||
        packet_data_end(packet) < sender->news.edge)
        return false;
    *wait = (Wait){.kind = WAIT_FOR_READER};
    const TracePacket *next = data_after(sending->follower, packet);
    const TracePacket *end = next ? next : sending->follower->packets + sending->follower->count;
    for (const TracePacket *ack = packet + 1; ack < end && ack < packet + 8; ack++) {
        int64_t edge = ack->ack + packet_window(sending->follower->connection, ack);
        if (ack->side != packet->side && edge - sender->news.edge >= packet->length / 2 &&
            ack->time - packet->time <
                captured_round_trip(sending->follower->connection) + silence / 8)
            *wait = wait_for_timer(CAUSE_PERSIST, silence);
    }
    return true;
}

/* TCP_CORK holds a short segment for one retransmission timeout. A segment that was lost before the
 * capture saw it comes as late. */
static bool is_timer_pause(const Sending *sending, SimTime pause)
{
    Sender *sender = sending->sender;
    SimTime round_trip = captured_round_trip(sending->follower->connection);
    bool tail = sender->last.length > 0 && !sender->last_is_short && !sender->has_unanswered_data;
    SimTime least = tail ? LEAST_TIMEOUT / 4 * 3 : LEAST_TIMEOUT + round_trip / 10 * 9;
    /* Early Linux added no round trip to its timeout, and its timers could be a tick early. */
    bool is_early = has_small_unscaled_syn(sending);
    least = is_early ? MIN(least, LEAST_TIMEOUT - LONG_TICK) : least;
    SimTime most = LEAST_TIMEOUT + 3 * round_trip + (tail ? LEAST_TIMEOUT : LEAST_TIMEOUT / 4);
    /* A server's own work comes before its cork's time. */
    if (sending->packet->side == SIDE_SERVER && sender->has_unanswered_data)
        most += LEAST_TIMEOUT;
    TimerPauses *pauses = &sender->timer_pauses;
    if (!sending->is_short || pause < least || pause > most)
        return false;
    pauses->tails += tail;
    /* A program that sleeps for a round time is back within a fraction of a tick, but those
     * fractions add up. */
    int64_t count = sending->habits->timer_pauses;
    SimTime now = sending->packet->time;
    SimTime oldest = pauses->ends[count < PAUSES_COMPARED ? 0 : count % PAUSES_COMPARED];
    pauses->on_tick += count > 0 && (is_early || pause > LEAST_TIMEOUT + TIME_MS) &&
                       is_whole_ticks(now - pauses->last_end) && is_whole_ticks(now - oldest);
    pauses->last_end = pauses->ends[count % PAUSES_COMPARED] = now;
    sending->habits->timer_pauses++;
    return true;
}

StallCause cause_of_timer_pauses(const Follower *follower, Side side)
{
    const CapturedConnection *connection = follower->connection;
    const TimerPauses *pauses = &follower->senders[side].timer_pauses;
    int64_t count = connection->habits[side].timer_pauses;
    bool near = captured_near(connection, side);
    bool lossy = connection->habits[SIDE_CLIENT].repairs + connection->habits[SIDE_SERVER].repairs;
    if (count == 0 || captured_one_way(connection))
        return CAUSE_NONE;
    bool usual = 3 * count >= connection->habits[side].turns;
    bool tails = 2 * pauses->tails >= count;
    bool on_ticks = count >= 3 && 2 * pauses->on_tick >= count;
    /* Only Linux has this timer, and its SYN offers SACK. */
    const Greeting *syn = &connection->greetings[side];
    bool is_other = side == SIDE_CLIENT && syn->seen && !syn->options_cut && !syn->sack_permitted;
    if (!is_other && (tails ? near || (usual && count >= 2) : usual && on_ticks))
        return CAUSE_CORK;
    return !near && lossy && (tails || !usual) ? CAUSE_LOSS : CAUSE_NONE;
}

static Wait wait_for_writer(const Sending *sending)
{
    Sender *sender = sending->sender;
    const TracePacket *packet = sending->packet;
    SimTime since = sender->has_unanswered_data ? MAX(sender->data_heard_at, sender->last.time)
                                                : sender->last.time;
    if (!sender->has_unanswered_data && sender->last.length == 0)
        return (Wait){.kind = WAIT_FOR_WRITER};
    /* The cork's timer starts once the full segments are acknowledged. */
    bool tail = !sender->last_is_short && !sender->has_unanswered_data;
    if (is_timer_pause(sending, tail ? sending_silence(sending) : packet->time - since) &&
        sender->timer_pauses.cause != CAUSE_NONE)
        return wait_for_timer(sender->timer_pauses.cause, packet->time - since);
    SimTime pause = packet->time - since - link_time(sending->path, packet->length);
    /* Within a write, a short gap is pacing or a queue on the way. */
    SimTime round_trip = captured_round_trip(sending->follower->connection);
    if (tail && pause < TIME_MS + (sender->news.acked < sender->next ? round_trip : 0))
        return wait_for_acks(SEND_LIMIT_NONE);
    if (!sender->has_unanswered_data && sender->news.acked >= sender->next && !sending->release &&
        sender->heard_at - sender->last.time < pause / 2) {
        sender->own_pause = pause;
        sender->own_pause_after = sender->last.length;
    }
    if (pause > LEAST_TIMEOUT + round_trip)
        sender->flights = 0;
    /* From afar, a packet's size alone moves its time by as much. */
    SimTime least = MAX(LEAST_PAUSE, sending->path->echo / 64);
    return (Wait){.kind = WAIT_FOR_WRITER, .length = pause >= least ? pause : 0};
}

/* Before 2.4, Linux's Nagle rule held only what was under half a segment. */
static bool may_pass_for_full(const Sending *sending)
{
    return has_small_unscaled_syn(sending) && sending->packet->length >= sending->path->mss / 2;
}

/* This is certain wherever the capture was taken, since the ACK has not even passed it. Urgent data
 * and the last bytes before a FIN or the window's edge are exempt from Nagle's rule. */
static void note_overtaking(const Sending *sending)
{
    const Sender *sender = sending->sender;
    const TracePacket *packet = sending->packet;
    if (!sending->is_short || packet->flags & TCP_FIN || packet->length > sending->path->mss ||
        packet_data_end(packet) == sender->news.edge || may_pass_for_full(sending) ||
        (packet->flags | sender->last.flags) & TCP_URG)
        return;
    /* From afar, the ACK may have passed and yet be too late. */
    int64_t acked = sending->follower->connection->greetings[SIDE_SERVER].seen &&
                            packet->time - sender->acked_at < sending->path->echo / 2
                        ? sender->news.acked
                        : sender->acked;
    if (sender->short_end > acked)
        sending->habits->overtakes++;
    else if (sender->next > MAX(acked, 1))
        sending->habits->short_behind_full++;
}

/* A request can cross a short segment, such as a TLS session ticket. The answer then waits for that
 * segment's own ACK, and leaves long after the request with nothing else to prompt it. */
static bool answer_follows_bare_ack(const Sending *sending)
{
    const TracePacket *ack = sending->release;
    const Sender *sender = sending->sender;
    SimTime least = MAX(2 * TIME_MS, captured_round_trip(sending->follower->connection) / 2);
    return ack && ack->length == 0 && sender->short_end > sending->before_release.acked &&
           sending->packet->time - sender->data_heard_at > least;
}

Wait wait_of_new_data(const Sending *sending)
{
    Sender *sender = sending->sender;
    Wait wait;
    if (captured_one_way(sending->follower->connection))
        return wait_for_acks(SEND_LIMIT_NONE);
    bool follows_gap = sending->packet->seq > MAX(sender->next, 1);
    if (!follows_gap)
        note_overtaking(sending);
    if (sender->last.length > 0 && !follows_gap) {
        if (waited_for_window(sending))
            return wait_for_window(sending);
        if ((!sender->has_unanswered_data || answer_follows_bare_ack(sending)) &&
            find_hold(sending, &wait)) {
            sender->flights++;
            return wait;
        }
        if (find_persist(sending, &wait))
            return wait;
    }
    StallCause probe = cause_of_probe(sending);
    if (probe != CAUSE_NONE)
        return wait_for_timer(probe, sending_silence(sending));
    return follows_gap ? wait_for_acks(SEND_LIMIT_NONE) : wait_for_writer(sending);
}
