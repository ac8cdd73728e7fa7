/* A congestion control algorithm is a table of hooks, each named for the event that calls it. It
 * sees its window and a sample of the connection, never the socket. */
#pragma once

#include <stddef.h>

#include "base/arithmetic.h"
#include "model/kernel.h"
#include "model/program.h"

typedef struct CongestionWindow {
    int64_t cwnd; /* in bytes under the growth rule "bytes", else in segments */
    int64_t ssthresh;
    int64_t acks; /* towards the next step of congestion avoidance */
    /* Whether cwnd has been the limit in this round trip, and the most segments in flight. */
    bool limited;
    int32_t peak_flight;
    void *state; /* the algorithm's own `state_size` bytes, zeroed when a socket chooses it */
} CongestionWindow;

/* An ACK that has advanced, outside fast recovery. */
typedef struct AckSample {
    SimTime now;
    SimTime srtt;
    int64_t acked;         /* segments, less those that were SACKed before */
    int64_t flight_before; /* segments */
    int64_t mss;
    int64_t largest_window; /* that the peer's scale lets it offer */
    bool after_timeout;     /* what a timeout marked lost is still being resent */
    bool large_packets;     /* a packet may hold several segments */
} AckSample;

typedef struct CongestionControl {
    size_t state_size;
    void (*on_ack)(CongestionWindow *window, const AckSample *ack);
    /* Returns the new ssthresh. Both it and `usable`, the window at the loss, are in segments. */
    int64_t (*on_loss)(CongestionWindow *window, int64_t usable);
    /* Optional. cwnd has just been cut, by a timeout or after a pause. */
    void (*on_timeout)(CongestionWindow *window);
    void (*on_idle_restart)(CongestionWindow *window);
} CongestionControl;

/* Reno, as a kernel with this growth rule has it. */
const CongestionControl *reno_control(GrowthRule growth);
extern const CongestionControl cubic_control;

enum {
    NO_GROWTH = -1
};

/* Linux's steps, which its algorithms share. The first returns how many of the segments
 * acknowledged are left for congestion avoidance, or NO_GROWTH. */
int64_t congestion_slow_start(CongestionWindow *window, int64_t acked);
void congestion_avoid(CongestionWindow *window, int64_t acked, int64_t acks_a_step);
