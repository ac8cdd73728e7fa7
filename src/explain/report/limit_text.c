/* What limits a run, in words. */
#include <math.h>

#include "base/text/human_text.h"
#include "explain/report/focus.h"
#include "explain/report/writer.h"

#define BUSY_LOOP 0.85
/* Shares of the time. */
#define OFTEN 0.05
#define NOTABLE 0.25

enum {
    PILE = 16 /* of the peer's writes */
};

static const char *share(const Focus *focus, double seconds)
{
    return phrase_share(focus->phrases, seconds, focus->whole);
}

static const char *window_text(const Focus *focus)
{
    const EndRef end = focus->end;
    int64_t rcvbuf =
        focus->diagnosis->summary->connections[end.connection].ends[side_other(end.side)].rcvbuf;
    for (Side side = SIDE_CLIENT; rcvbuf > G_MAXUINT16 && side <= SIDE_SERVER; side++) {
        const HostSpec *host =
            &focus->scenario->hosts[scenario_end_host(focus->scenario, end.connection, side)];
        if (!host->kernel.options.window_scaling)
            return phrase(
                focus->phrases,
                "That window cannot pass 65,535 bytes whatever the buffer, since the host "
                "%s does not agree to window scaling",
                host->name);
    }
    return phrase(
        focus->phrases, "%s's receive buffer is %s", focus->peer,
        phrase_buffer(focus->phrases, focus->scenario, end_peer(end), OPTION_RCVBUF, rcvbuf));
}

static const char *send_limit_text(const Focus *focus, SendLimit held_by)
{
    const Diagnosis *diagnosis = focus->diagnosis;
    const EndRef end = focus->end;
    const EndSummary *sizes = diagnosis->summary->connections[end.connection].ends;
    const char *reason = NULL;
    switch (held_by) {
    case SEND_LIMIT_SNDBUF:
        reason = phrase(focus->phrases, "its send buffer is full. That buffer is %s",
                        phrase_buffer(focus->phrases, focus->scenario, end, OPTION_SNDBUF,
                                      sizes[end.side].sndbuf));
        break;
    case SEND_LIMIT_PEER_WINDOW:
        reason =
            phrase(focus->phrases, "%s. %s", reason_clause(REASON_HOLD_WINDOW), window_text(focus));
        break;
    case SEND_LIMIT_CWND:
        reason = reason_clause(REASON_HOLD_CWND);
        break;
    case SEND_LIMIT_NAGLE:
        reason = reason_clause(REASON_HOLD_NAGLE);
        break;
    case SEND_LIMIT_DRAIN:
        reason = reason_clause(REASON_WAIT_ACKS);
        break;
    default:
        return "No buffer or window holds the data back for long: the programs wait for each "
               "other.";
    }
    return phrase(focus->phrases, "For %s of the time %s sends no more because %s.",
                  share(focus, diagnosis->time.ends[end.side].limited[held_by]), focus->sender,
                  reason);
}

/* By Little's law, the bytes in flight over the rate give the wait for an ACK. */
static const char *flight_text(const Focus *focus)
{
    const Diagnosis *diagnosis = focus->diagnosis;
    const EndRef end = focus->end;
    double in_flight = diagnosis->time.ends[end.side].in_flight;
    double bytes = (double)diagnosis->summary->connections[end.connection].from[end.side].bytes /
                   scenario_connection_copies(focus->scenario, end.connection);
    /* Of the connections that tasks open, only the latest to change is followed. */
    const ConnectionSpec *spec = &focus->scenario->connections[end.connection];
    if (in_flight <= 0 || bytes <= 0 || (spec->ends[SIDE_CLIENT].opened_by_tasks && !spec->pool))
        return "";
    return phrase(focus->phrases, " On average %s has %s in flight, and each waits %s for its ACK.",
                  focus->sender, phrase_bytes(focus->phrases, (int64_t)(in_flight / focus->whole)),
                  phrase_time(focus->phrases, (SimTime)(in_flight / bytes * (double)TIME_S)));
}

