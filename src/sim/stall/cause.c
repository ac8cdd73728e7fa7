#include "sim/stall/cause.h"

#include "sim/stall/watch.h"
#include "sim/tcp/tcp.h"

static bool writer_waits(const Socket *sender)
{
    return socket_awaits(sender, AWAIT_ROOM | AWAIT_ACKS);
}

static bool data_was_lost(const Socket *sender)
{
    return sender->watch->drop != REASON_NONE &&
           tcp_of(socket_peer(sender))->receive.nxt < tcp_of(sender)->send.nxt;
}

static bool ack_was_lost(const Socket *sender)
{
    return sender->watch->dropped_ack > tcp_of(sender)->send.una;
}

/* Data that waits to be resent comes before any that is unsent. */
static Reason what_holds_data(const Socket *sender)
{
    return tcp_cwnd_holds_resends(sender) ? REASON_HOLD_CWND : tcp_hold(sender);
}

/* The window is small because of data that the reader has yet to ask for. */
static bool waits_for_the_reader(const Socket *sender)
{
    const Socket *peer = socket_peer(sender);
    return tcp_hold(sender) == REASON_HOLD_WINDOW && socket_unread(peer) > 0 &&
           !socket_awaits(peer, AWAIT_DATA | AWAIT_POLL);
}

/* The writer computes or sleeps, and may be about to add to the data that is held. */
static bool writer_is_in_application(const Socket *sender)
{
    const Task *writer = sender->owner;
    if (sender->waiter)
        return sender->waiter->wanted == 0;
    return writer->state == PROCESS_BLOCKED ? writer->waiting == REASON_WAIT_SLEEP
                                            : writer->state != PROCESS_ENDED;
}

/* All the data has arrived, and the peer's program is not waiting for the end of the stream. */
static bool only_an_unwanted_fin_is_missing(const Socket *sender)
{
    const Socket *peer = socket_peer(sender);
    return tcp_of(sender)->send.fin_sent &&
           tcp_of(peer)->receive.nxt >= tcp_of(sender)->send.written && !writer_waits(sender) &&
           !socket_awaits(peer, AWAIT_DATA | AWAIT_POLL);
}

static StallCause cause_of_drop(const Socket *sender)
{
    Reason drop = sender->watch->drop;
    if (drop == REASON_DROP_LISTEN)
        return CAUSE_LISTEN_OVERFLOW;
    return drop == REASON_DROP_MEMORY || drop == REASON_DROP_WINDOW ? CAUSE_RECEIVE_OVERFLOW
                                                                    : CAUSE_LOSS;
}

/* A writer that waits for room cannot fill the short segment, and a second full one, which would
 * draw the ACK, fits neither buffer. Nagle is then only the last rule to refuse. */
static bool buffers_hold_one_segment(const Socket *sender)
{
    int64_t two_segments = 2 * (int64_t)tcp_of(sender)->send.mss;
    return socket_awaits(sender, AWAIT_ROOM) && sender->sndbuf < two_segments &&
           socket_peer(sender)->rcvbuf < two_segments;
}

static StallCause cause_for_delayed_ack(const Socket *sender)
{
    Reason hold = what_holds_data(sender);
    if (waits_for_the_reader(sender) || hold == REASON_HOLD_PACING)
        return CAUSE_NONE;
    if (hold == REASON_HOLD_NAGLE)
        return buffers_hold_one_segment(sender) ? CAUSE_SNDBUF_DELAYED_ACK
                                                : CAUSE_NAGLE_DELAYED_ACK;
    if (hold != REASON_NONE && hold != REASON_HOLD_CORK && hold != REASON_HOLD_MORE_TO_COME)
        return CAUSE_WINDOW_DELAYED_ACK;
    if (writer_waits(sender))
        return CAUSE_SNDBUF_DELAYED_ACK;
    /* MSG_MORE holds data only until the next attempt to send, and any ACK makes one. */
    bool under_more = hold == REASON_HOLD_CORK && !sender->cork;
    return under_more && !writer_is_in_application(sender) ? CAUSE_CORK : CAUSE_NONE;
}

/* No data was dropped. The peer holds its ACK back, or that was lost, or it is still on its way. */
static StallCause cause_for_needless_timeout(const Socket *sender)
{
    if (tcp_of(socket_peer(sender))->ack.owed)
        return cause_for_delayed_ack(sender);
    if (!ack_was_lost(sender))
        return CAUSE_NONE;
    return tcp_unsent(sender) > 0 || writer_waits(sender) ? CAUSE_LOSS : CAUSE_NONE;
}

