/* CUBIC (RFC 9438), without HyStart: cwnd follows a cubic in the time since the last loss, flat
 * around the size that it had then. */
#include <math.h>

#include "sim/tcp/tcp.h"

#define BETA 0.7
#define SCALE 0.4 /* segments a second cubed */

enum {
    /* Linux (bictcp_update): growth stays between half and a hundredth of a segment an ACK. */
    FEWEST_ACKS_A_STEP = 2,
    ROUND_TRIPS_A_SLOWEST_STEP = 100,
};

int64_t cubic_threshold_after_loss(TcpCongestion *congestion)
{
    double cwnd = (double)congestion->cwnd;
    /* Fast convergence (4.7): a flow that is losing ground gives up more. */
    congestion->plateau = cwnd < congestion->plateau ? cwnd * (1 + BETA) / 2 : cwnd;
    congestion->epoch = 0;
    return (int64_t)(cwnd * BETA);
}

int64_t cubic_acks_a_step(TcpCongestion *congestion, int32_t segments_acked, SimTime now,
                          SimTime rtt)
{
    double cwnd = (double)congestion->cwnd;
    if (congestion->epoch == 0) {
        congestion->epoch = now;
        congestion->plateau = fmax(congestion->plateau, cwnd);
        congestion->seconds_to_plateau = cbrt((congestion->plateau - cwnd) / SCALE);
        congestion->reno_cwnd = cwnd;
    }
    double offset = time_to_s(now + rtt - congestion->epoch) - congestion->seconds_to_plateau;
    double target = congestion->plateau + SCALE * offset * offset * offset;
    /* The Reno-friendly region (4.3). */
    congestion->reno_cwnd += 3 * (1 - BETA) / (1 + BETA) * segments_acked / cwnd;
    target = fmax(target, congestion->reno_cwnd);
    double slowest = ROUND_TRIPS_A_SLOWEST_STEP * cwnd;
    double acks = target > cwnd ? fmin(cwnd / (target - cwnd), slowest) : slowest;
    return greatest((int64_t)acks, FEWEST_ACKS_A_STEP);
}
