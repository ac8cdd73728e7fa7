/* Linux 6.12 (tcp_cubic.c, hystart_update), after Ha and Rhee (2008). */
#include "sim/tcp/congestion/hystart.h"

#include "sim/tcp/congestion/cubic_constants.h"

void hystart_begin_round(HyStart *hystart, const SenderSample *sender)
{
    *hystart = (HyStart){
        .round_end = sender->nxt,
        .round_began = sender->now,
        .train_reached = sender->now,
        .round_rtt = TIME_NEVER,
    };
}

/* Offloads at either end hold ACKs back, by up to a millisecond. */
static SimTime offload_delay(const CongestionWindow *window, const SenderSample *sender)
{
    int64_t rate = congestion_nominal_rate(window, window->cwnd * sender->mss, sender->srtt);
    return least(HYSTART_LONGEST_OFFLOAD_DELAY, HYSTART_PACKETS_AN_ACK_MAY_AWAIT *
                                                    sender->largest_packet * TIME_S /
                                                    greatest(rate, 1));
}

/* ACKs have come back to back for half a round trip, so the next window will fill a whole one. */
static bool train_is_long(HyStart *hystart, const CongestionWindow *window,
                          const SenderSample *sender, SimTime least_rtt)
{
    if (sender->now - hystart->train_reached > HYSTART_LONGEST_GAP_IN_A_TRAIN)
        return false;
    hystart->train_reached = sender->now;
    return sender->now - hystart->round_began > (least_rtt + offload_delay(window, sender)) / 2;
}

/* Even the quickest ACK of the round has stood in a queue. */
static bool delay_has_risen(HyStart *hystart, SimTime rtt, SimTime least_rtt)
{
    hystart->round_rtt = least(hystart->round_rtt, rtt);
    if (hystart->samples < HYSTART_SAMPLES_A_ROUND) {
        hystart->samples++;
        return false;
    }
    return hystart->round_rtt > least_rtt + within(least_rtt / HYSTART_RISE_DIVISOR,
                                                   HYSTART_LEAST_RISE, HYSTART_GREATEST_RISE);
}

void hystart_take_rtt(HyStart *hystart, CongestionWindow *window, const SenderSample *sender,
                      SimTime rtt, SimTime least_rtt)
{
    if (hystart->done)
        return;
    if (sender->una > hystart->round_end)
        hystart_begin_round(hystart, sender);
    if (window->cwnd < HYSTART_LEAST_CWND)
        return;
    hystart->done = train_is_long(hystart, window, sender, least_rtt) ||
                    delay_has_risen(hystart, rtt, least_rtt);
    if (hystart->done)
        window->ssthresh = window->cwnd;
}
