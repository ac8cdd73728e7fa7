/* What each fact that TCP reports means for the watch on a connection. A packet is tagged
 * `by_timer` if a timer sent it or it answers such a packet. */
#include "sim/stall/cause.h"
#include "sim/stall/watch.h"
#include "sim/tcp/tcp.h"

void fact_handshake_begun(Socket *socket)
{
    stall_note_activity(socket, socket_now(socket));
}

void fact_established(Socket *socket)
{
    if (stall_is_suspected(socket))
        stall_data_moved(socket, true, socket_now(socket));
    socket->watch->drop = REASON_NONE;
}

void fact_aborted(Socket *socket)
{
    socket->watch->suspected = CAUSE_NONE;
}

void fact_sender_got_work(Socket *socket)
{
    stall_note_activity(socket, socket_now(socket));
}

void fact_sleeps_until_tick(Socket *socket)
{
    socket->watch->tick_sleep_since = socket_now(socket);
}

void fact_write_runs(Socket *socket)
{
    StallWatch *watch = socket->watch;
    if (G_LIKELY(watch->tick_sleep_since == 0))
        return;
    stall_count_wait(socket, CAUSE_TICK_SLEEP, watch->tick_sleep_since, socket_now(socket),
                     NOWHERE);
    watch->tick_sleep_since = 0;
}

/* New data that an ACK has released is not an answer: the stall ended with that ACK. */
static bool is_an_answer(const Packet *packet, Reason reason)
{
    return packet->length == 0 || packet->retransmission || reason == REASON_SEND_WITH_ACK;
}

void fact_packet_leaving(Socket *socket, Packet *packet, Reason reason)
{
    StallWatch *watch = socket->watch;
    packet->by_timer = watch->sending_by_timer =
        tcp_of(socket)->in_timer || (watch->answering_timer && is_an_answer(packet, reason));
}

void fact_packet_left(Socket *socket)
{
    if (!socket->watch->sending_by_timer)
        stall_note_activity(socket, socket->endpoint.last_arrives);
}

void fact_packet_travels(const Packet *packet)
{
    if (packet->is_tcp && !packet->by_timer)
        stall_note_activity(socket_of(packet->to->peer), packet->arrives);
}

/* The drop that matters is the one at which the receiver is stuck. */
static void note_lost_data(Socket *sender, int64_t seq, Reason reason)
{
    StallWatch *watch = sender->watch;
    if (watch->drop == REASON_NONE || watch->dropped_seq < tcp_of(sender)->send.una) {
        watch->drop = reason;
        watch->dropped_seq = seq;
    }
}

void fact_packet_dropped(const Packet *packet, Reason reason)
{
    if (!packet->is_tcp)
        return;
    Socket *receiver = socket_of(packet->to);
    Socket *sender = socket_peer(receiver);
    if (tcp_of(sender)->phase != TCP_ESTABLISHED || tcp_of(receiver)->phase != TCP_ESTABLISHED)
        receiver->watch->drop = sender->watch->drop = reason;
    receiver->watch->dropped_ack = greatest(receiver->watch->dropped_ack, packet->ack);
    if (!packet->is_probe && (packet->length > 0 || (packet->flags & TCP_FIN)))
        note_lost_data(sender, packet->seq, reason);
}

void fact_data_discarded(Socket *socket, int64_t seq)
{
    note_lost_data(socket_peer(socket), seq, REASON_DROP_MEMORY);
}

void fact_input_begins(Socket *socket, const Packet *packet)
{
    StallWatch *watch = socket->watch;
    watch->answering_timer = packet->by_timer;
    if (G_LIKELY(!stall_is_suspected(socket)))
        return;
    watch->una_before = tcp_of(socket)->send.una;
    watch->nxt_before = tcp_of(socket)->send.nxt;
    watch->writer_waited = socket_awaits(socket, AWAIT_ROOM | AWAIT_ACKS);
}

