#include "diagnose/analysis/follower.h"

#include "diagnose/analysis/rules.h"

enum {
    EXAMPLES_OF_A_CAUSE = 3
};

void follower_init(Follower *follower, CapturedConnection *connection, ExcerptBudget *budget)
{
    *follower = (Follower){.connection = connection, .budget = budget};
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++)
        follower->senders[side] = (Sender){.open_write = -1, .timer_pauses.cause = CAUSE_NONE};
}

static PeerNews news_after(const Follower *follower, PeerNews news, const TracePacket *packet)
{
    if (!(packet->flags & TCP_ACK) || packet->ack < news.acked)
        return news;
    int64_t window = packet_window(follower->connection, packet);
    return (PeerNews){packet->ack, packet->ack + window, window};
}

static void hear_data(Sender *sender, int64_t end, SimTime time)
{
    sender->data_heard = end;
    sender->data_heard_at = time;
    sender->has_unanswered_data = true;
}

/* Takes in the peer's packets that had reached the sender when it sent this one. */
static void hear(Sending *sending)
{
    const Follower *follower = sending->follower;
    const TracePacket *packet = sending->packet;
    Sender *sender = sending->sender;
    SimTime echo = sending->path->echo;
    SimTime latest = packet->time - echo + echo / 32 + 20 * TIME_US;
    /* It came just after the sender's last packet had left. */
    if (sender->data_due > sender->data_heard && packet->ack >= sender->data_due)
        hear_data(sender, sender->data_due, MAX(sender->heard_at, sender->sent_at));
    for (; &follower->packets[sender->unheard] < packet; sender->unheard++) {
        const TracePacket *heard = &follower->packets[sender->unheard];
        if (heard->side == packet->side)
            continue;
        bool brings_data = heard->length > 0 && packet_data_end(heard) > sender->data_heard;
        if (heard->time > latest && !(brings_data && packet->ack >= packet_data_end(heard)))
            break;
        PeerNews news = news_after(follower, sender->news, heard);
        bool frees = news.acked > sender->news.acked || news.edge > sender->news.edge;
        if (frees && !sending->release && follows_at_once(follower->connection, heard, packet)) {
            sending->release = heard;
            sending->before_release = sender->news;
        }
        sender->news = news;
        sender->heard_at = MIN(heard->time + echo, packet->time);
        if (brings_data && packet->ack >= packet_data_end(heard))
            hear_data(sender, packet_data_end(heard), sender->heard_at);
        else if (brings_data && heard->time > latest - echo / 16 - TIME_MS)
            sender->data_due = packet_data_end(heard);
    }
}

/* Unlike what the sender had heard, this does not depend on timing. */
static void find_permit(const Sending *sending)
{
    const Follower *follower = sending->follower;
    Sender *sender = sending->sender;
    PeerNews news = news_after(follower, sender->before_permit, &sender->permit);
    for (; news.edge < packet_data_end(sending->packet) &&
           &follower->packets[sender->permit_search] < sending->packet;
         sender->permit_search++) {
        const TracePacket *offer = &follower->packets[sender->permit_search];
        if (offer->side == sending->packet->side)
            continue;
        sender->before_permit = news;
        sender->permit = *offer;
        news = news_after(follower, news, offer);
    }
}

static void book_stall(Follower *follower, const CapturedStall *stall)
{
    CapturedConnection *connection = follower->connection;
    glimpse_stall(follower, stall);
    connection->tally.stalled[stall->side][stall->cause] += stall->length;
    connection->longest_stall = MAX(connection->longest_stall, stall->length);
    if (connection->tally.stall_count[stall->side][stall->cause]++ < EXAMPLES_OF_A_CAUSE)
        g_array_append_val(connection->stalls, *stall);
}

/* Divides the time since the last data among the tally's parts. */
static void book(Follower *follower, const TracePacket *packet, const Wait *wait)
{
    Tally *tally = &follower->connection->tally;
    Side side = packet->side;
    if (!follower->begun) {
        follower->booked = packet->time - (wait->kind == WAIT_FOR_TIMER ? wait->length : 0);
        follower->connection->first_data = follower->booked;
        follower->begun = true;
    }
    SimTime rest = packet->time - follower->booked;
    SimTime waited = CLAMP(wait->length, 0, rest);
    tally->duration += rest;
    if (wait->kind == WAIT_FOR_TIMER && waited > 0) {
        CapturedStall stall = {wait->cause,     side,           packet->time - waited,
                               waited,          packet->length, follower->progress_frame,
                               wait->ack_frame, packet->frame};
        book_stall(follower, &stall);
    } else if (wait->kind == WAIT_FOR_WRITER) {
        tally->writer_paused[side] += waited;
        tally->pauses += waited > 0;
        tally->idle += waited > TIME_S ? waited : 0;
    }
    rest -= waited;
    SimTime busy = link_time(&follower->connection->path[side], packet->length);
    tally->link_busy[side] += busy;
    tally->on_link[side] += MIN(busy, rest);
    rest -= MIN(busy, rest);
    if (wait->kind == WAIT_FOR_READER)
        tally->reader_paused[side_other(side)] += rest;
    else
        tally->in_round_trips[side][wait->held_by] += rest;
    follower->booked = packet->time;
}