StallCause stall_cause_for(const Socket *sender, TimerKind timer)
{
    if (tcp_of(sender)->phase != TCP_ESTABLISHED)
        return timer == TIMER_RETRANSMIT && sender->watch->drop != REASON_NONE
                   ? cause_of_drop(sender)
                   : CAUSE_NONE;
    if (only_an_unwanted_fin_is_missing(sender))
        return CAUSE_NONE;
    bool dropped = data_was_lost(sender);
    switch (timer) {
    case TIMER_DELAYED_ACK:
        return cause_for_delayed_ack(sender);
    case TIMER_PERSIST:
        /* A reader that has made no room is what the sender waits for. */
        if (waits_for_the_reader(sender) || !tcp_would_take_data(socket_peer(sender)))
            return CAUSE_NONE;
        return tcp_hold(sender) == REASON_HOLD_CORK ? CAUSE_CORK : CAUSE_PERSIST;
    case TIMER_TAIL_PROBE:
        if (dropped)
            return cause_of_drop(sender);
        return tcp_unsent(sender) > 0 || writer_waits(sender) ? CAUSE_TAIL_LOSS_PROBE : CAUSE_NONE;
    case TIMER_REORDERING:
        return dropped ? cause_of_drop(sender) : CAUSE_NONE;
    case TIMER_RETRANSMIT:
        if (!dropped)
            return cause_for_needless_timeout(sender);
        if (!socket_peer(sender)->connected && sender->watch->drop == REASON_DROP_LISTEN)
            return CAUSE_LISTEN_OVERFLOW;
        return tcp_would_take_data(socket_peer(sender)) ? cause_of_drop(sender) : CAUSE_NONE;
    case TIMER_NONE:
        break;
    }
    return CAUSE_NONE;
}

bool stall_timer_repairs_loss(const Socket *sender, StallCause cause)
{
    return cause == CAUSE_LOSS || (cause == CAUSE_TAIL_LOSS_PROBE && ack_was_lost(sender));
}

void stall_describe(const Socket *sender, StallRecord *stall)
{
    const Socket *peer = socket_peer(sender);
    *stall = (StallRecord){
        .released_by = TIMER_NONE,
        .writer = socket_wait_reason(sender),
        .rival = NOWHERE,
        .sndbuf = sender->sndbuf,
        .send_charge = sender->send_charge,
        .send_storage = sender->send_charge,
        .rcvbuf = peer->rcvbuf,
        .drop = sender->watch->drop,
    };
    if (sender->calls != &tcp_calls || !sender->connected || !peer->connected)
        return;
    stall->hold = what_holds_data(sender);
    stall->on_arrival = tcp_of(peer)->ack.owed ? tcp_of(peer)->ack.not_on_arrival : REASON_NONE;
    stall->on_read = tcp_of(peer)->ack.not_on_read;
    stall->send_charge = tcp_send_buffer_use(sender);
    tcp_describe_hold(sender, &stall->held);
    if (tcp_cwnd_holds_resends(sender))
        tcp_describe_held_resends(sender, &stall->held);
    tcp_describe_ack(peer, &stall->ack);
}

TimerKind stall_pending_timer(const Socket *sender)
{
    const Socket *peer = socket_peer(sender);
    if (tcp_of(peer)->ack.owed && timer_running(&tcp_of(peer)->ack.timer) &&
        stall_cause_for(sender, TIMER_DELAYED_ACK) != CAUSE_NONE)
        return TIMER_DELAYED_ACK;
    if (!timer_running(&tcp_of(sender)->send.timer))
        return TIMER_NONE;
    TimerKind timer = tcp_of(sender)->send.timer_kind;
    if (timer == TIMER_PERSIST)
        return timer;
    return data_was_lost(sender) || ack_was_lost(sender) ? timer : TIMER_NONE;
}

static bool end_is_busy(const Socket *socket, SimTime now)
{
    ProcessState state = socket->owner->state;
    /* A process with many sockets may be busy with any of the others. */
    bool left_alone = socket->waiter ? socket->waiter->wanted != 0
                                     : !socket->connected && socket_listener(socket)->queued > 0;
    bool may_act = !left_alone && (state == PROCESS_RUNNING || state == PROCESS_RUNNABLE);
    return may_act || socket->busy_until > now || host_has_softirq_work(socket->stack->host);
}

TimerKind stall_awaited_timer(const Socket *sender, SimTime end)
{
    const Socket *peer = socket_peer(sender);
    bool in_motion = sender->endpoint.last_arrives > end || peer->endpoint.last_arrives > end ||
                     end_is_busy(sender, end) || end_is_busy(peer, end) ||
                     tcp_awaits_pacing(sender) || stall_has_queued_packets(sender) ||
                     stall_has_queued_packets(peer);
    if (in_motion || (peer->connected && !socket_awaits(peer, AWAIT_DATA | AWAIT_POLL)))
        return TIMER_NONE;
    if (tcp_hold(sender) == REASON_HOLD_CORK && writer_is_in_application(sender))
        return TIMER_NONE;
    return stall_pending_timer(sender);
}
