/* The changes that the search tries. */
#include <math.h>

#include "diagnose/rebuild/draft.h"
#include "diagnose/rebuild/search.h"

enum {
    SIZE_STEPS = 3,
    SEEDS = 4,
    LEAST_BUFFER = 512,
    NEAR_KERNELS = 1, /* points of unlikeness beyond the least, unless the pass is thorough */
};

/* How much faster a busy link may be than its packets' spacing says. */
#define SPACING_ERROR 1.03

static const CapturedExcerpt *excerpt_of(const Search *search)
{
    return &search->evidence->captured->excerpt;
}

static Bottleneck captured_limit(const Search *search)
{
    return tally_verdict(&excerpt_of(search)->tally, search->evidence->captured->on_loopback).limit;
}

static bool is_open(const Search *search, Side side, OptionBit option)
{
    return !(search->evidence->dialogue->parties[side].known & option);
}

static bool sends(const Search *search, Side side)
{
    return excerpt_of(search)->tally.bytes[side] > 0;
}

static bool is_noticeable(SimTime time, const Tally *tally)
{
    return time > tally->duration / 50;
}

/* The captured rate over the best replica's. */
static double rate_ratio(const Search *search)
{
    double simulated = tally_bytes_per_s(&search->best.replica.tally);
    double ratio = simulated > 0 ? tally_bytes_per_s(&excerpt_of(search)->tally) / simulated : 1;
    return CLAMP(ratio, 0.01, 100);
}

static bool rate_is_off(const Search *search)
{
    return fabs(log(rate_ratio(search))) > 0.02;
}

/* A captured round trip or pause includes the kernels' work, which the simulation adds again. */
static void discount_kernel_time(Search *search)
{
    const Tally *captured = &excerpt_of(search)->tally;
    Guess guess = search->best.guess;
    const Replica *replica = &search->best.replica;
    SimTime longer = replica->round_trip - captured_round_trip(search->evidence->captured);
    guess.delay = MAX(guess.delay - MAX(longer, 0) / 2, 0);
    if (replica->tally.pauses > 0 && captured->pauses > 0) {
        SimTime excess = tally_writers_paused(&replica->tally) / replica->tally.pauses -
                         tally_writers_paused(captured) / captured->pauses;
        guess.overhead = CLAMP(guess.overhead + excess, 0, TIME_MS / 2);
    }
    if (rate_is_off(search))
        search_try(search, &guess);
}

static const Candidate *try_buffer(Search *search, Guess guess, Side side, OptionBit buffer,
                                   double size)
{
    SocketOptions *options = &guess.ends[side].options;
    options->given |= buffer;
    *(buffer == OPTION_SNDBUF ? &options->sndbuf : &options->rcvbuf) =
        (int64_t)CLAMP(size, LEAST_BUFFER, INT32_MAX / 2);
    return search_try(search, &guess);
}

/* What a buffer's size shows in. */
static double sign_of(const int64_t *in_flight, const int64_t *window, Side side, OptionBit buffer)
{
    return (double)MAX(buffer == OPTION_SNDBUF ? in_flight[side] : window[side], 1);
}

/* Scales the size until its sign is as captured. People choose powers of two, so those come first.
 */
static void fit_buffer(Search *search, Side side, OptionBit buffer, bool thorough)
{
    const CapturedExcerpt *excerpt = excerpt_of(search);
    const Candidate start = search->best;
    const SocketOptions *options = &start.guess.ends[side].options;
    double target = sign_of(excerpt->most_in_flight, excerpt->largest_window, side, buffer);
    double size = target;
    if (options->given & buffer) {
        size = (double)(buffer == OPTION_SNDBUF ? options->sndbuf : options->rcvbuf) * target /
               sign_of(start.replica.most_in_flight, start.replica.largest_window, side, buffer);
        Guess without = start.guess;
        without.ends[side].options.given &= ~buffer;
        search_try(search, &without);
    }
    size = exp2(round(log2(MAX(size, 1))));
    for (int step = 0; step <= SIZE_STEPS; step++) {
        const Candidate *tried = try_buffer(search, start.guess, side, buffer, size);
        if (!tried)
            return;
        double ratio = target / sign_of(tried->replica.most_in_flight,
                                        tried->replica.largest_window, side, buffer);
        if (fabs(log(ratio)) < 0.02)
            break;
        size = 64 * round(size * ratio / 64);
    }
    /* A segment's overhead makes the sign jump as the size grows. */
    for (int step = -6; thorough && !search->best.fits && step <= 4; step++)
        try_buffer(search, start.guess, side, buffer,
                   64 * round(exp2(round(log2(target)) + step / 2.0) / 64));
}

