#include "explain/diagnosis_text.h"

#include "base/text/human_text.h"
#include "explain/observe/explain_words.h"

#define TCPDUMP "tcpdump -i any -nn -ttt tcp port PORT"
#define SS "ss -tinmo '( sport = :PORT or dport = :PORT )'"
#define STRACE "strace -f -tt -T -p PID"

typedef struct DiagnosedEnd {
    const Diagnosis *diagnosis;
    const Scenario *scenario;
    Phrases *phrases;
    EndRef end;
    const char *sender;
    const char *peer;
    const LinkSpec *link; /* NULL within one host */
    double whole;
} DiagnosedEnd;

static DiagnosedEnd diagnosed_end(const Diagnosis *diagnosis, Phrases *phrases)
{
    const Scenario *scenario = diagnosis->scenario;
    const EndRef end = {diagnosis->connection, diagnosis->sender};
    int link = scenario->connections[end.connection].link;
    return (DiagnosedEnd){diagnosis,
                          scenario,
                          phrases,
                          end,
                          end_process_name(scenario, end),
                          end_process_name(scenario, end_peer(end)),
                          link == NO_LINK ? NULL : &scenario->links[link],
                          time_to_s(diagnosis->summary->end - diagnosis->summary->start)};
}

static const char *share(const DiagnosedEnd *diagnosed, double seconds)
{
    return phrase_share(diagnosed->phrases, seconds, diagnosed->whole);
}

