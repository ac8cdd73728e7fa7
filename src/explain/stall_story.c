#include "explain/stall_story.h"

#include "explain/explain_words.h"

typedef struct Story {
    const Diagnosis *diagnosis;
    const StallExample *example;
    const StallRecord *stall;
    EndRef end;
    const char *sender;
    const char *peer;
    Phrases *phrases;
    GArray *lines;
} Story;

G_GNUC_PRINTF(3, 4) static void tell(const Story *story, SimTime time, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const StoryLine line = {time, g_strdup_vprintf(format, values)};
    va_end(values);
    guint index = story->lines->len;
    while (index > 0 && g_array_index(story->lines, StoryLine, index - 1).time > time)
        index--;
    g_array_insert_val(story->lines, index, line);
}

static const char *bytes(const Story *story, int64_t count)
{
    return phrase_bytes(story->phrases, count);
}

static const char *contents(const Story *story, const SegmentRecord *segment)
{
    if (segment->length > 0)
        return bytes(story, segment->length);
    if (segment->flags & (TCP_SYN | TCP_FIN))
        return segment->flags & TCP_SYN ? "a SYN" : "a FIN";
    return "an ACK";
}

static const char *because(const Story *story, Reason reason)
{
    return reason == REASON_NONE ? "" : phrase(story->phrases, ": %s", reason_clause(reason));
}

static void tell_sending(const Story *story, const Record *sent)
{
    if (was_seen(sent))
        tell(story, sent->time, "%s %s %s%s.", story->sender,
             sent->segment.retransmission ? "resends" : "sends", contents(story, &sent->segment),
             because(story, sent->reason));
}

static const char *receive_buffer(const Story *story)
{
    return phrase(story->phrases, "%s's receive buffer is %s", story->peer,
                  phrase_buffer(story->phrases, story->diagnosis->scenario, end_peer(story->end),
                                OPTION_RCVBUF, story->stall->rcvbuf));
}

static const char *hold_numbers(const Story *story)
{
    const HeldRecord *held = &story->stall->held;
    const char *in_flight = bytes(story, held->in_flight);
    const char *mss = bytes(story, held->mss);
    switch (story->stall->hold) {
    case REASON_HOLD_WINDOW:
    case REASON_HOLD_DEFERRED:
        return phrase(story->phrases,
                      "The window is %s, with %s in flight; a full segment is %s. %s",
                      bytes(story, held->peer_window), in_flight, mss, receive_buffer(story));
    case REASON_HOLD_CWND:
    case REASON_HOLD_REPAIR:
        return phrase(story->phrases, "The congestion window is %s, with %s in flight",
                      bytes(story, held->cwnd), in_flight);
    default:
        return phrase(story->phrases, "In flight: %s; a full segment is %s", in_flight, mss);
    }
}

static void tell_waiting(const Story *story)
{
    const StallRecord *stall = story->stall;
    const Record *write = &story->example->write;
    const char *socket =
        phrase_keep(story->phrases, socket_words(story->diagnosis->scenario, story->end));
    bool is_blocked = stall->writer == REASON_WAIT_SNDBUF || stall->writer == REASON_WAIT_TICK;
    if (was_seen(write) && (stall->hold != REASON_NONE || is_blocked))
        tell(story, write->time, "%s writes %s.", story->sender, bytes(story, write->call.bytes));
    if (stall->hold != REASON_NONE)
        tell(story, stall->start, "%s %s in %s%s. %s.", bytes(story, stall->held.bytes),
             stall->held.bytes == 1 ? "waits" : "wait", socket, because(story, stall->hold),
             hold_numbers(story));
    if (is_blocked)
        tell(story, stall->start,
             "%s sleeps in write%s. The kernel counts %s, overhead and all, against a send buffer "
             "of %s.",
             story->sender, because(story, stall->writer), bytes(story, stall->send_charge),
             phrase_buffer(story->phrases, story->diagnosis->scenario, story->end, OPTION_SNDBUF,
                           stall->sndbuf));
    else if (stall->writer == REASON_WAIT_ACKS)
        tell(story, stall->start, "%s waits%s. In flight: %s.", story->sender,
             because(story, stall->writer), bytes(story, stall->held.in_flight));
}

