#include "sim/stall/stall.h"

#include "sim/stall/stall_cause.h"
#include "sim/tcp/tcp.h"

static void count(Socket *socket, StallRecord *stall, SimTime now)
{
    Channel *channel = socket->channel;
    stall->start = greatest(stall->start, channel->stalled_until);
    if (stall->end <= stall->start)
        return;
    channel->stalled_until = stall->end;
    ledger_add_stall(socket->ledger, stall, &socket->endpoint.place, now);
}

/* A delayed ACK that goes meanwhile moves nothing, so it does not count as use of the link. */
static SimTime link_idle_since(const Socket *socket)
{
    const Socket *peer = socket_peer(socket);
    if (socket->calls == &tcp_calls)
        return greatest(socket->watch.quiet_since, peer->watch.quiet_since);
    return greatest(socket->endpoint.last_arrives, peer->endpoint.last_arrives);
}

static bool suspected_before(const Socket *sender, SimTime time)
{
    return stall_is_suspected(sender) && sender->watch.start < time;
}

static void count_put_off_wait(Socket *socket, SimTime ended_by, SimTime now)
{
    if (!socket->watch.has_put_off || socket->watch.put_off->end > ended_by)
        return;
    socket->watch.has_put_off = false;
    count(socket, socket->watch.put_off, now);
}

/* Those of both ends, the earlier first. */
static void count_put_off_waits(Socket *socket, SimTime ended_by, SimTime now)
{
    if (socket->watch.has_put_off)
        count_put_off_wait(socket_peer(socket), least(ended_by, socket->watch.put_off->end), now);
    count_put_off_wait(socket, ended_by, now);
    count_put_off_wait(socket_peer(socket), ended_by, now);
}

/* Each moment counts once and in order, so a wait inside a suspected stall has to come after it. */
static void count_or_put_off(Socket *socket, StallRecord *wait)
{
    if (!suspected_before(socket, wait->start) &&
        !suspected_before(socket_peer(socket), wait->start)) {
        count_put_off_waits(socket, TIME_NEVER, wait->end);
        count(socket, wait, wait->end);
        return;
    }
    if (!socket->watch.put_off)
        socket->watch.put_off = g_new(StallRecord, 1);
    *socket->watch.put_off = *wait;
    socket->watch.has_put_off = true;
}

static void end_suspicion(Socket *sender, SimTime now)
{
    sender->watch.suspected = CAUSE_NONE;
    count_put_off_waits(sender, TIME_NEVER, now);
}

/* No timer has fired yet. */
static bool is_suspected_early(const Socket *sender)
{
    return stall_is_suspected(sender) && sender->watch.last_timer == TIMER_NONE;
}

static void drop_early_suspicion(Socket *sender)
{
    if (is_suspected_early(sender))
        sender->watch.suspected = CAUSE_NONE;
}

/* Only a quiet stretch that began before `limit` is suspected. */
static void suspect(Socket *sender, StallCause cause, SimTime limit, SimTime now)
{
    StallWatch *watch = &sender->watch;
    SimTime start = watch->quiet_since;
    /* While the window is the obstacle, the time up to the last read is the reader's. */
    if (tcp_hold(sender) == REASON_HOLD_WINDOW || cause == CAUSE_RECEIVE_OVERFLOW)
        start = greatest(start, socket_peer(sender)->watch.last_read);
    if (cause == CAUSE_NONE || start >= limit)
        return;
    watch->suspected = cause;
    watch->start = start;
    watch->probe_accepted = false;
    if (socket_records(sender, RECORD_STALL)) {
        if (!watch->details)
            watch->details = g_new(StallRecord, 1);
        stall_describe(sender, watch->details);
    }
    count_put_off_waits(sender, start, now);
}

/* A wait for the CPU must not cut off the start of a stall whose timer is still running. */
static void suspect_early(Socket *sender, SimTime wait_start, SimTime now)
{
    drop_early_suspicion(sender);
    TimerKind timer = sender->calls == &tcp_calls ? stall_pending_timer(sender) : TIMER_NONE;
    if (stall_is_suspected(sender) || timer == TIMER_NONE)
        return;
    suspect(sender, stall_cause_for(sender, timer), wait_start, now);
    sender->watch.last_timer = TIMER_NONE;
}

static void count_wait(Socket *socket, StallCause cause, SimTime from, SimTime to, int rival)
{
    SimTime link_idle = link_idle_since(socket);
    if (link_idle >= to)
        return;
    StallRecord stall = {0};
    if (socket_records(socket, RECORD_STALL))
        stall_describe(socket, &stall);
    stall.cause = cause;
    stall.start = greatest(from, link_idle);
    stall.end = to;
    stall.writer = cause == CAUSE_TICK_SLEEP ? REASON_WAIT_TICK : REASON_WAIT_CPU;
    stall.rival = rival;
    stall.unfinished = to >= socket->ledger->end;
    stall.released_by = TIMER_NONE;
    if (stall.start > link_idle) {
        suspect_early(socket, stall.start, to);
        suspect_early(socket_peer(socket), stall.start, to);
    }
    count_or_put_off(socket, &stall);
}

