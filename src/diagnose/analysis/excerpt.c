/* Keeps the writes of a stretch that is short enough to rebuild. */
#include "diagnose/analysis/rules.h"

enum {
    EXCERPT_WRITES = 2000,
    WRITES_BEYOND_BUDGET = 24, /* that any excerpt may hold */
};

void close_excerpt(Follower *follower)
{
    CapturedExcerpt *excerpt = &follower->connection->excerpt;
    excerpt->tally = follower->connection->tally;
    tally_add(&excerpt->tally, &follower->before_excerpt, -1);
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
        excerpt->largest_window[side] = follower->connection->habits[side].largest_window;
        excerpt->most_in_flight[side] = follower->connection->habits[side].most_in_flight;
    }
    follower->excerpt_closed = true;
}

/* An excerpt that shows nothing of the trouble is given up for one that starts with it. */
void consider_new_excerpt(Follower *follower)
{
    CapturedConnection *connection = follower->connection;
    if (!follower->excerpt_closed || tally_stalled_share(&connection->excerpt.tally) >= 0.01 ||
        tally_stalled_share(&connection->tally) < 0.02)
        return;
    follower->budget->writes += connection->excerpt.writes->len;
    g_array_set_size(connection->excerpt.writes, 0);
    follower->before_excerpt = connection->tally;
    connection->excerpt.starts_late = true;
    follower->excerpt_closed = false;
    follower->senders[SIDE_CLIENT].open_write = follower->senders[SIDE_SERVER].open_write = -1;
}

static bool excerpt_is_full(const Follower *follower, bool starts_write)
{
    const CapturedConnection *connection = follower->connection;
    guint writes = connection->excerpt.writes->len;
    if (connection->tally.packets - follower->before_excerpt.packets > EXCERPT_PACKETS)
        return true;
    return starts_write && (writes >= EXCERPT_WRITES ||
                            (writes >= WRITES_BEYOND_BUDGET && follower->budget->writes <= 0));
}

/* A short segment in the middle of a write is one that filled a buffer or a window. */
static bool may_continue_write(const Sending *sending, const Wait *wait)
{
    const Sender *sender = sending->sender;
    if (sender->has_unanswered_data || (wait->kind == WAIT_FOR_WRITER && wait->length > 0))
        return false;
    return sender->last.length >= MIN(sending->path->mss, 2048) || wait->kind == WAIT_FOR_READER ||
           wait->held_by == SEND_LIMIT_PEER_WINDOW ||
           (wait->kind == WAIT_FOR_TIMER && wait->cause != CAUSE_NAGLE_DELAYED_ACK &&
            wait->cause != CAUSE_CORK && wait->cause != CAUSE_LOSS);
}

void record_write(Follower *follower, const Sending *sending, int64_t bytes, const Wait *wait)
{
    Sender *sender = sending->sender;
    /* The rebuild decides whether a cork explains it. */
    bool is_pause = wait->kind == WAIT_FOR_WRITER ||
                    (wait->kind == WAIT_FOR_TIMER && wait->cause == CAUSE_CORK);
    SimTime pause = is_pause ? wait->length : 0;
    bool starts =
        sender->open_write < 0 || sender->last_is_short || pause > 0 || sender->has_unanswered_data;
    if (!follower->excerpt_closed && excerpt_is_full(follower, starts)) {
        close_excerpt(follower);
        follower->connection->excerpt.ends_in_a_write =
            !starts || may_continue_write(sending, wait);
    }
    if (follower->excerpt_closed)
        return;
    GArray *writes = follower->connection->excerpt.writes;
    Side side = sending->packet->side;
    if (starts) {
        int64_t received =
            sender->data_heard - 1 - follower->before_excerpt.bytes[side_other(side)];
        CapturedWrite write = {.time = sending->packet->time,
                               .pause = writes->len > 0 ? pause : 0,
                               .received = MAX(received, 0),
                               .side = side,
                               .answers = sender->has_unanswered_data,
                               .may_continue = may_continue_write(sending, wait),
                               .after_timer_pause =
                                   sender->timer_pauses.last_end == sending->packet->time};
        if (!write.answers && sender->open_write >= 0)
            write.lead =
                sender->last.time - g_array_index(writes, CapturedWrite, sender->open_write).time;
        sender->open_write = (int)writes->len;
        g_array_append_val(writes, write);
        follower->budget->writes--;
    }
    g_array_index(writes, CapturedWrite, sender->open_write).bytes += bytes;
}