static const char *send_limit_text(const DiagnosedEnd *diagnosed)
{
    const Diagnosis *diagnosis = diagnosed->diagnosis;
    const EndRef end = diagnosed->end;
    const EndSummary *sizes = diagnosis->summary->connections[end.connection].ends;
    const char *reason = NULL;
    switch (diagnosis->send_limit) {
    case SEND_LIMIT_SNDBUF:
        reason = phrase(diagnosed->phrases, "its send buffer is full. That buffer is %s",
                        phrase_buffer(diagnosed->phrases, diagnosed->scenario, end, OPTION_SNDBUF,
                                      sizes[end.side].sndbuf));
        break;
    case SEND_LIMIT_PEER_WINDOW:
        reason = phrase(diagnosed->phrases, "%s. %s's receive buffer is %s",
                        reason_clause(REASON_HOLD_WINDOW), diagnosed->peer,
                        phrase_buffer(diagnosed->phrases, diagnosed->scenario, end_peer(end),
                                      OPTION_RCVBUF, sizes[side_other(end.side)].rcvbuf));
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
    return phrase(diagnosed->phrases, "For %s of the time %s sends no more because %s.",
                  share(diagnosed, diagnosis->time.ends[end.side].limited[diagnosis->send_limit]),
                  diagnosed->sender, reason);
}

/* By Little's law, the bytes in flight over the rate give the wait for an ACK. */
static const char *flight_text(const DiagnosedEnd *diagnosed)
{
    const Diagnosis *diagnosis = diagnosed->diagnosis;
    const EndRef end = diagnosed->end;
    const ConnectionSpec *connection = &diagnosed->scenario->connections[end.connection];
    double in_flight = diagnosis->time.ends[end.side].in_flight;
    double bytes = (double)diagnosis->summary->connections[end.connection].from[end.side].bytes /
                   diagnosed->scenario->processes[connection->ends[0].process].copies;
    if (in_flight <= 0 || bytes <= 0)
        return "";
    return phrase(diagnosed->phrases,
                  " On average %s has %s in flight, and each waits %s for its ACK.",
                  diagnosed->sender,
                  phrase_bytes(diagnosed->phrases, (int64_t)(in_flight / diagnosed->whole)),
                  phrase_time(diagnosed->phrases, (SimTime)(in_flight / bytes * (double)TIME_S)));
}

static SimTime round_trip(const DiagnosedEnd *diagnosed)
{
    return 2 * scenario_route_delay(diagnosed->scenario, diagnosed->end.connection);
}

static char *round_trips_text(const DiagnosedEnd *diagnosed)
{
    g_assert(diagnosed->link);
    double idle = diagnosed->diagnosis->time.used[USE_OTHER];
    return g_strdup_printf(
        "Round trips limit the rate, not a TCP timer. The %s %s delays each by %s.%s %s%s",
        diagnosed->scenario->connections[diagnosed->end.connection].hop_count > 1 ? "route through"
                                                                                  : "link",
        diagnosed->link->name, phrase_time(diagnosed->phrases, round_trip(diagnosed)),
        flight_text(diagnosed), send_limit_text(diagnosed),
        idle < diagnosed->whole / 4
            ? ""
            : phrase(diagnosed->phrases,
                     " For %s of the time the wire is idle and both ends wait, as they do for a "
                     "card that holds back its interrupt.",
                     share(diagnosed, idle)));
}

char *diagnosis_limit_text(const Diagnosis *diagnosis)
{
    if (diagnosis->connection == NOWHERE)
        return g_strdup("The scenario has no connection, so the programs alone set the pace.");
    g_autoptr(Phrases) phrases = phrases_new();
    const DiagnosedEnd diagnosed = diagnosed_end(diagnosis, phrases);
    const Scenario *scenario = diagnosis->scenario;
    const EndTime *ends = diagnosis->time.ends;
    const EndRef slow = {diagnosis->connection, diagnosis->slow_end};
    int host = scenario_end_host(scenario, slow.connection, slow.side);
    switch (diagnosis->bottleneck) {
    case BOTTLENECK_LINK:
        g_assert(diagnosed.link);
        return g_strdup_printf(
            "The link limits the rate: %s carries %s, and is sending for %s of the time.",
            diagnosed.link->name,
            phrase_keep(phrases, human_rate((double)diagnosed.link->bits_per_s / 8)),
            share(&diagnosed, MAX(ends[0].link_busy, ends[1].link_busy)));
    case BOTTLENECK_CPU:
        return g_strdup_printf(
            "The CPU limits the rate: %s runs or is ready to for %s of the time, and the host %s "
            "is %s busy.",
            end_process_name(scenario, slow), share(&diagnosed, ends[slow.side].on_cpu),
            scenario->hosts[host].name,
            phrase_share(phrases, diagnosis->summary->hosts[host].cpu_busy, 1));
    case BOTTLENECK_APPLICATION:
        return g_strdup_printf(
            "The application limits the rate: %s computes or sleeps for %s of the time.",
            end_process_name(scenario, slow), share(&diagnosed, ends[slow.side].in_application));
    case BOTTLENECK_ROUND_TRIPS:
        return round_trips_text(&diagnosed);
    case BOTTLENECK_OTHER:
        return g_strdup_printf(
            "For %s of the time both %s and %s wait, with nothing on their wire: for another "
            "connection, or for a card's interrupt.",
            share(&diagnosed, diagnosis->time.used[USE_OTHER]), diagnosed.sender, diagnosed.peer);
    default:
        return NULL;
    }
}

/* ss counts unacked and cwnd in segments, and Send-Q, notsent and snd_wnd in bytes. */
static const char *flight_sign(Reason hold)
{
    if (hold == REASON_HOLD_CWND)
        return "unacked at cwnd (both count segments)";
    if (hold == REASON_HOLD_WINDOW)
        return "Send-Q minus notsent within one mss of snd_wnd (all count bytes)";
    return "unacked above 0";
}

static Confirmation confirm_stall(const DiagnosedEnd *diagnosed)
{
    const StallRecord *stall = &diagnosed->diagnosis->typical->stall;
    const char *gap = phrase_time(diagnosed->phrases, stall->end - stall->start);
    const char *sender = diagnosed->sender;
    const char *peer = diagnosed->peer;
    switch (stall->cause) {
    case CAUSE_NAGLE_DELAYED_ACK:
        return (Confirmation){
            TCPDUMP,
            g_strdup_printf(
                "a gap of about %s, then an ACK of length 0 from %s, and as soon as that arrives a "
                "short segment from %s. A gap that ends with data from %s has another cause",
                gap, peer, sender, peer)};
    case CAUSE_SNDBUF_DELAYED_ACK:
        return (Confirmation){
            STRACE,
            g_strdup_printf(
                "calls of %s that write or wait for ACKs and take about %s, while %s waits in "
                "read. `ss -tinm` then shows unacked data, and the send buffer in effect as tb",
                sender, gap, peer)};
    case CAUSE_WINDOW_DELAYED_ACK:
        return (Confirmation){
            SS,
            g_strdup_printf("notsent above 0 on %s's socket, with %s, for about %s at a time%s",
                            sender, flight_sign(stall->hold), gap,
                            stall->on_read == REASON_NONE
                                ? ""
                                : phrase(diagnosed->phrases, "; and a Recv-Q of 0 on %s's", peer))};
    case CAUSE_PERSIST:
        return (Confirmation){
            SS,
            g_strdup_printf(
                "timer:(persist,...) and a rising rwnd_limited on %s's socket for about %s at a "
                "time, although %s has read its data; rb in the skmem of %s's socket is the "
                "receive buffer in effect",
                sender, gap, peer, peer)};
    case CAUSE_CORK:
        return (Confirmation){
            STRACE,
            g_strdup_printf("TCP_CORK set, or MSG_MORE on the last write, by %s with nothing after "
                            "it to clear the cork; the data leaves about %s later",
                            sender, gap)};
    case CAUSE_RECEIVE_OVERFLOW:
        return (Confirmation){
            SS, g_strdup_printf("a rising d (drops) in the skmem of %s's socket, and "
                                "a rising total in retrans:NOW/TOTAL on %s's, with pauses of "
                                "about %s",
                                peer, sender, gap)};
    case CAUSE_LOSS:
        return (Confirmation){
            TCPDUMP, g_strdup_printf("a gap of about %s on %s's host and then the same sequence "
                                     "numbers again, with no ACK from %s before them",
                                     gap, sender, peer)};
    case CAUSE_TAIL_LOSS_PROBE:
        return (Confirmation){
            TCPDUMP, g_strdup_printf("a gap of about %s that a segment from %s ends, with an ACK "
                                     "at once; TcpExtTCPLossProbes rises in `nstat`",
                                     gap, sender)};
    case CAUSE_TICK_SLEEP:
        return (Confirmation){
            STRACE,
            g_strdup_printf("writes of %s that take about %s and all return on a timer tick",
                            sender, gap)};
    case CAUSE_CPU_QUOTA:
        return (Confirmation){
            STRACE, g_strdup_printf("pauses of about %s in %s; nr_throttled and throttled_usec in "
                                    "the cpu.stat of its control group rise with them",
                                    gap, sender)};
    case CAUSE_RUN_QUEUE:
        return (Confirmation){
            STRACE, g_strdup_printf(
                        "pauses of about %s in %s although its socket is ready; the second number "
                        "in /proc/PID/schedstat, its time on the run queue, rises with them",
                        gap, sender)};
    default:
        return (Confirmation){SS,
                              g_strdup("a Send-Q and a Recv-Q that never change, on both sockets")};
    }
}

static Confirmation confirm_limit(const DiagnosedEnd *diagnosed)
{
    static const char *const signs[SEND_LIMIT_COUNT] = {
        [SEND_LIMIT_SNDBUF] = "a rising sndbuf_limited, or in skmem a w that stays near tb",
        [SEND_LIMIT_PEER_WINDOW] = "a rising rwnd_limited",
        [SEND_LIMIT_CWND] = "unacked at cwnd",
    };
    const Diagnosis *diagnosis = diagnosed->diagnosis;
    if (diagnosis->bottleneck == BOTTLENECK_LINK)
        return (Confirmation){
            SS, g_strdup_printf("a delivery_rate on %s's socket near the link's rate, or near "
                                "its share if other connections use the link",
                                diagnosed->sender)};
    if (diagnosis->bottleneck != BOTTLENECK_ROUND_TRIPS)
        return (Confirmation){
            STRACE, g_strdup(diagnosis->bottleneck == BOTTLENECK_CPU
                                 ? "socket calls that follow one another with no long wait in any"
                                 : "long times outside the calls on this socket")};
    g_assert(diagnosed->link);
    const char *sign = signs[diagnosis->send_limit];
    return (Confirmation){
        SS, g_strdup_printf("a minrtt (which ss gives in ms) near %s on %s's socket%s%s",
                            phrase_time(diagnosed->phrases, round_trip(diagnosed)),
                            diagnosed->sender, sign ? ", and " : "", sign ? sign : "")};
}

Confirmation diagnosis_confirmation(const Diagnosis *diagnosis)
{
    if (diagnosis->connection == NOWHERE ||
        diagnosis->scenario->connections[diagnosis->connection].transport != TRANSPORT_TCP)
        return (Confirmation){STRACE, g_strdup("the calls that take longest")};
    g_autoptr(Phrases) phrases = phrases_new();
    const DiagnosedEnd diagnosed = diagnosed_end(diagnosis, phrases);
    return diagnosis->typical ? confirm_stall(&diagnosed) : confirm_limit(&diagnosed);
}