static void note_timer(Socket *sender, TimerKind timer, StallCause cause, SimTime now)
{
    drop_early_suspicion(sender);
    if (!stall_is_suspected(sender))
        suspect(sender, cause, now, now);
    sender->watch.last_timer = timer;
    sender->watch.last_fired = now;
}

void stall_timer_fired(Socket *sender, TimerKind timer, SimTime now)
{
    note_timer(sender, timer, stall_cause_for(sender, timer), now);
}

void stall_own_ack_takes_data(Socket *sender, SimTime now)
{
    bool corked = tcp_hold(sender) == REASON_HOLD_CORK;
    note_timer(sender, TIMER_DELAYED_ACK,
               corked ? CAUSE_CORK : stall_cause_for(sender, TIMER_DELAYED_ACK), now);
}

static void confirm(Socket *sender, bool unfinished, SimTime now)
{
    StallWatch *watch = &sender->watch;
    StallRecord stall = watch->details ? *watch->details : (StallRecord){0};
    stall.cause = watch->suspected;
    stall.start = watch->start;
    stall.end = watch->last_fired;
    stall.released_by = watch->last_timer;
    stall.unfinished = unfinished;
    count(sender, &stall, now);
}

void stall_data_moved(Socket *sender, bool by_timer, SimTime now)
{
    if ((by_timer || sender->watch.probe_accepted) && !is_suspected_early(sender))
        confirm(sender, false, now);
    end_suspicion(sender, now);
    stall_note_activity(sender, now);
}

void stall_probe_accepted(Socket *sender)
{
    sender->watch.probe_accepted = true;
}

void stall_ack_was_useless(Socket *sender)
{
    StallCause cause = sender->watch.suspected;
    if (cause <= CAUSE_WINDOW_DELAYED_ACK || cause == CAUSE_TAIL_LOSS_PROBE ||
        (cause == CAUSE_CORK && sender->watch.last_timer == TIMER_DELAYED_ACK))
        end_suspicion(sender, socket_now(sender));
}

void stall_note_lost_data(Socket *sender, int64_t seq, Reason reason)
{
    StallWatch *watch = &sender->watch;
    /* The drop that matters is the one at which the receiver is stuck. */
    if (watch->drop == REASON_NONE || watch->dropped_seq < sender->tcp.send.una) {
        watch->drop = reason;
        watch->dropped_seq = seq;
    }
}

void stall_note_drop(Socket *sender, const Packet *packet, Reason reason)
{
    Socket *peer = socket_peer(sender);
    if (sender->tcp.phase != TCP_ESTABLISHED || peer->tcp.phase != TCP_ESTABLISHED)
        peer->watch.drop = sender->watch.drop = reason;
    peer->watch.dropped_ack = greatest(peer->watch.dropped_ack, packet->ack);
    if (packet->is_probe || (packet->length == 0 && !(packet->flags & TCP_FIN)))
        return;
    stall_note_lost_data(sender, packet->seq, reason);
}

void stall_end_tick_sleep(Socket *sender)
{
    count_wait(sender, CAUSE_TICK_SLEEP, sender->watch.tick_sleep_since, socket_now(sender),
               NOWHERE);
    sender->watch.tick_sleep_since = 0;
}

void stall_note_cpu_wait(Socket *socket, SimTime from, SimTime to, int rival)
{
    count_wait(socket, CAUSE_RUN_QUEUE, from, to, rival);
}

static void count_unfinished(Socket *sender, SimTime end)
{
    drop_early_suspicion(sender);
    bool suspected = stall_is_suspected(sender);
    /* What the timer sent has been answered, and only the CPU is missing. */
    bool answered = suspected && sender->tcp.prequeue.first;
    TimerKind timer = suspected ? sender->watch.last_timer : stall_awaited_timer(sender, end);
    if (timer != TIMER_NONE && !answered)
        stall_timer_fired(sender, timer, end);
    if (stall_is_suspected(sender))
        confirm(sender, !answered, end);
}

void stall_close_channel(Channel *channel, SimTime end)
{
    if (channel->spec->transport != TRANSPORT_TCP)
        return;
    for (SocketPair *pair = channel->made; pair; pair = pair->next_made) {
        if (!pair->in_use)
            continue;
        count_unfinished(&pair->ends[SIDE_CLIENT], end);
        count_unfinished(&pair->ends[SIDE_SERVER], end);
        count_put_off_waits(&pair->ends[SIDE_CLIENT], TIME_NEVER, end);
    }
}
