#include "explain/report/stall_chain.h"

#include "explain/observe/explain_words.h"

typedef struct Chain {
    const Diagnosis *diagnosis;
    const StallExample *example;
    const StallRecord *stall;
    EndRef end;
    const char *sender;
    const char *peer;
    Phrases *phrases;
    GArray *lines;
} Chain;

G_GNUC_PRINTF(3, 4) static void add_line(const Chain *chain, SimTime time, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const ChainLine line = {time, g_strdup_vprintf(format, values)};
    va_end(values);
    guint index = chain->lines->len;
    while (index > 0 && g_array_index(chain->lines, ChainLine, index - 1).time > time)
        index--;
    g_array_insert_val(chain->lines, index, line);
}

static const char *bytes(const Chain *chain, int64_t count)
{
    return phrase_bytes(chain->phrases, count);
}

static const char *contents(const Chain *chain, const SegmentRecord *segment)
{
    if (segment->length > 0)
        return bytes(chain, segment->length);
    if (segment->flags & (TCP_SYN | TCP_FIN))
        return segment->flags & TCP_SYN ? "a SYN" : "a FIN";
    return "an ACK";
}

static const char *because(const Chain *chain, Reason reason)
{
    return reason == REASON_NONE ? "" : phrase(chain->phrases, ": %s", reason_clause(reason));
}

static void describe_sending(const Chain *chain, const Record *sent)
{
    if (was_seen(sent))
        add_line(chain, sent->time, "%s %s %s%s.", chain->sender,
                 sent->segment.retransmission ? "resends" : "sends",
                 contents(chain, &sent->segment), because(chain, sent->reason));
}

static const char *receive_buffer(const Chain *chain)
{
    return phrase(chain->phrases, "%s's receive buffer is %s", chain->peer,
                  phrase_buffer(chain->phrases, chain->diagnosis->scenario, end_peer(chain->end),
                                OPTION_RCVBUF, chain->stall->rcvbuf));
}

static const char *hold_numbers(const Chain *chain)
{
    const HeldRecord *held = &chain->stall->held;
    const char *in_flight = bytes(chain, held->in_flight);
    const char *mss = bytes(chain, held->mss);
    switch (chain->stall->hold) {
    case REASON_HOLD_WINDOW:
    case REASON_HOLD_DEFERRED:
        return phrase(chain->phrases,
                      "The window is %s, with %s in flight; a full segment is %s. %s",
                      bytes(chain, held->peer_window), in_flight, mss, receive_buffer(chain));
    case REASON_HOLD_CWND:
    case REASON_HOLD_REPAIR:
        return phrase(chain->phrases, "The congestion window is %s, with %s in flight",
                      bytes(chain, held->cwnd), in_flight);
    default:
        return phrase(chain->phrases, "In flight: %s; a full segment is %s", in_flight, mss);
    }
}

/* The test that the writer failed. BSD (sbspace) limits the bytes, and apart from them the memory
 * that holds them. Linux wakes a writer only once a good part of the buffer is free. */
static const char *room_numbers(const Chain *chain)
{
    const StallRecord *stall = chain->stall;
    const Scenario *scenario = chain->diagnosis->scenario;
    const KernelModel *kernel =
        &scenario->hosts[scenario_end_host(scenario, chain->end.connection, chain->end.side)]
             .kernel;
    const char *buffer =
        phrase_buffer(chain->phrases, scenario, chain->end, OPTION_SNDBUF, stall->sndbuf);
    int64_t storage = MIN(kernel->memory.storage_factor * stall->sndbuf, kernel->buffers.send_max);
    if (storage > 0 && storage - stall->send_storage < stall->sndbuf - stall->send_charge)
        return phrase(chain->phrases,
                      "its mbufs are used up. It has only %s queued, but they lie in %s of mbufs, "
                      "and a send buffer of %s may have %s",
                      bytes(chain, stall->send_charge), bytes(chain, stall->send_storage), buffer,
                      bytes(chain, storage));
    const char *clause = reason_clause(stall->writer);
    if (stall->writer == REASON_WAIT_SNDBUF && stall->send_charge < stall->sndbuf)
        clause = kernel->write.wake == WRITER_WAKE_THIRD_FREE
                     ? "the send buffer was full, and it is woken only when a third is free"
                     : "the send buffer has too little room for the next piece";
    return phrase(chain->phrases, "%s. The kernel counts %s%s against a send buffer of %s", clause,
                  bytes(chain, stall->send_charge),
                  kernel->memory.accounting == ACCOUNTING_BYTES ? "" : ", overhead and all,",
                  buffer);
}