/* A buffer that shrinks after the SYN has offered more loses data, and then starves the window. */
static void try_late_buffer(Search *search, Side side)
{
    const CapturedConnection *captured = search->evidence->captured;
    Guess guess = search->best.guess;
    guess.ends[side].late_rcvbuf = true;
    int64_t offered = captured->greetings[side].window;
    for (int64_t size = LEAST_BUFFER * INT64_C(2); size < offered; size *= 2)
        try_buffer(search, guess, side, OPTION_RCVBUF, (double)size);
}

static void fit_buffers(Search *search, Side sender, bool thorough)
{
    const Tally *captured = &excerpt_of(search)->tally;
    Side receiver = side_other(sender);
    const Tally *simulated = &search->best.replica.tally;
    bool unexplained =
        thorough && !search->best.fits && captured_limit(search) == BOTTLENECK_STALLS;
    if (is_open(search, receiver, OPTION_RCVBUF) &&
        (unexplained || is_noticeable(time_held_by_window(captured, receiver), captured) ||
         is_noticeable(time_held_by_window(simulated, receiver), simulated)))
        fit_buffer(search, receiver, OPTION_RCVBUF, thorough);
    if (is_open(search, receiver, OPTION_RCVBUF) && !search->best.fits &&
        captured->stall_count[sender][CAUSE_RECEIVE_OVERFLOW] +
                captured->stall_count[sender][CAUSE_PERSIST] >
            0)
        try_late_buffer(search, receiver);
    if (is_open(search, sender, OPTION_SNDBUF) &&
        (unexplained || is_noticeable(time_held_by_sndbuf(captured, sender), captured) ||
         is_noticeable(time_held_by_sndbuf(simulated, sender), simulated)))
        fit_buffer(search, sender, OPTION_SNDBUF, thorough);
}

static bool has_action(const Search *search, Side side, bool (*test)(const Action *))
{
    return party_has(&search->evidence->dialogue->parties[side], test);
}

static bool may_continue(const Action *action)
{
    return action->may_continue;
}

static bool may_begin_sooner(const Action *action)
{
    return action->may_add > 0;
}

static bool may_be_cork(const Action *action)
{
    return action->may_be_cork;
}

static void vary_program(Search *search, Side side)
{
    Guess guess = search->best.guess;
    guess.ends[side].joins_writes ^= true;
    if (has_action(search, side, may_continue))
        search_try(search, &guess);
    guess = search->best.guess;
    guess.ends[side].pauses_sooner ^= true;
    if (has_action(search, side, may_begin_sooner))
        search_try(search, &guess);
    guess = search->best.guess;
    guess.ends[side].read_pace /= rate_ratio(search);
    if (has_action(search, side, is_slow_read) && rate_is_off(search))
        search_try(search, &guess);
}

/* Winsock takes a whole write that does not block, and then none until nearly all of it is
 * acknowledged. So each wait for the buffer may have ended a write. */
static void try_polling(Search *search, Side side)
{
    Guess guess = search->best.guess;
    guess.ends[side].polls = true;
    guess.ends[side].joins_writes = false;
    if (!search->best.fits && excerpt_of(search)->tally.stalled[side][CAUSE_SNDBUF_DELAYED_ACK] > 0)
        search_try(search, &guess);
}

static const Candidate *toggle_option(Search *search, Side side, OptionBit option)
{
    Guess guess = search->best.guess;
    SocketOptions *options = &guess.ends[side].options;
    options->given ^= option;
    *(option == OPTION_CORK ? &options->cork : &options->nodelay) = options->given & option;
    return is_open(search, side, option) ? search_try(search, &guess) : NULL;
}

/* A server may work for a while before its cork holds the answer. A client that seems to wait for
 * longer than a cork is more likely to have none. */
static void fit_cork(Search *search, Side side)
{
    const Tally *simulated = &search->best.replica.tally;
    int64_t stalls = simulated->stall_count[side][CAUSE_CORK];
    if (!has_action(search, side, may_be_cork) ||
        !(search->best.guess.ends[side].options.given & OPTION_CORK))
        return;
    Guess guess = search->best.guess;
    guess.cork_time = stalls > 0 ? simulated->stalled[side][CAUSE_CORK] / stalls : 0;
    if (side == SIDE_SERVER && stalls > 0 && rate_is_off(search))
        search_try(search, &guess);
    if (rate_is_off(search))
        toggle_option(search, side, OPTION_CORK);
}