static void note_gap(Follower *follower, const Sending *sending)
{
    Sender *sender = sending->sender;
    const TracePacket *packet = sending->packet;
    const TracePacket *answer = answer_to(follower, packet);
    if (sender->acked >= packet->seq || (answer && answer->ack >= packet->seq && !answer->sack &&
                                         captured_near(follower->connection, packet->side)))
        follower->connection->missed_bytes += packet->seq - sender->next;
    sender->holes[sender->hole_count++ % MOST_HOLES] =
        (Hole){{sender->next, packet->seq}, packet->time, packet->ts_value};
}

static void note_flight(Follower *follower, const Sending *sending, const Wait *wait)
{
    Sender *sender = sending->sender;
    const TracePacket *packet = sending->packet;
    if (sender->has_unanswered_data || sender->last.length == 0 ||
        (wait->kind == WAIT_FOR_WRITER && wait->length > TIME_MS)) {
        sending->habits->turns++;
        follower->connection->tally.turns++;
        sender->turn_peak = sender->reopened_at = 0;
    }
    sending->habits->crossings += sending->is_short && packet->ack < sending->peer->next;
    int64_t in_flight = packet_data_end(packet) - MAX(sender->news.acked, 1);
    sending->habits->most_in_flight = MAX(sending->habits->most_in_flight, in_flight);
    if (in_flight > sender->turn_peak + sender->turn_peak / 8) {
        sender->turn_peak = in_flight;
        sender->turn_peak_at = packet->time;
    }
}

static void note_reopening(Follower *follower, const Sending *sending)
{
    Sender *sender = sending->sender;
    Habits *reader = &follower->connection->habits[side_other(sending->packet->side)];
    if (sender->reopened_at > 0) {
        reader->reopenings++;
        reader->reopened_bytes += sending->packet->seq - sender->reopened_seq;
        reader->reopened_time += sending->packet->time - sender->reopened_at;
    }
    sender->reopened_at = sending->packet->time;
    sender->reopened_seq = sending->packet->seq;
}

static void follow_new_data(Follower *follower, const Sending *sending)
{
    const TracePacket *packet = sending->packet;
    Sender *sender = sending->sender;
    int64_t bytes = packet_data_end(packet) - MAX(sender->next, 1);
    find_permit(sending);
    Wait wait = wait_of_new_data(sending);
    if (packet->seq > MAX(sender->next, 1))
        note_gap(follower, sending);
    note_flight(follower, sending, &wait);
    if (wait.kind == WAIT_FOR_READER)
        note_reopening(follower, sending);
    record_write(follower, sending, bytes, &wait);
    book(follower, packet, &wait);
    follower->connection->tally.bytes[packet->side] += bytes;
    if (wait.kind == WAIT_FOR_TIMER)
        consider_new_excerpt(follower);
    sender->last = *packet;
    sender->last_is_short = sending->is_short;
    sender->short_end = sending->is_short ? packet_data_end(packet) : sender->short_end;
    sender->has_unanswered_data = false;
}

/* RFC 9293 3.8.6.1 and 3.8.4: a window probe or a keep-alive is an old byte, no byte with an old
 * number, or one byte that a closed window does not take. */
static bool is_probe(const Sending *sending)
{
    const TracePacket *packet = sending->packet;
    const Sender *sender = sending->sender;
    if (packet->length > 1 || packet->flags & (TCP_SYN | TCP_FIN))
        return false;
    bool closed = sender->news.acked > 0 && sender->news.window == 0;
    const TracePacket *answer =
        packet->length == 1 && closed ? answer_to(sending->follower, packet) : NULL;
    bool taken = answer && answer->ack > packet->seq && packet->seq == sender->next;
    return packet->seq == sender->acked - 1 || (packet->length == 1 && closed && !taken);
}

static bool ends_short(const Follower *follower, const TracePacket *packet)
{
    int64_t mss = follower->connection->path[packet->side].mss;
    int64_t full = full_segment(follower, packet->side);
    if (packet->length % mss == 0 || packet->length == full)
        return false;
    return packet->flags & (TCP_PSH | TCP_FIN) || packet->length < full / 2;
}

