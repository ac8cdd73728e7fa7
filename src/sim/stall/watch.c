#include "sim/stall/watch.h"

#include "sim/stall/cause.h"
#include "sim/tcp/tcp.h"

void fact_socket_opened(Socket *socket)
{
    if (!socket->watch)
        socket->watch = g_new0(StallWatch, 1);
    StallWatch *watch = socket->watch;
    *watch = (StallWatch){
        .suspected = CAUSE_NONE, .details = watch->details, .deferred_wait = watch->deferred_wait};
}

void fact_data_read(Socket *socket)
{
    socket->watch->last_read = socket_now(socket);
}

void stall_free_watches(Flow *flow)
{
    for (Connection *connection = flow->made; connection; connection = connection->next_made) {
        for (int side = 0; side < 2; side++) {
            StallWatch *watch = connection->ends[side]->watch;
            g_free(watch->details);
            g_free(watch->deferred_wait);
            g_free(watch);
        }
    }
}

static void count(Socket *socket, StallRecord *stall, SimTime now)
{
    Flow *flow = socket->connection->flow;
    stall->start = greatest(stall->start, flow->stalled_until);
    if (stall->end <= stall->start)
        return;
    flow->stalled_until = stall->end;
    ledger_add_stall(socket->ledger, stall, &socket->endpoint.place, now);
}

/* A delayed ACK that goes meanwhile moves nothing, so it does not count as use of the link. */
static SimTime link_idle_since(const Socket *socket)
{
    const Socket *peer = socket_peer(socket);
    if (stall_has_queued_packets(socket) || stall_has_queued_packets(peer))
        return TIME_NEVER;
    if (socket->calls == &tcp_calls)
        return greatest(socket->watch->quiet_since, peer->watch->quiet_since);
    return greatest(socket->endpoint.last_arrives, peer->endpoint.last_arrives);
}

static bool suspected_before(const Socket *sender, SimTime time)
{
    return stall_is_suspected(sender) && sender->watch->start < time;
}

static void count_deferred_wait(Socket *socket, SimTime ended_by, SimTime now)
{
    if (!socket->watch->has_deferred_wait || socket->watch->deferred_wait->end > ended_by)
        return;
    socket->watch->has_deferred_wait = false;
    count(socket, socket->watch->deferred_wait, now);
}

/* Counts the deferred waits of both ends, the earlier first. */
static void count_deferred_waits(Socket *socket, SimTime ended_by, SimTime now)
{
    if (socket->watch->has_deferred_wait)
        count_deferred_wait(socket_peer(socket), least(ended_by, socket->watch->deferred_wait->end),
                            now);
    count_deferred_wait(socket, ended_by, now);
    count_deferred_wait(socket_peer(socket), ended_by, now);
}

/* Time is counted once and in order. So a wait inside a suspected stall is deferred until that
 * stall has been confirmed or dismissed. */
static void count_or_defer(Socket *socket, StallRecord *wait)
{
    if (!suspected_before(socket, wait->start) &&
        !suspected_before(socket_peer(socket), wait->start)) {
        count_deferred_waits(socket, TIME_NEVER, wait->end);
        count(socket, wait, wait->end);
        return;
    }
    if (!socket->watch->deferred_wait)
        socket->watch->deferred_wait = g_new(StallRecord, 1);
    *socket->watch->deferred_wait = *wait;
    socket->watch->has_deferred_wait = true;
}

void stall_end_suspicion(Socket *sender, SimTime now)
{
    sender->watch->suspected = CAUSE_NONE;
    count_deferred_waits(sender, TIME_NEVER, now);
}

/* An early suspicion is one whose timer is still running. */
static bool is_suspected_early(const Socket *sender)
{
    return stall_is_suspected(sender) && sender->watch->last_timer == TIMER_NONE;
}

static void drop_early_suspicion(Socket *sender)
{
    if (is_suspected_early(sender))
        sender->watch->suspected = CAUSE_NONE;
}

/* Only a quiet stretch that began before `limit` is suspected. */
static void suspect(Socket *sender, StallCause cause, SimTime limit, SimTime now)
{
    StallWatch *watch = sender->watch;
    SimTime start = watch->quiet_since;
    /* While the window holds the data, the sender was waiting for the reader until its last read.
     */
    if (tcp_hold(sender) == REASON_HOLD_WINDOW || cause == CAUSE_RECEIVE_OVERFLOW)
        start = greatest(start, socket_peer(sender)->watch->last_read);
    if (cause == CAUSE_NONE || start >= limit || stall_has_queued_packets(sender))
        return;
    watch->suspected = cause;
    watch->start = start;
    watch->probe_accepted = false;
    if (socket_records(sender, RECORD_STALL)) {
        if (!watch->details)
            watch->details = g_new(StallRecord, 1);
        stall_describe(sender, watch->details);
    }
    count_deferred_waits(sender, start, now);
}