static void try_kernels(Search *search, Side side, bool thorough)
{
    const GPtrArray *kernels = search->kernels[side];
    const KernelChoice *likeliest = kernels->pdata[0];
    const Guess start = search->best.guess;
    bool one_host = search->evidence->captured->on_loopback;
    /* Stalls put a kernel to the test. Any with a small enough window would match a mere rate. */
    bool may_defy_syn = captured_limit(search) == BOTTLENECK_STALLS ||
                        !search->evidence->captured->greetings[side].seen ||
                        likeliest->unlikeness[side] > 0;
    for (guint i = 0; i < kernels->len && (side == SIDE_CLIENT || !one_host); i++) {
        const KernelChoice *kernel = kernels->pdata[i];
        bool is_near = kernel->unlikeness[side] <= likeliest->unlikeness[side] + NEAR_KERNELS;
        bool tries_any = thorough && !search->best.fits && may_defy_syn;
        if (kernel == start.ends[side].kernel || !(is_near || tries_any))
            continue;
        Guess guess = start;
        guess.ends[side].kernel = kernel;
        if (one_host)
            guess.ends[SIDE_SERVER].kernel = kernel;
        search_try(search, &guess);
    }
}

/* The mean length of the stalls that the peer's delayed ACK ended, or 0. */
static SimTime mean_ack_delay(const Tally *tally, Side sender)
{
    SimTime time = 0;
    int64_t count = 0;
    for (StallCause cause = CAUSE_NAGLE_DELAYED_ACK; cause <= CAUSE_WINDOW_DELAYED_ACK; cause++) {
        time += tally->stalled[sender][cause];
        count += tally->stall_count[sender][cause];
    }
    return count > 0 ? time / count : 0;
}

/* For a system that has no model, or whose timer has been changed. */
static void fit_ack_delay(Search *search, Side sender)
{
    SimTime captured = mean_ack_delay(&excerpt_of(search)->tally, sender);
    SimTime simulated = mean_ack_delay(&search->best.replica.tally, sender);
    Guess guess = search->best.guess;
    guess.ends[side_other(sender)].ack_delay = MAX(captured / TIME_MS, 1) * TIME_MS;
    if (captured > 0 && ABS(simulated - captured) > captured / 8)
        search_try(search, &guess);
}

/* Returns whether a queue explains the losses on a link that is full. It then wins a tie, since
 * random loss at other seeds would leave the link idle, and cures would seem to fill it. */
static bool fit_queue(Search *search, Guess guess, Side side)
{
    /* At its peak the flight fills the path and the queue. */
    double in_path = (double)guess.bits_per_s / 8 * time_to_s(2 * guess.delay);
    double peak = (double)excerpt_of(search)->most_in_flight[side] * search->evidence->clients;
    int mss = search->evidence->captured->path[side].mss;
    guess.loss = 0;
    search_try(search, &guess);
    for (int parts = 1; parts <= 2 && peak / parts > in_path; parts++) {
        guess.queue = (int64_t)CLAMP((peak / parts - in_path) / mss, 2, 1e6);
        const Candidate *tried = search_try(search, &guess);
        if (tried && tried->fits && captured_limit(search) == BOTTLENECK_LINK &&
            tried->distance <= search->best.distance + ALTERNATIVE_MARGIN) {
            search->best = *tried;
            return true;
        }
    }
    return false;
}

static void fit_link(Search *search)
{
    const CapturedExcerpt *excerpt = excerpt_of(search);
    Side side = busier_side(&excerpt->tally);
    Guess guess = search->best.guess;
    /* A faster link could make up for any other wrong guess, and cures would then seem to fill it.
     */
    double fastest = MIN(SPACING_ERROR * (double)guess_link_rate(search->evidence), 1e12);
    guess.bits_per_s = (int64_t)CLAMP((double)guess.bits_per_s * rate_ratio(search), 1e3, fastest);
    if (rate_is_off(search) && excerpt->tally.link_busy[side] > excerpt->tally.duration / 4 * 3)
        search_try(search, &guess);
    const Guess lossy = search->best.guess;
    if (lossy.loss <= 0 || fit_queue(search, lossy, side))
        return;
    /* A lost ACK is not always resent, and some resent segments were never lost. */
    for (int seed = 1; seed <= SEEDS; seed++) {
        guess = lossy;
        guess.seed += seed;
        guess.loss *= seed % 2 ? 1 : 0.7;
        search_try(search, &guess);
    }
}

static void vary_congestion(Search *search, Side side)
{
    const Tally *captured = &excerpt_of(search)->tally;
    const KernelChoice *kernel = search->best.guess.ends[side].kernel;
    if (!rate_is_off(search) ||
        !is_noticeable(captured->in_round_trips[side][SEND_LIMIT_CWND] + captured->on_link[side],
                       captured))
        return;
    Guess guess = search->best.guess;
    guess.ends[side].keeps_cwnd ^= true;
    if (kernel->has_sysctls && captured->pauses > 0)
        search_try(search, &guess);
    for (Congestion control = CONGESTION_RENO; control <= CONGESTION_BBR; control++) {
        guess = search->best.guess;
        guess.ends[side].options.given |= OPTION_CONGESTION;
        guess.ends[side].options.congestion = control;
        if (kernel->model.congestion.cubic && control != kernel->model.congestion.algorithm &&
            is_open(search, side, OPTION_CONGESTION))
            search_try(search, &guess);
    }
}

