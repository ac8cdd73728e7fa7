#include "sim/stall/verdict.h"

#include "sim/tcp/tcp.h"

/* Whether a timer will still move data. Probing a window that nobody will open does not. */
static bool can_progress(const Socket *socket)
{
    const Socket *peer = socket_peer(socket);
    const TcpSender *send = &tcp_of(socket)->send;
    if (!timer_running(&send->timer))
        return false;
    if (tcp_of(socket)->phase != TCP_ESTABLISHED || tcp_of(peer)->phase != TCP_ESTABLISHED)
        return listener_has_room(socket_listener(socket));
    return peer->closed || tcp_of(peer)->receive.nxt > send->una || tcp_would_take_data(peer);
}

static bool flow_can_progress(const Flow *flow)
{
    for (const Connection *connection = flow->made; connection;
         connection = connection->next_made) {
        if (flow->calls == &tcp_calls && connection->in_use &&
            (can_progress(connection->ends[SIDE_CLIENT]) ||
             can_progress(connection->ends[SIDE_SERVER])))
            return true;
    }
    return false;
}

static bool waits_for_another(const Task *task)
{
    return task->state == PROCESS_BLOCKED && !event_pending(&task->alarm);
}

/* Some kernels wake a sleeper for nothing, so the time at which it last blocked will not do. */
static SimTime stuck_since(const Process *process)
{
    return process->task.state == PROCESS_ENDED ? process->task.since : process->moved_at;
}

/* It begins when the last process gets stuck or ends, or the last other stall is over. */
static void count_deadlock(const ProcessTable *table, const Flow *flows, int flow_count)
{
    StallRecord stall = {.cause = CAUSE_DEADLOCK,
                         .end = table->ledger->end,
                         .released_by = TIMER_NONE,
                         .unfinished = true,
                         .rival = NOWHERE};
    const Process *last = NULL;
    for (int i = 0; i < table->count; i++) {
        const Process *process = &table->all[i];
        if (process_is_bystander(process->spec))
            continue;
        stall.start = greatest(stall.start, stuck_since(process));
        if (process->task.state == PROCESS_BLOCKED && (!last || process->moved_at > last->moved_at))
            last = process;
    }
    for (int i = 0; i < flow_count; i++)
        stall.start = greatest(stall.start, flows[i].stalled_until);
    g_assert(last);
    const Descriptor *end = last->descriptor ? last->descriptor : last->descriptors;
    Place place = last->task.place;
    place.connection = end->connection;
    place.side = end->side;
    stall.writer = last->task.waiting;
    table->ledger->summary->ended = ENDED_DEADLOCK;
    ledger_add_stall(table->ledger, &stall, &place, table->ledger->end);
}

void stall_judge_deadlock(const ProcessTable *table, const Flow *flows, int flow_count)
{
    for (const Process *process = table->all; process < table->all + table->count; process++) {
        if (process->task.state != PROCESS_ENDED && !waits_for_another(&process->task) &&
            !process_is_bystander(process->spec))
            return;
    }
    for (int i = 0; i < flow_count; i++) {
        if (flow_can_progress(&flows[i]))
            return;
    }
    if (table->foreground_left > 0)
        count_deadlock(table, flows, flow_count);
}

StallCause stall_main_cause(const Scenario *scenario, const Summary *summary)
{
    bool matters = false;
    for (int i = 0; i < scenario->connection_count; i++) {
        const DirectionSummary *from = summary->connections[i].from;
        int copies = scenario_connection_copies(scenario, i);
        double stalled = 0;
        for (int cause = 0; cause < CAUSE_COUNT; cause++)
            stalled += time_to_s(from[0].stalled[cause]) + time_to_s(from[1].stalled[cause]);
        matters |=
            stalled > 0 && stalled / copies >= time_to_s(summary->end - summary->start) / 100;
    }
    const SimTime *by_cause = summary->stalls.by_cause;
    matters |= by_cause[CAUSE_DEADLOCK] >= greatest((summary->end - summary->start) / 100, 1);
    StallCause largest = 0;
    for (int cause = 1; cause < CAUSE_COUNT; cause++) {
        if (by_cause[cause] > by_cause[largest])
            largest = cause;
    }
    return matters ? largest : CAUSE_NONE;
}