/* Whether the packet let new data or a resend go, or woke the writer. */
static bool released_something(const Socket *socket, const Packet *packet, bool advanced)
{
    const StallWatch *watch = socket->watch;
    const Tcp *tcp = tcp_of(socket);
    /* The byte of a window probe counts as sent once it is acknowledged. */
    if (tcp->send.nxt > watch->nxt_before + (packet->ack > watch->nxt_before))
        return true;
    bool woke_writer = watch->writer_waited && !socket_awaits(socket, AWAIT_ROOM | AWAIT_ACKS);
    bool resent = tcp->loss.phase != LOSS_NONE && tcp->send.last_sent >= packet->arrives;
    /* After a loss, freeing the resent copy may have woken the writer before this ACK could. */
    return advanced && (woke_writer || resent || watch->suspected == CAUSE_LOSS);
}

static bool waits_for_an_ack(const StallWatch *watch)
{
    StallCause cause = watch->suspected;
    return cause == CAUSE_NAGLE_DELAYED_ACK || cause == CAUSE_SNDBUF_DELAYED_ACK ||
           cause == CAUSE_WINDOW_DELAYED_ACK || cause == CAUSE_TAIL_LOSS_PROBE ||
           (cause == CAUSE_CORK && watch->last_timer == TIMER_DELAYED_ACK);
}

static void settle_suspicion(Socket *socket, const Packet *packet)
{
    bool advanced = tcp_of(socket)->send.una > socket->watch->una_before;
    if (released_something(socket, packet, advanced) || (advanced && !packet->by_timer))
        stall_data_moved(socket, packet->by_timer, socket_now(socket));
    else if (packet->by_timer && waits_for_an_ack(socket->watch))
        stall_end_suspicion(socket, socket_now(socket));
}

void fact_input_ends(Socket *socket, const Packet *packet, bool accepted)
{
    if (G_UNLIKELY(stall_is_suspected(socket)) && accepted)
        settle_suspicion(socket, packet);
    socket->watch->answering_timer = false;
    if (!packet->by_timer)
        stall_note_activity(socket, socket_now(socket));
}

void fact_data_accepted(Socket *socket, const Packet *packet)
{
    Socket *sender = socket_peer(socket);
    if (G_LIKELY(!stall_is_suspected(sender) && !packet->by_timer))
        return;
    if (!stall_is_suspected(sender))
        stall_note_activity(sender, socket_now(socket));
    else if (packet->is_probe)
        sender->watch->probe_accepted = true;
    else
        stall_data_moved(sender, packet->by_timer, socket_now(socket));
}

void fact_timer_fired(Socket *socket, TimerKind timer)
{
    if (timer != TIMER_DELAYED_ACK) {
        stall_note_timer(socket, timer, stall_cause_for(socket, timer), socket_now(socket));
        return;
    }
    socket->watch->quiet_since_at_timer = socket->watch->quiet_since;
    socket->watch->nxt_at_timer = tcp_of(socket)->send.nxt;
}

/* The sender chose that wait, so no stall reaches back into it. */
void fact_pacing_due(Socket *socket)
{
    stall_note_activity(socket, socket_now(socket));
}

void fact_delayed_ack_due(Socket *socket)
{
    Socket *peer = socket_peer(socket);
    SimTime now = socket_now(socket);
    /* The timer has emptied the prequeue. Those packets came long ago, so they count as activity
     * only if they released data. */
    if (tcp_of(socket)->send.nxt == socket->watch->nxt_at_timer)
        socket->watch->quiet_since = socket->watch->quiet_since_at_timer;
    stall_note_timer(peer, TIMER_DELAYED_ACK, stall_cause_for(peer, TIMER_DELAYED_ACK), now);
    if (tcp_data_for_ack(socket) == 0)
        return;
    bool corked = tcp_hold(socket) == REASON_HOLD_CORK;
    stall_note_timer(socket, TIMER_DELAYED_ACK,
                     corked ? CAUSE_CORK : stall_cause_for(socket, TIMER_DELAYED_ACK), now);
}