static void try_unseen_options(Search *search, Side sender)
{
    if (!habits_show_nodelay(&search->evidence->captured->habits[sender]))
        toggle_option(search, sender, OPTION_NODELAY);
    Guess guess = search->best.guess;
    guess.ends[side_other(sender)].waitall ^= true;
    search_try(search, &guess);
}

/* In an strace one connection stands for all, and the server's work for it may have been unusual.
 */
static void fit_shared_work(Search *search)
{
    Guess guess = search->best.guess;
    double *pace = &guess.ends[SIDE_SERVER].work_pace;
    *pace = CLAMP(*pace / rate_ratio(search), 0.5, 2);
    bool is_traced = search->evidence->dialogue->parties[SIDE_SERVER].is_traced;
    if (search->evidence->shared_server && is_traced && rate_is_off(search))
        search_try(search, &guess);
}

static int64_t count_hiding_pauses(const Search *search)
{
    int64_t count = 0;
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
        const GArray *actions = search->evidence->dialogue->parties[side].actions;
        for (guint i = 0; i < actions->len; i++)
            count += may_hide_a_stall(&g_array_index(actions, Action, i));
    }
    return count;
}

/* How much longer than the traced connection the candidate's takes. */
static SimTime excess_time(const Search *search, const Candidate *candidate)
{
    return candidate->replica.tally.duration / search->evidence->clients -
           expected_duration(search->evidence);
}

/* The first guess gives TCP all of the long waits. It may have had none of each, or a part. */
static void share_out_waits(Search *search)
{
    int64_t pauses = count_hiding_pauses(search);
    Guess guess = search->best.guess;
    guess.hidden = 0;
    const Candidate *tried = pauses > 0 ? search_try(search, &guess) : NULL;
    if (!tried || tried->fits)
        return;
    guess.hidden = MAX(excess_time(search, tried), 0) / pauses;
    search_try(search, &guess);
}

/* Without packets, the round trip is known only to be no longer than the shortest wait. */
static void search_without_packets(Search *search)
{
    if (search->best.fits)
        return;
    Guess guess = search->best.guess;
    SimTime excess = excess_time(search, &search->best);
    guess.delay = MAX(guess.delay - excess / MAX(excerpt_of(search)->tally.turns, 1), 0);
    if (excess > 0 && search->best.guess.delay > 0)
        search_try(search, &guess);
    if (!search->best.fits)
        share_out_waits(search);
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER && !search->best.fits; side++) {
        toggle_option(search, side, OPTION_NODELAY);
        try_kernels(search, side, false);
    }
}

void search_pass(Search *search, bool thorough)
{
    fit_shared_work(search);
    if (search->evidence->captured->is_traced) {
        search_without_packets(search);
        return;
    }
    Side first = busier_side(&excerpt_of(search)->tally);
    const Side sides[] = {first, side_other(first)};
    for (int i = 0; i < 2; i++) {
        if (sends(search, sides[i]))
            fit_buffers(search, sides[i], thorough);
        fit_cork(search, sides[i]);
        vary_program(search, sides[i]);
        try_polling(search, sides[i]);
    }
    discount_kernel_time(search);
    if (!search->evidence->captured->on_loopback)
        fit_link(search);
    for (int i = 0; i < 2; i++) {
        if (sends(search, sides[i]) && !search->best.fits)
            try_unseen_options(search, sides[i]);
        try_kernels(search, sides[i], thorough);
    }
    for (int i = 0; i < 2; i++) {
        fit_ack_delay(search, sides[i]);
        vary_congestion(search, sides[i]);
    }
}

/* A program seldom sleeps for just as long as a cork holds, so what looks like one wins a tie. */
static void weigh_cork(Search *search, Side side)
{
    Candidate best = search->best;
    bool shown = excerpt_of(search)->tally.stalled[side][CAUSE_CORK] > 0;
    const Candidate *rival = toggle_option(search, side, OPTION_CORK);
    if (shown && rival && rival->fits && rival->replica.cause == CAUSE_CORK &&
        rival->distance <= best.distance + ALTERNATIVE_MARGIN)
        best = *rival;
    search->best = best;
}

void search_rivals(Search *search)
{
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
        if (has_action(search, side, may_be_cork))
            weigh_cork(search, side);
    }
    const Candidate best = search->best;
    share_out_waits(search);
    search->best = best;
}