/* Counting a wait for the CPU would hide the time before it. If a stall may have begun in that
 * time, suspect it now, before its timer fires. */
static void suspect_early(Socket *sender, SimTime wait_start, SimTime now)
{
    drop_early_suspicion(sender);
    TimerKind timer = sender->calls == &tcp_calls ? stall_pending_timer(sender) : TIMER_NONE;
    if (stall_is_suspected(sender) || timer == TIMER_NONE)
        return;
    suspect(sender, stall_cause_for(sender, timer), wait_start, now);
    sender->watch->last_timer = TIMER_NONE;
}

static Reason what_is_awaited(StallCause cause)
{
    if (cause == CAUSE_CPU_QUOTA)
        return REASON_WAIT_QUOTA;
    return cause == CAUSE_TICK_SLEEP ? REASON_WAIT_TICK : REASON_WAIT_CPU;
}

void stall_count_wait(Socket *socket, StallCause cause, SimTime from, SimTime to, int rival)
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
    stall.writer = what_is_awaited(cause);
    stall.rival = rival;
    stall.unfinished = to >= socket->ledger->end;
    stall.released_by = TIMER_NONE;
    if (stall.start > link_idle) {
        suspect_early(socket, stall.start, to);
        suspect_early(socket_peer(socket), stall.start, to);
    }
    count_or_defer(socket, &stall);
}

static void confirm(Socket *sender, bool unfinished, SimTime now)
{
    StallWatch *watch = sender->watch;
    StallRecord stall = watch->details ? *watch->details : (StallRecord){0};
    stall.cause = watch->suspected;
    stall.start = watch->start;
    stall.end = watch->last_fired;
    stall.released_by = watch->last_timer;
    stall.unfinished = unfinished;
    count(sender, &stall, now);
}

/* What the last timer sent was lost. The wait up to that timer keeps its cause, and the rest is
 * retransmission back-off. */
static void turn_to_loss(Socket *sender, SimTime now)
{
    StallWatch *watch = sender->watch;
    confirm(sender, false, now);
    watch->suspected = CAUSE_LOSS;
    watch->start = greatest(watch->start, watch->last_fired);
    if (watch->details)
        stall_describe(sender, watch->details);
}

void stall_note_timer(Socket *sender, TimerKind timer, StallCause cause, SimTime now)
{
    drop_early_suspicion(sender);
    if (!stall_is_suspected(sender))
        suspect(sender, cause, now, now);
    else if (sender->watch->suspected != CAUSE_LOSS && stall_timer_repairs_loss(sender, cause))
        turn_to_loss(sender, now);
    sender->watch->last_timer = timer;
    sender->watch->last_fired = now;
}

void stall_data_moved(Socket *sender, bool by_timer, SimTime now)
{
    if ((by_timer || sender->watch->probe_accepted) && !is_suspected_early(sender))
        confirm(sender, false, now);
    stall_end_suspicion(sender, now);
    stall_note_activity(sender, now);
}

static void count_unfinished(Socket *sender, SimTime end)
{
    drop_early_suspicion(sender);
    bool suspected = stall_is_suspected(sender);
    /* The answer to what the timer sent has come, and waits in the prequeue for the reader. */
    bool answered = suspected && tcp_of(sender)->prequeue.first;
    TimerKind timer = suspected ? sender->watch->last_timer : stall_awaited_timer(sender, end);
    TimerKind next = suspected ? stall_pending_timer(sender) : TIMER_NONE;
    if (next != TIMER_NONE && sender->watch->suspected != CAUSE_LOSS &&
        stall_timer_repairs_loss(sender, stall_cause_for(sender, next)))
        timer = next;
    if (timer != TIMER_NONE && !answered)
        stall_note_timer(sender, timer, stall_cause_for(sender, timer), end);
    if (stall_is_suspected(sender))
        confirm(sender, !answered, end);
}

void stall_count_unfinished(Flow *flow, SimTime end)
{
    if (flow->calls != &tcp_calls)
        return;
    for (Connection *connection = flow->made; connection; connection = connection->next_made) {
        if (!connection->in_use)
            continue;
        count_unfinished(connection->ends[SIDE_CLIENT], end);
        count_unfinished(connection->ends[SIDE_SERVER], end);
        count_deferred_waits(connection->ends[SIDE_CLIENT], TIME_NEVER, end);
    }
}
