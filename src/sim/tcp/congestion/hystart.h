/* HyStart: signs, short of a loss, that slow start has filled the path. */
#pragma once

#include "sim/tcp/congestion/congestion.h"

typedef struct HyStart {
    int64_t round_end;
    SimTime round_began;
    SimTime train_reached; /* the latest ACK of the train that began the round */
    SimTime round_rtt;     /* the least */
    int samples;
    bool done;
} HyStart;

void hystart_begin_round(HyStart *hystart, const SenderSample *sender);
/* Takes the round trip of an ACK in slow start, and may end that by lowering ssthresh. */
void hystart_take_rtt(HyStart *hystart, CongestionWindow *window, const SenderSample *sender,
                      SimTime rtt, SimTime least_rtt);