static bool is_cured_by(const Explanation *explanation, const char *kind)
{
    const Cure *first = explanation_first_cure(explanation);
    for (guint i = 0; first && i < explanation->fixes->len; i++) {
        const Cure *cure = explanation->fixes->pdata[i];
        if (cure->effect.judgement == JUDGED_HELPFUL && g_str_equal(cure->parts[0].kind, kind))
            return true;
    }
    return false;
}

static const LinkSpec *longest_link(const Focus *focus)
{
    const ConnectionSpec *connection = &focus->scenario->connections[focus->end.connection];
    const LinkSpec *longest = focus->link;
    for (int hop = 0; hop < connection->hop_count; hop++) {
        const LinkSpec *link = &focus->scenario->links[connection->route[hop].link];
        longest = link->delay > longest->delay ? link : longest;
    }
    return longest;
}

static const char *what_both_ends_await(const Focus *focus)
{
    const EndSpec *ends = focus->scenario->connections[focus->end.connection].ends;
    const ProcessSpec *processes = focus->scenario->processes;
    return processes[ends[0].process].end_count + processes[ends[1].process].end_count > 2
               ? "another connection"
               : "a card that holds back its interrupt";
}

static const char *round_trips_text(const Explanation *explanation, const Focus *focus)
{
    double idle = focus->diagnosis->time.used[USE_OTHER];
    if (!focus->link)
        return "They are those of another connection, which this one waits for.";
    bool is_routed = focus->scenario->connections[focus->end.connection].hop_count > 1;
    return phrase(
        focus->phrases, "The %s %s delays each by %s.%s %s%s%s",
        is_routed ? "route through" : "link", longest_link(focus)->name,
        phrase_time(focus->phrases, focus->round_trip), flight_text(focus),
        send_limit_text(focus, explanation->limit.held_by),
        is_cured_by(explanation, "no-idle-restart")
            ? " After each pause the kernel cuts the congestion window, and slow start begins "
              "again."
            : "",
        idle < NOTABLE * focus->whole
            ? ""
            : phrase(focus->phrases,
                     " For %s of the time the wire is idle and both ends wait, as they do "
                     "for %s.",
                     share(focus, idle), what_both_ends_await(focus)));
}

static const char *link_text(const Focus *focus)
{
    if (!focus->link)
        return "It is one that another connection crosses, which this one waits for.";
    const WireSummary *from =
        focus->diagnosis->summary->links[focus->link - focus->scenario->links].from;
    SimTime wait = MAX(summary_wire_mean_wait(&from[0]), summary_wire_mean_wait(&from[1]));
    return phrase(focus->phrases, "%s carries %s, and is sending for %s of the time.%s",
                  focus->link->name,
                  phrase_keep(focus->phrases, human_rate((double)focus->link->bits_per_s / 8)),
                  phrase_share(focus->phrases, link_busy_share(focus->diagnosis), 1),
                  (double)wait < NOTABLE * (double)MAX(focus->round_trip, TIME_MS)
                      ? ""
                      : phrase(focus->phrases, " A packet waits %s in its queue.",
                               phrase_time(focus->phrases, wait)));
}

static const char *loss_text(const Focus *focus)
{
    const DirectionSummary *from =
        &focus->diagnosis->summary->connections[focus->end.connection].from[focus->end.side];
    return phrase(focus->phrases,
                  "%s of %s's packets are lost or dropped. Each costs a resend, and cuts the "
                  "congestion window.",
                  phrase_share(focus->phrases, (double)from->drops, (double)from->segments),
                  focus->sender);
}

static const char *cpu_text(const Focus *focus)
{
    const EndTime *ends = focus->diagnosis->time.ends;
    const EndRef slow = {focus->end.connection,
                         ends[SIDE_SERVER].on_cpu > ends[SIDE_CLIENT].on_cpu};
    int host = scenario_end_host(focus->scenario, slow.connection, slow.side);
    return phrase(focus->phrases,
                  "%s runs or is ready to for %s of the time, and the host %s is %s busy.",
                  end_process_name(focus->scenario, slow), share(focus, ends[slow.side].on_cpu),
                  focus->scenario->hosts[host].name,
                  phrase_share(focus->phrases, focus->diagnosis->summary->hosts[host].cpu_busy, 1));
}

