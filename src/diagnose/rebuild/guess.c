#include "diagnose/rebuild/guess.h"

/* For a link that is too fast to show in the packets. */
#define FAST_LINK_BITS_PER_S 1e9

/* No timer of Linux's is shorter. */
#define LEAST_HIDDEN_WAIT (30 * TIME_MS)

bool may_hide_a_stall(const Action *action)
{
    return action->may_be_tcp && action->time >= LEAST_HIDDEN_WAIT;
}

SimTime time_held_by_window(const Tally *tally, Side receiver)
{
    Side sender = side_other(receiver);
    const SimTime *stalled = tally->stalled[sender];
    return tally->in_round_trips[sender][SEND_LIMIT_PEER_WINDOW] + tally->reader_paused[receiver] +
           stalled[CAUSE_PERSIST] + stalled[CAUSE_WINDOW_DELAYED_ACK] +
           stalled[CAUSE_RECEIVE_OVERFLOW];
}

SimTime time_held_by_sndbuf(const Tally *tally, Side sender)
{
    return tally->in_round_trips[sender][SEND_LIMIT_SNDBUF] +
           tally->stalled[sender][CAUSE_SNDBUF_DELAYED_ACK] +
           tally->stalled[sender][CAUSE_TICK_SLEEP];
}

static SocketOptions options_seen(const CapturedConnection *captured, Side side)
{
    const CapturedExcerpt *excerpt = &captured->excerpt;
    const Tally *tally = &excerpt->tally;
    SocketOptions options = {0};
    if (habits_show_nodelay(&captured->habits[side])) {
        options.given |= OPTION_NODELAY;
        options.nodelay = true;
    }
    if (tally->stalled[side][CAUSE_CORK] > 0) {
        options.given |= OPTION_CORK;
        options.cork = true;
    }
    if (time_held_by_window(tally, side) > tally->duration / 4) {
        options.given |= OPTION_RCVBUF;
        options.rcvbuf = CLAMP(excerpt->largest_window[side], 1, INT32_MAX);
    }
    if (time_held_by_sndbuf(tally, side) > tally->duration / 4) {
        options.given |= OPTION_SNDBUF;
        options.sndbuf = CLAMP(excerpt->most_in_flight[side] / 2, 1, INT32_MAX);
    }
    return options;
}

static double link_bits_per_s(const Evidence *evidence)
{
    const CapturedConnection *captured = evidence->captured;
    const Tally *tally = &captured->excerpt.tally;
    const PathEnd *path = &captured->path[busier_side(tally)];
    double needed = 8 * tally_bytes_per_s(tally) * evidence->clients;
    if (path->byte_time <= 0)
        return MAX(FAST_LINK_BITS_PER_S, 4 * needed);
    /* Ethernet's framing, and the headers of IP and of TCP with timestamps. */
    double on_wire = (path->mss + 38.0 + 52) / path->mss;
    return MAX(8 * (double)TIME_S / path->byte_time, needed) * on_wire;
}

int64_t guess_link_rate(const Evidence *evidence)
{
    return (int64_t)CLAMP(link_bits_per_s(evidence), 1e3, 1e12);
}

static void guess_damage(Guess *guess, const Habits *habits, double segments)
{
    int64_t reordered = habits[0].reordered + habits[1].reordered;
    int64_t repairs = habits[0].repairs + habits[1].repairs;
    guess->loss = MIN((double)repairs / segments, 0.5);
    /* A few of many resends may only have looked so. */
    if (reordered == 0 || reordered < repairs / 10)
        return;
    guess->reorder = MIN((double)reordered / segments, 0.5);
    guess->reorder_delay =
        CLAMP((habits[0].lateness + habits[1].lateness) / reordered, TIME_US, TIME_S);
}

Guess guess_first(const Evidence *evidence, const KernelChoice *const kernels[2])
{
    const CapturedConnection *captured = evidence->captured;
    const Habits *habits = captured->habits;
    Guess guess = {.delay = captured_round_trip(captured) / 2,
                   .bits_per_s = guess_link_rate(evidence),
                   .hidden = TIME_NEVER,
                   .cork_time = TIME_NEVER,
                   .seed = 1};
    double segments = 1;
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
        const Party *party = &evidence->dialogue->parties[side];
        EndGuess *end = &guess.ends[side];
        *end = (EndGuess){.kernel = kernels[side],
                          .options = options_seen(captured, side),
                          .read_pace = 1,
                          .work_pace = 1,
                          .joins_writes = true};
        end->options.given &= ~party->known;
        options_add(&end->options, &party->options);
        segments += (double)MAX(habits[side].data_packets,
                                captured->tally.bytes[side] / MAX(captured->path[side].mss, 1));
    }
    if (!captured->on_loopback)
        guess_damage(&guess, habits, segments);
    return guess;
}

/* False if nothing is left of the action. */
static bool settle(Action *action, Action *last, const Guess *guess, const EndGuess *end)
{
    if (action->kind == ACTION_PAUSE) {
        action->time = (SimTime)((double)action->time * end->work_pace);
        action->time += (end->pauses_sooner ? action->may_add : 0) - guess->overhead;
        if (may_hide_a_stall(action))
            action->time -= MIN(guess->hidden, action->time);
        bool corked = end->options.given & OPTION_CORK && end->options.cork;
        if (action->may_be_cork && corked)
            action->time -= MIN(guess->cork_time, action->time);
        return action->time > 0;
    }
    if (action->kind == ACTION_READ) {
        action->time = (SimTime)((double)action->time * end->read_pace);
        action->waitall |= end->waitall;
    }
    action->polls = action->kind == ACTION_WRITE && end->polls;
    if (!action->may_continue || !last || last->kind != ACTION_WRITE)
        return true;
    if (!end->joins_writes) {
        action->endless = false;
        return true;
    }
    last->bytes += action->bytes;
    last->endless = action->endless;
    return false;
}

Dialogue *guess_dialogue(const Evidence *evidence, const Guess *guess)
{
    Dialogue *settled = dialogue_new();
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
        const GArray *actions = evidence->dialogue->parties[side].actions;
        const SocketOptions late = {.given = OPTION_RCVBUF,
                                    .rcvbuf = guess->ends[side].options.rcvbuf};
        if (guess->ends[side].late_rcvbuf && guess->ends[side].options.given & OPTION_RCVBUF)
            dialogue_add(settled, side, (Action){.kind = ACTION_SET, .options = late});
        for (guint i = 0; i < actions->len; i++) {
            Action action = g_array_index(actions, Action, i);
            if (settle(&action, dialogue_last(settled, side), guess, &guess->ends[side]))
                dialogue_add(settled, side, action);
        }
    }
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
        Action *read = dialogue_last(settled, side);
        const Action *write = dialogue_last(settled, side_other(side));
        if (read && read->kind == ACTION_READ)
            read->endless &= write && write->endless;
    }
    return settled;
}
