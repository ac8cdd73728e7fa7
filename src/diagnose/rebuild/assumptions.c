#include "diagnose/rebuild/assumptions.h"

#include "base/text/human_text.h"

G_GNUC_PRINTF(2, 3) static void assume(cJSON *list, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *text = g_strdup_vprintf(format, values);
    va_end(values);
    cJSON_AddItemToArray(list, cJSON_CreateString(text));
}

static void assume_kernel(cJSON *list, const Evidence *evidence, const EndGuess *end, Side side)
{
    const char *whose = evidence->captured->on_loopback ? "host" : side_name(side);
    const char *why = "whose SYN differs from the captured one";
    if (!evidence->captured->greetings[side].seen)
        why = "since no SYN was seen to tell the kernel by";
    else if (end->kernel->unlikeness[side] == 0)
        why = "whose SYN can be like the captured one";
    if (!evidence->kernels[side] && (side == SIDE_CLIENT || !evidence->captured->on_loopback))
        assume(list, "The %s behaves as %s does, %s. Its CPU costs are that model's.", whose,
               end->kernel->name, why);
    g_autofree char *delay = human_time(end->ack_delay);
    if (end->ack_delay > 0)
        assume(list, "The %s delays an ACK by %s, as in the capture.", whose, delay);
    if (end->keeps_cwnd)
        assume(list, "The %s keeps its congestion window through a pause.", whose);
}

static void assume_options(cJSON *list, const Evidence *evidence, const EndGuess *end, Side side)
{
    const Party *party = &evidence->dialogue->parties[side];
    const Habits *habits = &evidence->captured->habits[side];
    const char *name = side_name(side);
    unsigned guessed = end->options.given & ~party->known;
    if (guessed & OPTION_NODELAY)
        assume(list, "The %s sets TCP_NODELAY%s.", name,
               habits->overtakes ? ": it sent short segments without waiting for an ACK" : "");
    else if (!(party->known & OPTION_NODELAY) && evidence->captured->tally.bytes[side] > 0 &&
             !habits->nagle_holds)
        assume(list, "The %s leaves Nagle's rule on. Nothing shows whether it does.", name);
    if (guessed & OPTION_CORK)
        assume(list, "The %s leaves TCP_CORK set. MSG_MORE on its last write would look the same.",
               name);
    if (guessed & OPTION_SNDBUF)
        assume(list,
               "The %s's SO_SNDBUF is fitted to its bytes in flight. A limit in tcp_wmem would "
               "look the same.",
               name);
    if (guessed & OPTION_RCVBUF)
        assume(list,
               "The %s's SO_RCVBUF is fitted to its window. A limit in tcp_rmem would look the "
               "same.",
               name);
    if (guessed & OPTION_RCVBUF && end->late_rcvbuf)
        assume(list, "The %s sets it after the handshake, since its SYN offers more.", name);
    if (guessed & OPTION_CONGESTION)
        assume(list, "The %s's congestion control is the one that fitted best.", name);
    if (end->polls)
        assume(list, "The %s's socket does not block, and it waits until it may write.", name);
    if (end->waitall)
        assume(list, "The %s reads with MSG_WAITALL.", name);
}

static void assume_programs(cJSON *list, const Evidence *evidence, Side side)
{
    const Party *party = &evidence->dialogue->parties[side];
    const char *name = side_name(side);
    if (party->is_traced)
        assume(list, "The %s's pauses are as under strace, which lengthens them.", name);
    else if (evidence->captured->is_traced)
        assume(list,
               "The %s was not traced. It is taken to write whenever its peer's read had to wait.",
               name);
    else
        assume(list,
               "Packets do not show the %s's calls. A write is taken to end with a short "
               "segment, and all that has come to be read before it.",
               name);
    if (party_has(party, is_slow_read))
        assume(list, "The %s reads at a steady pace.", name);
}

static void assume_path(cJSON *list, const Evidence *evidence, const Guess *guess)
{
    const CapturedConnection *captured = evidence->captured;
    if (captured->on_loopback)
        return;
    bool spaced = captured->path[busier_side(&captured->excerpt.tally)].byte_time > 0;
    assume(list, "The path is one link, the same both ways, with the least round trip seen. %s",
           spaced ? "Its rate is fitted to the spacing of the packets."
                  : "Its rate does not show in the packets, and is taken to be ample.");
    if (guess->queue > 0)
        assume(list, "Packets are lost when the link's queue is full. Its length is fitted.");
    if (guess->loss > 0)
        assume(list, "Packets are lost at random, about as often as some were resent. The seed is "
                     "the one of a few that came nearest.");
    if (guess->reorder > 0)
        assume(list, "Packets are reordered at random, as often as in the capture and each by the "
                     "mean of those delays.");
}

cJSON *assumptions_of(const Evidence *evidence, const Guess *guess)
{
    cJSON *list = cJSON_CreateArray();
    const CapturedConnection *captured = evidence->captured;
    if (captured->is_traced && !captured->ends[0].ip_version && !captured->ends[1].ip_version)
        assume(list, "The two ends share a host. The strace has no address; -yy would give them.");
    assume(list, "A pause that TCP does not explain is the program's own. Similar pauses are "
                 "averaged.");
    if (dialogue_written(evidence->dialogue) < tally_bytes(&captured->tally) / 10 * 9)
        assume(list, "A stretch of the connection stands for all of it.");
    if (!captured->is_traced && !captured->greetings[SIDE_CLIENT].seen &&
        !captured->greetings[SIDE_SERVER].seen)
        assume(list, "The connection is new, although the real one was under way.");
    if (evidence->clients > 1)
        assume(list, "%d clients do the same at once, and the server has %s.", evidence->clients,
               evidence->shared_server ? "one thread for them all" : "a thread for each");
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
        assume_kernel(list, evidence, &guess->ends[side], side);
        assume_options(list, evidence, &guess->ends[side], side);
        assume_programs(list, evidence, side);
    }
    assume_path(list, evidence, guess);
    return list;
}
