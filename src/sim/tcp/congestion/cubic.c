/* CUBIC (RFC 9438), without HyStart: cwnd follows a cubic in the time since the last loss, flat
 * around the size that it had then. */
#include <glib.h>
#include <math.h>

#include "sim/tcp/congestion/congestion.h"

#define BETA 0.7
#define SCALE 0.4 /* segments a second cubed */

enum {
    /* Linux (bictcp_update): growth stays between half and a hundredth of a segment an ACK. */
    FEWEST_ACKS_A_STEP = 2,
    ROUND_TRIPS_A_SLOWEST_STEP = 100,
};

typedef struct Cubic {
    SimTime epoch; /* 0 until the first step after a loss */
    double plateau;
    double seconds_to_plateau;
    double reno_cwnd;
} Cubic;

/* How many acknowledged segments earn one more of cwnd. */
static int64_t acks_a_step(Cubic *cubic, double cwnd, int64_t acked, const AckSample *ack)
{
    if (cubic->epoch == 0) {
        cubic->epoch = ack->now;
        cubic->plateau = fmax(cubic->plateau, cwnd);
        cubic->seconds_to_plateau = cbrt((cubic->plateau - cwnd) / SCALE);
        cubic->reno_cwnd = cwnd;
    }
    double offset = time_to_s(ack->now + ack->srtt - cubic->epoch) - cubic->seconds_to_plateau;
    double target = cubic->plateau + SCALE * offset * offset * offset;
    /* The Reno-friendly region (4.3). */
    cubic->reno_cwnd += 3 * (1 - BETA) / (1 + BETA) * (double)acked / cwnd;
    target = fmax(target, cubic->reno_cwnd);
    double slowest = ROUND_TRIPS_A_SLOWEST_STEP * cwnd;
    double acks = target > cwnd ? fmin(cwnd / (target - cwnd), slowest) : slowest;
    return greatest((int64_t)acks, FEWEST_ACKS_A_STEP);
}

static void grow(CongestionWindow *window, const AckSample *ack)
{
    int64_t acked = congestion_slow_start(window, ack->acked);
    if (acked != NO_GROWTH)
        congestion_avoid(window, acked,
                         acks_a_step(window->state, (double)window->cwnd, acked, ack));
}

static void end_epoch(CongestionWindow *window)
{
    ((Cubic *)window->state)->epoch = 0;
}

static int64_t back_off(CongestionWindow *window, int64_t usable G_GNUC_UNUSED)
{
    Cubic *cubic = window->state;
    double cwnd = (double)window->cwnd;
    /* Fast convergence (4.7): a flow that is losing ground gives up more. */
    cubic->plateau = cwnd < cubic->plateau ? cwnd * (1 + BETA) / 2 : cwnd;
    end_epoch(window);
    return (int64_t)(cwnd * BETA);
}

const CongestionControl cubic_control = {
    .state_size = sizeof(Cubic),
    .on_ack = grow,
    .on_loss = back_off,
    .on_timeout = end_epoch,
    .on_idle_restart = end_epoch,
};