static void describe_waiting(const Chain *chain)
{
    const StallRecord *stall = chain->stall;
    const Record *write = &chain->example->write;
    const char *socket =
        phrase_keep(chain->phrases, socket_words(chain->diagnosis->scenario, chain->end));
    bool is_blocked = stall->writer == REASON_WAIT_SNDBUF || stall->writer == REASON_WAIT_TICK;
    if (was_seen(write) && (stall->hold != REASON_NONE || is_blocked))
        add_line(chain, write->time, "%s writes %s.", chain->sender,
                 bytes(chain, write->call.bytes));
    if (stall->hold != REASON_NONE)
        add_line(chain, stall->start, "%s %s in %s%s. %s.", bytes(chain, stall->held.bytes),
                 stall->held.bytes == 1 ? "waits" : "wait", socket, because(chain, stall->hold),
                 hold_numbers(chain));
    if (is_blocked)
        add_line(chain, stall->start, "%s sleeps in write: %s.", chain->sender,
                 room_numbers(chain));
    if (is_blocked && MAX(stall->sndbuf, stall->rcvbuf) < 2 * stall->held.mss)
        add_line(
            chain, stall->start,
            "A second full segment, which would draw the ACK, never fits: two take %s, and %s.",
            bytes(chain, 2 * stall->held.mss), receive_buffer(chain));
    else if (stall->writer == REASON_WAIT_UNSENT)
        add_line(chain, stall->start, "%s sleeps in write%s.", chain->sender,
                 because(chain, stall->writer));
    else if (stall->writer == REASON_WAIT_ACKS)
        add_line(chain, stall->start, "%s waits%s. In flight: %s.", chain->sender,
                 because(chain, stall->writer), bytes(chain, stall->held.in_flight));
}

static const char *ack_numbers(const Chain *chain, Reason reason)
{
    const AckRecord *ack = &chain->stall->ack;
    switch (reason) {
    case REASON_DELAY_NO_CREDIT:
    case REASON_DELAY_FIRST_SEGMENT:
    case REASON_DELAY_UNDER_TWO_MSS:
    case REASON_DELAY_NOT_PUSHED:
        return phrase(chain->phrases, " (it takes %s for a full segment)",
                      bytes(chain, ack->full_segment));
    case REASON_DELAY_WINDOW_SHRUNK:
    case REASON_DELAY_SMALL_GAIN:
    case REASON_DELAY_WAITALL:
        return phrase(chain->phrases, " (%s left of the last window, and room for %s)",
                      bytes(chain, ack->offered), bytes(chain, ack->could_offer));
    default:
        return "";
    }
}

static void describe_silence(const Chain *chain)
{
    const StallRecord *stall = chain->stall;
    if (stall->on_arrival != REASON_NONE)
        add_line(chain, stall->start, "%s has received %s and sends no ACK%s%s.", chain->peer,
                 bytes(chain, stall->ack.unacknowledged), because(chain, stall->on_arrival),
                 ack_numbers(chain, stall->on_arrival));
    bool read_matters = stall->on_arrival != REASON_NONE || stall->cause == CAUSE_PERSIST;
    if (read_matters && stall->on_read != REASON_NONE && stall->on_read != stall->on_arrival)
        add_line(chain, stall->start, "%s's read sends no ACK or window update%s%s.", chain->peer,
                 because(chain, stall->on_read), ack_numbers(chain, stall->on_read));
}

static void describe_drop(const Chain *chain)
{
    const Record *drop = &chain->example->drop;
    Reason reason = chain->stall->drop;
    if (reason == REASON_NONE) {
        add_line(chain, chain->stall->start,
                 "%s has all that was sent, but %s has had no ACK for it.", chain->peer,
                 chain->sender);
        return;
    }
    bool seen = was_seen(drop) && drop->reason == reason;
    add_line(chain, seen ? drop->time : chain->stall->start, "A packet%s for %s is dropped%s.%s",
             seen ? phrase(chain->phrases, " with %s", contents(chain, &drop->segment)) : "",
             chain->peer, because(chain, reason),
             chain->stall->cause != CAUSE_RECEIVE_OVERFLOW
                 ? ""
                 : phrase(chain->phrases, " %s.", receive_buffer(chain)));
}

static const char *timer_words(const Chain *chain, TimerKind kind)
{
    static const char *const timers[] = {
        [TIMER_DELAYED_ACK] = "delayed-ACK timer", [TIMER_RETRANSMIT] = "retransmission timer",
        [TIMER_PERSIST] = "persist timer",         [TIMER_TAIL_PROBE] = "tail-loss-probe timer",
        [TIMER_REORDERING] = "reordering timer",
    };
    return phrase(chain->phrases, "%s's %s",
                  kind == TIMER_DELAYED_ACK ? chain->peer : chain->sender, timers[kind]);
}

static void describe_timers(const Chain *chain)
{
    const StallRecord *stall = chain->stall;
    const StallExample *example = chain->example;
    const Record *set = &example->timer;
    bool fired_before = was_seen(set) && example->firings > !stall->unfinished;
    const char *age = was_seen(set)
                          ? phrase(chain->phrases, ", %s after it was set",
                                   phrase_time(chain->phrases, set->timer.deadline - set->time))
                          : "";
    if (fired_before)
        add_line(chain, set->timer.deadline, "%s runs out%s, but that moves no data.",
                 timer_words(chain, set->timer.kind), age);
    if (stall->unfinished) {
        add_line(chain, stall->end, "The run ends, with %s still running.",
                 timer_words(chain, stall->released_by));
        return;
    }
    add_line(chain, stall->end, "%s runs out%s.", timer_words(chain, stall->released_by),
             fired_before ? "" : age);
    const Record *answer = &example->answer;
    if (was_seen(answer))
        add_line(chain, answer->time, "%s sends %s, with a window of %s%s.", chain->peer,
                 contents(chain, &answer->segment), bytes(chain, answer->segment.window),
                 answer->reason == REASON_ACK_TIMER ? "" : because(chain, answer->reason));
    describe_sending(chain, &example->moved);
}

