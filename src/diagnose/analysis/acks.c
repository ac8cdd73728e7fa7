/* Tells the ACKs that waited for a timer from those that did not. */
#include "diagnose/analysis/rules.h"

/* The shortest delayed-ACK timer is a tick of 10 ms that is partly over. */
#define LEAST_ACK_TIMER (7 * TIME_MS)
#define USUAL_ACK_TIMER (30 * TIME_MS) /* at least, since Linux 2.4 */

/* A busy host holds an ACK for some milliseconds now and then. An old timer does so as a rule. */
static bool is_delay_of_a_timer(Follower *follower, const TracePacket *ack)
{
    const CapturedConnection *connection = follower->connection;
    Side side = side_other(ack->side);
    /* Queues make a long round trip vary, which must not pass for a timer. */
    SimTime least = CLAMP(connection->path[ack->side].echo / 2, LEAST_ACK_TIMER, USUAL_ACK_TIMER);
    if (ack->ack_delay < least || ack->ack_delay > LONGEST_ACK_TIMER)
        return false;
    const Greeting *syn = &connection->greetings[ack->side];
    if (ack->ack_delay >= USUAL_ACK_TIMER ||
        (syn->seen && !syn->options_cut && syn->window_scale <= 0))
        return true;
    int64_t count = ++follower->senders[side].brief_delays;
    return count >= 3 && 4 * count >= connection->habits[side].turns;
}

/* Works out how long the receiver kept this ACK, beyond the time that the data took to reach it. */
void note_ack(Follower *follower, TracePacket *ack)
{
    CapturedConnection *connection = follower->connection;
    Side side = side_other(ack->side);
    Sender *sender = &follower->senders[side];
    const PathEnd *path = &connection->path[side];
    int64_t window = packet_window(connection, ack);
    sender->largest_offer = MAX(sender->largest_offer, window);
    if (!(ack->flags & TCP_SYN)) {
        Habits *habits = &connection->habits[ack->side];
        habits->largest_window = MAX(habits->largest_window, window);
        habits->last_window = window;
        habits->reports_gaps |= ack->sack && !ack->duplicate_sack;
    }
    for (; &follower->packets[sender->covered] < ack; sender->covered++) {
        const TracePacket *data = &follower->packets[sender->covered];
        if (data->side != side || packet_end(data) == data->seq || data->needless)
            continue;
        if (packet_end(data) > ack->ack)
            break;
        sender->covered_time = data->time;
    }
    SimTime due = sender->covered_time + connection->path[ack->side].echo;
    bool advances = ack->ack > sender->acked;
    if (advances && !captured_near(connection, ack->side))
        due = MAX(due + link_time(path, MIN(ack->ack - sender->acked, path->mss)),
                  sender->acked_at + link_time(path, ack->ack - sender->acked));
    ack->ack_delay = MAX(ack->time - due, 0);
    ack->late = advances && packet_end(ack) == ack->seq && ack->ack >= sender->next &&
                is_delay_of_a_timer(follower, ack);
    if (ack->late) {
        bool off_tick = ack->ack_delay < USUAL_ACK_TIMER &&
                        !is_multiple_of_tick(ack->time - sender->late_ack_at, LONG_TICK);
        sender->off_tick_acks = off_tick ? MIN(sender->off_tick_acks + 1, 2) : 0;
        sender->late_ack_at = ack->time;
    }
    if (advances && ack->ack < sender->next)
        connection->habits[side].queued += MIN(ack->ack_delay, LONGEST_QUEUE);
    if (advances) {
        sender->acked = ack->ack;
        sender->acked_at = ack->time;
    }
}