static const char *ack_numbers(const Story *story, Reason reason)
{
    const AckRecord *ack = &story->stall->ack;
    switch (reason) {
    case REASON_DELAY_NO_CREDIT:
    case REASON_DELAY_FIRST_SEGMENT:
    case REASON_DELAY_UNDER_TWO_MSS:
    case REASON_DELAY_NOT_PUSHED:
        return phrase(story->phrases, " (it takes %s for a full segment)",
                      bytes(story, ack->full_segment));
    case REASON_DELAY_WINDOW_SHRUNK:
    case REASON_DELAY_SMALL_GAIN:
    case REASON_DELAY_WAITALL:
        return phrase(story->phrases, " (%s left of the last window, and room for %s)",
                      bytes(story, ack->offered), bytes(story, ack->could_offer));
    default:
        return "";
    }
}

static void tell_silence(const Story *story)
{
    const StallRecord *stall = story->stall;
    if (stall->on_arrival != REASON_NONE)
        tell(story, stall->start, "%s has received %s and sends no ACK%s%s.", story->peer,
             bytes(story, stall->ack.unacknowledged), because(story, stall->on_arrival),
             ack_numbers(story, stall->on_arrival));
    bool read_matters = stall->on_arrival != REASON_NONE || stall->cause == CAUSE_PERSIST;
    if (read_matters && stall->on_read != REASON_NONE && stall->on_read != stall->on_arrival)
        tell(story, stall->start, "%s's read sends no ACK or window update%s%s.", story->peer,
             because(story, stall->on_read), ack_numbers(story, stall->on_read));
}

static void tell_drop(const Story *story)
{
    const Record *drop = &story->example->drop;
    Reason reason = story->stall->drop;
    if (reason == REASON_NONE) {
        tell(story, story->stall->start, "%s has all that was sent, but %s has had no ACK for it.",
             story->peer, story->sender);
        return;
    }
    bool seen = was_seen(drop) && drop->reason == reason;
    tell(story, seen ? drop->time : story->stall->start, "A packet%s for %s is dropped%s.%s",
         seen ? phrase(story->phrases, " with %s", contents(story, &drop->segment)) : "",
         story->peer, because(story, reason),
         story->stall->cause == CAUSE_LOSS ? ""
                                           : phrase(story->phrases, " %s.", receive_buffer(story)));
}

static const char *timer_words(const Story *story, TimerKind kind)
{
    static const char *const timers[] = {
        [TIMER_DELAYED_ACK] = "delayed-ACK timer",
        [TIMER_RETRANSMIT] = "retransmission timer",
        [TIMER_PERSIST] = "persist timer",
        [TIMER_TAIL_PROBE] = "tail-loss-probe timer",
    };
    return phrase(story->phrases, "%s's %s",
                  kind == TIMER_DELAYED_ACK ? story->peer : story->sender, timers[kind]);
}

static void tell_timers(const Story *story)
{
    const StallRecord *stall = story->stall;
    const StallExample *example = story->example;
    const Record *set = &example->timer;
    bool fired_before = was_seen(set) && example->firings > !stall->unfinished;
    const char *age = was_seen(set)
                          ? phrase(story->phrases, ", %s after it was set",
                                   phrase_time(story->phrases, set->timer.deadline - set->time))
                          : "";
    if (fired_before)
        tell(story, set->timer.deadline, "%s runs out%s, but that moves no data.",
             timer_words(story, set->timer.kind), age);
    if (stall->unfinished) {
        tell(story, stall->end, "The run ends, with %s still running.",
             timer_words(story, stall->released_by));
        return;
    }
    tell(story, stall->end, "%s runs out%s.", timer_words(story, stall->released_by),
         fired_before ? "" : age);
    const Record *answer = &example->answer;
    if (was_seen(answer))
        tell(story, answer->time, "%s sends %s, with a window of %s%s.", story->peer,
             contents(story, &answer->segment), bytes(story, answer->segment.window),
             answer->reason == REASON_ACK_TIMER ? "" : because(story, answer->reason));
    tell_sending(story, &example->moved);
}

