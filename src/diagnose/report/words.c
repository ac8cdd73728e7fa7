#include "diagnose/report/words.h"

#include <inttypes.h>

#include "base/text/human_text.h"

const char *alternative_words(Phrases *phrases, const Findings *findings, Alternative alternative)
{
    Side side = alternative.cause == CAUSE_NONE ? findings->side : alternative.side;
    const char *other =
        alternative.cause == CAUSE_NONE
            ? phrase(phrases, "with no stall, in which the %s's program pauses as long,",
                     side_name(side))
            : phrase(phrases, "with %s at the %s", cause_name(alternative.cause), side_name(side));
    bool lacks_packets = leading_group(findings)->typical->is_traced;
    return phrase(phrases, "A scenario %s fits too. %s would settle it.", other,
                  lacks_packets
                      ? "A capture"
                      : phrase(phrases, "An strace of the %s from its start", side_name(side)));
}

/* A cork that is left on holds every short answer. */
const char *cork_doubt_words(const Findings *findings)
{
    const Habits *server = &leading_group(findings)->typical->habits[SIDE_SERVER];
    if (findings->main_cause != CAUSE_CORK || findings->side != SIDE_SERVER ||
        findings->traced_ends[SIDE_SERVER] || 3 * server->timer_pauses >= 2 * server->turns)
        return NULL;
    return "Only some answers wait so, and waits for a backend that has stalls of its own would "
           "look the same. An strace of the server would settle it.";
}

static const char *delayed_ack_words(Phrases *phrases, const CapturedStall *stall, const char *why)
{
    return phrase(phrases,
                  "The %s acknowledges frame %" PRId64 " only after %s, in frame %" PRId64
                  ". The %s's next %s follow at once, in frame %" PRId64 ": %s.",
                  side_name(side_other(stall->side)), stall->first_frame,
                  phrase_time(phrases, stall->length), stall->ack_frame, side_name(stall->side),
                  phrase_bytes(phrases, stall->bytes), stall->last_frame, why);
}

static const char *timer_ending(const CapturedStall *stall)
{
    switch (stall->cause) {
    case CAUSE_PERSIST:
        return "sends into a window that only its probe had opened";
    case CAUSE_CORK:
        return "sends a short segment that no ACK released, when a cork's timer would";
    case CAUSE_RECEIVE_OVERFLOW:
        return "resends data that had reached the receiver's host";
    case CAUSE_TAIL_LOSS_PROBE:
        return "sends a probe, whose ACK lets it go on";
    case CAUSE_LISTEN_OVERFLOW:
        return "repeats what the server's host had got and ignored, as a full listen queue does";
    case CAUSE_DEADLOCK:
        return "and its peer both still have closed windows";
    default:
        return stall->bytes > 0 ? "sends again by its timer, since data or its ACK was lost"
                                : "repeats its SYN";
    }
}

const char *stall_words(Phrases *phrases, const CapturedStall *stall)
{
    switch (stall->cause) {
    case CAUSE_NAGLE_DELAYED_ACK:
        return delayed_ack_words(phrases, stall, "Nagle's rule had held them");
    case CAUSE_SNDBUF_DELAYED_ACK:
        return delayed_ack_words(phrases, stall, "the window had room, but the send buffer none");
    case CAUSE_WINDOW_DELAYED_ACK:
        return delayed_ack_words(phrases, stall, "a window had held them");
    default:
        return phrase(phrases,
                      "After frame %" PRId64 " nothing moves for %s. Then, in frame %" PRId64
                      ", the %s %s.",
                      stall->first_frame, phrase_time(phrases, stall->length), stall->last_frame,
                      side_name(stall->side), timer_ending(stall));
    }
}

const char *usual_cure_words(StallCause cause)
{
    static const char *const cures[CAUSE_COUNT + 1] = {
        [CAUSE_NAGLE_DELAYED_ACK] = "TCP_NODELAY at the sender, or one write for each message",
        [CAUSE_SNDBUF_DELAYED_ACK] = "to leave the sender's SO_SNDBUF unset, or to raise it",
        [CAUSE_WINDOW_DELAYED_ACK] = "to leave the receiver's SO_RCVBUF unset, or to raise it",
        [CAUSE_PERSIST] = "to leave the receiver's SO_RCVBUF unset, or to raise it",
        [CAUSE_RECEIVE_OVERFLOW] = "to leave the receiver's SO_RCVBUF unset, or to raise it",
        [CAUSE_CORK] = "to clear TCP_CORK, or leave out MSG_MORE, at the end of each message",
        [CAUSE_LOSS] = "to find what drops the packets; a smaller least RTO shortens the waits",
        [CAUSE_DEADLOCK] = "for each end to read while it writes",
        [CAUSE_LISTEN_OVERFLOW] = "a larger backlog in listen(), and net.core.somaxconn as large",
    };
    return cures[cause];
}

const char *vantage_name(const CapturedConnection *connection)
{
    if (connection->is_traced)
        return NULL;
    if (connection->on_loopback)
        return "loopback";
    if (!connection->path[SIDE_CLIENT].echo_known || !connection->path[SIDE_SERVER].echo_known)
        return NULL;
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
        if (captured_near(connection, side))
            return side_name(side);
    }
    return "between";
}

const char *vantage_words(const CapturedConnection *connection)
{
    if (connection->on_loopback)
        return "on loopback";
    if (captured_near(connection, SIDE_CLIENT))
        return "at the client";
    if (captured_round_trip(connection) < TIME_MS / 2 && !captured_near(connection, SIDE_SERVER))
        return "close to both ends";
    return captured_near(connection, SIDE_SERVER) ? "at the server" : "between the ends";
}

const CapturedStall *typical_stall(const ConnectionGroup *group)
{
    const GArray *stalls = group->typical->stalls;
    const CapturedStall *best = NULL;
    for (guint i = 0; i < stalls->len; i++) {
        const CapturedStall *stall = &g_array_index(stalls, CapturedStall, i);
        if (stall->cause == group->verdict.main_cause && stall->side == group->verdict.side &&
            (!best || stall->length > best->length + best->length / 4))
            best = stall;
    }
    return best;
}