static void follow_packet(Follower *follower, TracePacket *packet)
{
    CapturedConnection *connection = follower->connection;
    Side side = packet->side;
    Sender *sender = &follower->senders[side];
    connection->tally.packets++;
    glimpse_packet(connection, packet);
    follower->last_time = packet->time;
    follower->last_frame = packet->frame;
    if (packet->flags & TCP_ACK)
        note_ack(follower, packet);
    if (packet_end(packet) == packet->seq && packet->seq != sender->acked - 1)
        return;
    Sending sending = {.follower = follower,
                       .packet = packet,
                       .sender = sender,
                       .peer = &follower->senders[side_other(side)],
                       .habits = &connection->habits[side],
                       .path = &connection->path[side],
                       .is_short = packet->length > 0 && ends_short(follower, packet)};
    hear(&sending);
    if (packet->flags & TCP_FIN && !sending.habits->has_closed) {
        sending.habits->has_closed = true;
        sending.habits->closes_first = !connection->habits[side_other(side)].has_closed;
    }
    if (is_probe(&sending)) {
        sender->probed_at = packet->time;
        return;
    }
    sending.habits->data_packets += packet->length > 0;
    if (packet->length > 0 && packet_data_end(packet) > MAX(sender->next, 1)) {
        follow_new_data(follower, &sending);
    } else if (packet_end(packet) <= sender->next && (packet->length || packet->flags & TCP_SYN) &&
               !take_if_reordered(&sending)) {
        packet->needless = overtakes_delayed_ack(&sending);
        Wait wait = wait_of_repeated_data(&sending);
        if (wait.kind == WAIT_FOR_TIMER)
            book(follower, packet, &wait);
    }
    if (!packet->needless)
        follower->progress_frame = packet->frame;
    sender->sent_at = packet->time;
    sender->next = MAX(sender->next, packet_end(packet));
}

/* Returns whether the judgement has changed. */
static bool judge_timer_pauses(Follower *follower)
{
    bool changed = false;
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
        StallCause cause = cause_of_timer_pauses(follower, side);
        changed |= cause != follower->senders[side].timer_pauses.cause;
        follower->senders[side].timer_pauses.cause = cause;
    }
    return changed;
}

static void start_again(Follower *follower)
{
    CapturedConnection *connection = follower->connection;
    Follower fresh;
    follower_init(&fresh, connection, follower->budget);
    fresh.budget->writes += connection->excerpt.writes->len;
    g_array_set_size(connection->excerpt.writes, 0);
    g_array_set_size(connection->stalls, 0);
    g_array_set_size(connection->glimpse, 0);
    connection->excerpt.starts_late = false;
    connection->tally = (Tally){0};
    connection->longest_stall = connection->missed_bytes = 0;
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
        connection->habits[side] = (Habits){.packets = connection->habits[side].packets};
        fresh.senders[side].timer_pauses.cause = follower->senders[side].timer_pauses.cause;
    }
    *follower = fresh;
}

static void follow_up_to(Follower *follower, TracePacket *packets, int count, int end)
{
    follower->packets = packets;
    follower->count = count;
    for (; follower->next < end; follower->next++)
        follow_packet(follower, &packets[follower->next]);
    follower->packets = NULL;
}

void follower_run(Follower *follower, TracePacket *packets, int count, int end)
{
    bool first_batch = follower->connection->tally.packets == 0;
    follow_up_to(follower, packets, count, end);
    if (judge_timer_pauses(follower) && first_batch) {
        start_again(follower);
        follow_up_to(follower, packets, count, end);
    }
}

int follower_forget(Follower *follower, int history)
{
    int dropped = MAX(follower->next - history, 0);
    follower->next -= dropped;
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
        Sender *sender = &follower->senders[side];
        sender->covered = MAX(sender->covered - dropped, 0);
        sender->unheard = MAX(sender->unheard - dropped, 0);
        sender->permit_search = MAX(sender->permit_search - dropped, 0);
    }
    return dropped;
}

/* Each end keeps asking for a window that the other, busy writing, never opens. */
static void book_deadlock(Follower *follower)
{
    CapturedConnection *connection = follower->connection;
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
        if (connection->habits[side].last_window > 0 ||
            follower->senders[side].probed_at <= follower->booked)
            return;
    }
    const TracePacket last = {.time = follower->last_time, .frame = follower->last_frame};
    Wait wait = wait_for_timer(CAUSE_DEADLOCK, last.time - follower->booked);
    book(follower, &last, &wait);
}

void follower_finish(Follower *follower)
{
    if (follower->begun)
        book_deadlock(follower);
    if (!follower->excerpt_closed)
        close_excerpt(follower);
}