static void tell_run_queue(const Story *story)
{
    const StallRecord *stall = story->stall;
    const Scenario *scenario = story->diagnosis->scenario;
    const HostSpec *host =
        &scenario->hosts[scenario_end_host(scenario, story->end.connection, story->end.side)];
    const char *rival =
        stall->rival == NOWHERE ? "an unrelated process" : scenario->processes[stall->rival].name;
    tell(story, stall->start,
         "%s is ready to run and nothing is on the wire, but %s has the CPU of %s.", story->sender,
         rival, host->name);
    if (stall->unfinished)
        tell(story, stall->end, "The run ends, with %s still waiting.", story->sender);
    else
        tell(story, stall->end, "The scheduler takes the CPU from %s, and %s carries on.", rival,
             story->sender);
}

static void tell_deadlock(const Story *story)
{
    const Scenario *scenario = story->diagnosis->scenario;
    const Summary *summary = story->diagnosis->summary;
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
        const EndRef end = {story->end.connection, side};
        const ConnectionSummary *connection = &summary->connections[end.connection];
        const ProcessSummary *process =
            &summary->processes[scenario->connections[end.connection].ends[side].process];
        const char *name = end_process_name(scenario, end);
        if (process->waiting == REASON_WAIT_SNDBUF)
            tell(story, story->stall->start,
                 "%s sleeps in write%s. That buffer is %s, and its peer's receive buffer %s.", name,
                 because(story, process->waiting),
                 phrase_buffer(story->phrases, scenario, end, OPTION_SNDBUF,
                               connection->ends[side].sndbuf),
                 phrase_buffer(story->phrases, scenario, end_peer(end), OPTION_RCVBUF,
                               connection->ends[side_other(side)].rcvbuf));
        else if (process->waiting != REASON_NONE)
            tell(story, story->stall->start, "%s waits%s. It has read %s here.", name,
                 because(story, process->waiting),
                 bytes(story, connection->from[side_other(side)].bytes));
        else
            tell(story, story->stall->start, "%s has ended.", name);
    }
    tell(story, story->stall->end, "The run ends. No packet or timer would ever wake a process.");
}

static void tell_stall(const Story *story)
{
    const StallRecord *stall = story->stall;
    if (stall->cause == CAUSE_DEADLOCK) {
        tell_deadlock(story);
        return;
    }
    if (stall->cause == CAUSE_RUN_QUEUE) {
        tell_run_queue(story);
        return;
    }
    bool awaits_peer = stall->cause != CAUSE_CORK || stall->released_by == TIMER_DELAYED_ACK;
    if (awaits_peer)
        tell_sending(story, &story->example->sent);
    if (stall->cause == CAUSE_LOSS || stall->cause == CAUSE_RECEIVE_OVERFLOW)
        tell_drop(story);
    tell_waiting(story);
    if (stall->cause == CAUSE_TICK_SLEEP) {
        tell(story, stall->end, "%s has room to write, but only the tick wakes it.", story->sender);
        return;
    }
    if (awaits_peer)
        tell_silence(story);
    if (stall->released_by != TIMER_NONE)
        tell_timers(story);
}

static void clear_line(void *line)
{
    g_free(((StoryLine *)line)->text);
}

GArray *stall_story(const Diagnosis *diagnosis)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(StoryLine));
    g_array_set_clear_func(lines, clear_line);
    if (!diagnosis->typical)
        return lines;
    g_autoptr(Phrases) phrases = phrases_new();
    const EndRef end = {diagnosis->connection, diagnosis->sender};
    tell_stall(&(Story){diagnosis, diagnosis->typical, &diagnosis->typical->stall, end,
                        end_process_name(diagnosis->scenario, end),
                        end_process_name(diagnosis->scenario, end_peer(end)), phrases, lines});
    return lines;
}