static const char *reordering_text(const Focus *focus)
{
    const LinkSpec *worst = focus->scenario->links;
    for (int i = 0; i < focus->scenario->link_count; i++)
        worst =
            focus->scenario->links[i].reorder > worst->reorder ? &focus->scenario->links[i] : worst;
    return phrase(focus->phrases,
                  "On the link %s, %s of the frames come %s late. Data behind one waits for it, "
                  "and its sender may take it for lost.",
                  worst->name, phrase_share(focus->phrases, worst->reorder, 1),
                  phrase_time(focus->phrases, worst->reorder_delay));
}

/* More workers would share the same quota, or the same CPUs. */
static const char *help_for_busy_loop(const Focus *focus, const ProcessSpec *process)
{
    const HostSummary *host = &focus->diagnosis->summary->hosts[process->host];
    if (process->group != NO_GROUP &&
        time_to_s(host->groups[process->group].throttled) >= OFTEN * focus->whole)
        return "It is throttled for part of that, so only less work or a higher CPU quota can "
               "help.";
    return host->cpu_busy >= BUSY_LOOP ? "Only less work, or more workers on more CPUs, can help."
                                       : "Only less work or more workers can help.";
}

static const char *pauses_text(const Focus *focus)
{
    const Goal *goal = &focus->diagnosis->goal;
    int pacers = 0;
    for (int i = 0; i < focus->scenario->process_count; i++)
        pacers += goal->paces[i];
    return phrase(focus->phrases, "The pauses of %s%s set the pace.",
                  focus->scenario->processes[goal->pacer].name,
                  pacers > 1 ? " and of those like it" : "");
}

static const char *work_text(const Explanation *explanation, const Focus *focus)
{
    const Worker *worker = &explanation->worker;
    const char *subject = "The programs compute or sleep";
    if (worker->process != NOWHERE) {
        const ProcessSpec *process = &focus->scenario->processes[worker->process];
        double busy =
            summary_loop_busy(focus->scenario, focus->diagnosis->summary, worker->process);
        if (busy >= BUSY_LOOP)
            return phrase(focus->phrases,
                          "The event loop of %s is busy for %s of the time, and ready connections "
                          "wait for it. %s",
                          process->name, phrase_share(focus->phrases, busy, 1),
                          help_for_busy_loop(focus, process));
        subject = phrase(focus->phrases, "%s computes or sleeps", process->name);
    }
    double of_time = work_share(focus->diagnosis, false, &worker->effect);
    double of_latency = work_share(focus->diagnosis, true, &worker->effect);
    /* A load that comes at its own pace caps what the rate can gain. */
    bool by_latency = explanation->limit.by_latency || of_latency > 2 * of_time;
    return phrase(focus->phrases, "%s, which accounts for %s of the %s.", subject,
                  phrase_share(focus->phrases, by_latency ? of_latency : of_time, 1),
                  by_latency ? "latency" : "time");
}

static const char *details(const Explanation *explanation, const Focus *focus)
{
    Suspect suspect = explanation->limit.suspect;
    switch (explanation->limit.kind) {
    case BOTTLENECK_LINK:
        return link_text(focus);
    case BOTTLENECK_LOSS:
        return suspect == SUSPECT_REORDERING ? reordering_text(focus) : loss_text(focus);
    case BOTTLENECK_CPU:
        return cpu_text(focus);
    case BOTTLENECK_APPLICATION:
        return suspect == SUSPECT_PAUSES ? pauses_text(focus) : work_text(explanation, focus);
    default:
        return round_trips_text(explanation, focus);
    }
}