static void describe_run_queue(const Chain *chain)
{
    const StallRecord *stall = chain->stall;
    const Scenario *scenario = chain->diagnosis->scenario;
    const HostSpec *host =
        &scenario->hosts[scenario_end_host(scenario, chain->end.connection, chain->end.side)];
    const char *rival =
        stall->rival == NOWHERE ? "an unrelated process" : scenario->processes[stall->rival].name;
    add_line(chain, stall->start,
             "%s is ready to run and nothing is on the wire, but %s has the CPU of %s.",
             chain->sender, rival, host->name);
    if (stall->unfinished)
        add_line(chain, stall->end, "The run ends, with %s still waiting.", chain->sender);
    else
        add_line(chain, stall->end, "The scheduler takes the CPU from %s, and %s carries on.",
                 rival, chain->sender);
}

static void describe_throttling(const Chain *chain)
{
    const StallRecord *stall = chain->stall;
    add_line(chain, stall->start, "%s is ready to run, but its group has used up its CPU quota.",
             chain->sender);
    if (stall->unfinished)
        add_line(chain, stall->end, "The run ends, with %s still throttled.", chain->sender);
    else
        add_line(chain, stall->end, "The group gets more CPU time, and %s carries on.",
                 chain->sender);
}

static void describe_deadlock(const Chain *chain)
{
    const Scenario *scenario = chain->diagnosis->scenario;
    const Summary *summary = chain->diagnosis->summary;
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
        const EndRef end = {chain->end.connection, side};
        const ConnectionSummary *connection = &summary->connections[end.connection];
        const ProcessSummary *process =
            &summary->processes[scenario->connections[end.connection].ends[side].process];
        const char *name = end_process_name(scenario, end);
        int copies = scenario_connection_copies(scenario, end.connection);
        if (process->waiting == REASON_WAIT_SNDBUF)
            add_line(chain, chain->stall->start,
                     "%s sleeps in write%s. That buffer is %s, and its peer's receive buffer %s.",
                     name, because(chain, process->waiting),
                     phrase_buffer(chain->phrases, scenario, end, OPTION_SNDBUF,
                                   connection->ends[side].sndbuf),
                     phrase_buffer(chain->phrases, scenario, end_peer(end), OPTION_RCVBUF,
                                   connection->ends[side_other(side)].rcvbuf));
        else if (process->waiting != REASON_NONE)
            add_line(chain, chain->stall->start, "%s waits%s. It has read %s here%s.", name,
                     because(chain, process->waiting),
                     bytes(chain, connection->from[side_other(side)].bytes / copies),
                     copies > 1 ? ", on average for each copy" : "");
        else
            add_line(chain, chain->stall->start, "%s has ended.", name);
    }
    add_line(chain, chain->stall->end,
             "The run ends. No packet or timer would ever wake a process.");
}

static void describe_stall(const Chain *chain)
{
    const StallRecord *stall = chain->stall;
    if (stall->cause == CAUSE_DEADLOCK) {
        describe_deadlock(chain);
        return;
    }
    if (stall->cause == CAUSE_RUN_QUEUE) {
        describe_run_queue(chain);
        return;
    }
    if (stall->cause == CAUSE_CPU_QUOTA) {
        describe_throttling(chain);
        return;
    }
    bool awaits_peer = stall->cause != CAUSE_CORK || stall->released_by == TIMER_DELAYED_ACK;
    if (awaits_peer)
        describe_sending(chain, &chain->example->sent);
    if (stall->cause == CAUSE_LOSS || stall->cause == CAUSE_RECEIVE_OVERFLOW ||
        stall->cause == CAUSE_LISTEN_OVERFLOW)
        describe_drop(chain);
    describe_waiting(chain);
    if (stall->cause == CAUSE_TICK_SLEEP) {
        add_line(chain, stall->end, "%s has room to write, but only the tick wakes it.",
                 chain->sender);
        return;
    }
    if (awaits_peer)
        describe_silence(chain);
    if (stall->released_by != TIMER_NONE)
        describe_timers(chain);
}

static void clear_line(void *line)
{
    g_free(((ChainLine *)line)->text);
}

GArray *stall_chain(const Diagnosis *diagnosis)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(ChainLine));
    g_array_set_clear_func(lines, clear_line);
    if (!diagnosis->typical)
        return lines;
    g_autoptr(Phrases) phrases = phrases_new();
    const EndRef end = {diagnosis->connection, diagnosis->sender};
    describe_stall(&(Chain){diagnosis, diagnosis->typical, &diagnosis->typical->stall, end,
                            end_process_name(diagnosis->scenario, end),
                            end_process_name(diagnosis->scenario, end_peer(end)), phrases, lines});
    return lines;
}
