/* What limits a captured connection, in words. */
#include "diagnose/report/words.h"
#include "explain/explanation.h"

static const char *share(Phrases *phrases, const Tally *tally, SimTime part)
{
    return phrase_share(phrases, (double)part, (double)tally->duration);
}

static const char *shared_server_words(Phrases *phrases, const ConnectionGroup *group)
{
    return phrase(phrases,
                  "The application limits the rate: the server answers one client at a time, takes "
                  "%s over each, and %s has another waiting. That is its own work or a wait for a "
                  "backend, which its strace would tell.",
                  phrase_time(phrases, group->work.service_time),
                  group->work.is_saturated ? "always" : "mostly");
}

static const char *application_words(Phrases *phrases, const ConnectionGroup *group)
{
    const Tally *tally = &group->tally;
    Side side = group->verdict.slow_end;
    if (group->work.is_saturated)
        return shared_server_words(phrases, group);
    if (tally->reader_paused[side] > tally->writer_paused[side])
        return phrase(phrases,
                      "The application limits the rate: the %s reads slowly, which keeps its "
                      "window closed for %s of the time.",
                      side_name(side), share(phrases, tally, tally->reader_paused[side]));
    return phrase(phrases,
                  "The application limits the rate: for %s of the time TCP would have let the %s "
                  "send, and its program had written nothing.",
                  share(phrases, tally, tally->writer_paused[side]), side_name(side));
}

static const char *round_trip_words(Phrases *phrases, const ConnectionGroup *group)
{
    static const char *const reasons[SEND_LIMIT_COUNT] = {
        [SEND_LIMIT_SNDBUF] = ("its bytes in flight stay level with room in the window, as they do "
                               "when the send buffer is full"),
        [SEND_LIMIT_PEER_WINDOW] = "the peer's window is used up",
        [SEND_LIMIT_CWND] = "its congestion window is used up",
        [SEND_LIMIT_NAGLE] = "Nagle's rule holds a short segment",
    };
    const Verdict *verdict = &group->verdict;
    const char *opening = phrase(phrases, "Round trips of %s limit the rate, not a TCP timer.",
                                 phrase_time(phrases, captured_round_trip(group->typical)));
    if (!reasons[verdict->held_by])
        return phrase(phrases, "%s The programs wait for each other.", opening);
    SimTime held = group->tally.in_round_trips[verdict->side][verdict->held_by];
    double resent = verdict->held_by == SEND_LIMIT_CWND ? group->resent_share[verdict->side] : 0;
    return phrase(phrases, "%s For %s of the time the %s sends no more because %s.%s", opening,
                  share(phrases, &group->tally, held), side_name(verdict->side),
                  reasons[verdict->held_by],
                  resent > 0 ? phrase(phrases,
                                      " Each loss cuts that window, and %s of its data packets are "
                                      "resends.",
                                      phrase_share(phrases, resent, 1))
                             : "");
}

const char *limit_words(Phrases *phrases, const ConnectionGroup *group)
{
    const Tally *tally = &group->tally;
    Side busier = tally->link_busy[SIDE_SERVER] > tally->link_busy[SIDE_CLIENT];
    switch (group->verdict.limit) {
    case BOTTLENECK_STALLS:
        return NULL;
    case BOTTLENECK_LINK:
        if (group->link.busy > 0)
            return phrase(phrases,
                          "A link limits the rate: the %s's data on all these connections passes "
                          "it back to back for %s of the time.",
                          side_name(group->link.side), phrase_share(phrases, group->link.busy, 1));
        return phrase(phrases,
                      "A link limits the rate: the %s's data passes it back to back for %s of the "
                      "time.",
                      side_name(busier), share(phrases, tally, tally->link_busy[busier]));
    case BOTTLENECK_CPU:
        return "The CPU limits the rate: both ends are on one host, and neither pauses for long.";
    case BOTTLENECK_APPLICATION:
        return application_words(phrases, group);
    case BOTTLENECK_ROUND_TRIPS:
        return round_trip_words(phrases, group);
    default:
        if (group->typical->is_traced)
            return "The calls alone do not show what limits the rate.";
        return captured_one_way(group->typical)
                   ? "The capture has only one direction, so it cannot show what the sender waits "
                     "for. Capture both, with a filter such as `port PORT`."
                   : "Too little data passes to show what limits the rate.";
    }
}

/* The rebuild's link loses packets both ways, so the figure is taken from the capture. */
static const char *loss_words(Phrases *phrases, const Findings *findings)
{
    const double *resent = leading_group(findings)->resent_share;
    Side side = resent[SIDE_SERVER] > resent[SIDE_CLIENT];
    if (resent[side] == 0)
        return NULL;
    return phrase(phrases,
                  "Loss limits the %s. %s of the %s's data packets are resends, and each loss cuts "
                  "the congestion window.",
                  findings->explanation->limit.by_latency ? "latency" : "rate",
                  phrase_share(phrases, resent[side], 1), side_name(side));
}

/* Writes that Nagle's rule has joined, and that an answer's ACK releases, look like one write that
 * the answer prompted. That can be so only where requests and answers cross. */
static const char *with_doubt_of_nagle(Phrases *phrases, const char *words,
                                       const CapturedConnection *connection)
{
    const Habits *habits = connection->habits;
    bool cross = 4 * (habits[0].crossings + habits[1].crossings) > connection->tally.turns;
    for (Side side = SIDE_CLIENT; cross && side <= SIDE_SERVER; side++) {
        if (habits[side].overtakes == 0 && 4 * habits[side].turns > connection->tally.turns)
            return phrase(phrases,
                          "%s But requests and answers cross, and the %s never has two short "
                          "segments in flight. Nagle's rule may be holding its writes until each "
                          "answer comes, which packets cannot show. TCP_NODELAY or an strace "
                          "would settle it.",
                          words, side_name(side));
    }
    return words;
}

/* The rebuild's server is one busy event loop, which is only one way to answer in turn. */
static bool blames_unseen_loop(const Findings *findings)
{
    const Explanation *explanation = findings->explanation;
    int process = explanation->worker.process;
    return explanation->limit.suspect == SUSPECT_WORK && process != NOWHERE &&
           !findings->traced_ends[SIDE_SERVER] && leading_group(findings)->work.service_time > 0 &&
           summary_loop_busy(explanation->scenario, explanation->diagnosis->summary, process) >=
               BUSY;
}

static const char *tested_words(Phrases *phrases, const Findings *findings)
{
    if (blames_unseen_loop(findings))
        return shared_server_words(phrases, leading_group(findings));
    const char *loss =
        findings->explanation->limit.suspect == SUSPECT_LOSS ? loss_words(phrases, findings) : NULL;
    const cJSON *limit = cJSON_GetObjectItem(findings->explained, "limit");
    return loss ? loss : cJSON_GetStringValue(cJSON_GetObjectItem(limit, "text"));
}

const char *concluded_limit_words(Phrases *phrases, const Findings *findings)
{
    const ConnectionGroup *group = leading_group(findings);
    const Limit *tested = findings->explanation ? &findings->explanation->limit : NULL;
    const char *words = tested ? tested_words(phrases, findings) : limit_words(phrases, group);
    bool ends_take_turns =
        (tested ? tested->kind : group->verdict.limit) == BOTTLENECK_ROUND_TRIPS &&
        (tested ? tested->held_by : group->verdict.held_by) == SEND_LIMIT_NONE;
    return ends_take_turns && !findings->traced_ends[0] && !findings->traced_ends[1]
               ? with_doubt_of_nagle(phrases, words, group->typical)
               : words;
}