char *limit_text(const Explanation *explanation)
{
    static const char *const subjects[SUSPECT_COUNT] = {
        [SUSPECT_LOSS] = "Loss limits",
        [SUSPECT_REORDERING] = "Reordering limits",
        [SUSPECT_QUOTA] = "The CPU quota limits",
        [SUSPECT_COMPETITORS] = "Competition from other processes limits",
        [SUSPECT_ROUND_TRIP] = "Round trips limit",
        [SUSPECT_LINK_RATE] = "The link limits",
        [SUSPECT_CPU] = "The CPU limits",
        [SUSPECT_WORK] = "The application limits",
        [SUSPECT_PAUSES] = "The application limits",
    };
    const Diagnosis *diagnosis = explanation->diagnosis;
    const Limit *limit = &explanation->limit;
    if (diagnosis->connection == NOWHERE)
        return g_strdup("The scenario has no connection, so the programs alone set the pace.");
    if (limit->kind == BOTTLENECK_STALLS)
        return NULL;
    g_autoptr(Phrases) phrases = phrases_new();
    const Focus focus = focus_of(diagnosis, phrases);
    if (limit->kind == BOTTLENECK_OTHER && diagnosis->time.used[USE_OTHER] < OFTEN * focus.whole)
        return g_strdup("No single suspect limits the result.");
    if (limit->kind == BOTTLENECK_OTHER)
        return g_strdup_printf(
            "No single suspect limits the result. For %s of the time both %s and %s wait, with "
            "nothing on their wire: for another connection, a card's interrupt or a timer.",
            share(&focus, diagnosis->time.used[USE_OTHER]), focus.sender, focus.peer);
    const char *object = limit->by_latency ? "the latency" : "the rate";
    return g_strdup_printf("%s %s. %s", subjects[limit->suspect],
                           diagnosis->goal.metric ? diagnosis->goal.metric : object,
                           details(explanation, &focus));
}

static int64_t largest_write(const Scenario *scenario, EndRef writer)
{
    const EndSpec *end = &scenario->connections[writer.connection].ends[writer.side];
    const Program *program = &scenario->processes[end->process].program;
    int64_t largest = 0;
    for (int i = 0; i < program->step_count; i++) {
        const Step *step = &program->steps[i];
        if (step->kind == STEP_WRITE && step->end == end->slot)
            largest = MAX(largest, MAX(step->amount.value,
                                       step->amount.kind == AMOUNT_UNIFORM ? step->amount.max : 0));
    }
    return largest;
}

/* Data that a reader never catches up with, where it also answers. */
static void note_pile(GPtrArray *notes, const Focus *focus, EndRef reader)
{
    const Summary *summary = focus->diagnosis->summary;
    const EndTime *time = &focus->diagnosis->time.ends[reader.side];
    int64_t write = largest_write(focus->scenario, end_peer(reader));
    SimTime end = focus->diagnosis->main_cause == CAUSE_DEADLOCK && focus->diagnosis->typical
                      ? focus->diagnosis->typical->stall.start
                      : summary->end;
    if (write == 0 || time->most_unread < PILE * write || time->behind_since > end / 2 ||
        summary->connections[reader.connection].from[reader.side].segments < PILE ||
        largest_write(focus->scenario, reader) == 0)
        return;
    const char *name = end_process_name(focus->scenario, reader);
    g_ptr_array_add(
        notes,
        g_strdup_printf("Unread data piles up: %s has up to %s left to read, and the two "
                        "ends are out of step from %s on. If it should read all that %s writes, "
                        "check that their sizes match.",
                        name, phrase_bytes(focus->phrases, time->most_unread),
                        phrase_time(focus->phrases, time->behind_since),
                        end_process_name(focus->scenario, end_peer(reader))));
}

GPtrArray *explanation_notes(const Explanation *explanation)
{
    const Diagnosis *diagnosis = explanation->diagnosis;
    GPtrArray *notes = g_ptr_array_new_with_free_func(g_free);
    if (diagnosis->connection == NOWHERE)
        return notes;
    g_autoptr(Phrases) phrases = phrases_new();
    const Focus focus = focus_of(diagnosis, phrases);
    if (explanation->limit.stalls_are_idle)
        g_ptr_array_add(
            notes,
            g_strdup_printf("The stalls (%s) are real and take %s of the time, but "
                            "curing them gains nothing: the work would wait as long for "
                            "something else.",
                            cause_name(diagnosis->main_cause),
                            phrase_share(phrases, explanation_before(explanation)->stalled, 1)));
    if (listener_resets_clients(focus.scenario, diagnosis->summary, diagnosis->connection))
        g_ptr_array_add(notes, g_strdup("The listen queue overflows, and this kernel resets the "
                                        "clients that find it full. They end early, so the figures "
                                        "leave them out. Raise the backlog, and the system's cap "
                                        "on it."));
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++)
        note_pile(notes, &focus, (EndRef){diagnosis->connection, side});
    return notes;
}
