/* The congestion window: slow start, congestion avoidance, and what a loss does to it. */
#include "sim/tcp/tcp.h"

#define UNLIMITED (INT64_C(1) << 40)

static bool in_bytes(const Socket *socket)
{
    return socket->kernel->congestion.growth == GROWTH_BYTES;
}

/* One segment, in cwnd's unit. */
static int64_t one_segment(const Socket *socket)
{
    return in_bytes(socket) ? socket->tcp.send.mss : 1;
}

static int64_t initial_cwnd(const Socket *socket)
{
    return socket->kernel->congestion.initial * one_segment(socket);
}

void tcp_init_cwnd(Socket *socket)
{
    socket->tcp.congestion.cwnd = initial_cwnd(socket);
    socket->tcp.congestion.ssthresh = UNLIMITED;
}

int64_t tcp_cwnd_bytes(const Socket *socket)
{
    return socket->tcp.congestion.cwnd * (in_bytes(socket) ? 1 : socket->tcp.send.mss);
}

int64_t tcp_cwnd_room(const Socket *socket)
{
    const Tcp *tcp = &socket->tcp;
    if (!in_bytes(socket))
        return (tcp->congestion.cwnd - tcp_in_flight(socket)) * tcp->send.mss;
    int64_t outstanding = tcp->send.nxt - tcp->send.una;
    if (tcp->loss.phase == LOSS_NONE)
        return tcp->congestion.cwnd - outstanding;
    return tcp->congestion.cwnd - least(outstanding, tcp_in_flight(socket) * tcp->send.mss);
}

/* Linux 3.12 and later (tcp_update_pacing_rate): twice cwnd a round trip early in slow start. */
int64_t tcp_paced_millisecond(const Socket *socket)
{
    const TcpCongestion *congestion = &socket->tcp.congestion;
    int64_t percent = congestion->cwnd < congestion->ssthresh / 2 ? 200 : 120;
    int64_t srtt_us = greatest(tcp_srtt(socket) / TIME_US, 1);
    return tcp_cwnd_bytes(socket) * percent * 10000 / srtt_us / 1024;
}

/* RFC 5681 3.1, as BSD has it: a segment for each ACK, then a segment a round trip. */
static void grow_in_bytes(Socket *socket)
{
    TcpCongestion *congestion = &socket->tcp.congestion;
    int64_t mss = socket->tcp.send.mss;
    int64_t step = congestion->cwnd > congestion->ssthresh ? mss * mss / congestion->cwnd : mss;
    int64_t most = (int64_t)MAX_UNSCALED_WINDOW << socket_peer(socket)->tcp.receive.scale;
    congestion->cwnd = least(congestion->cwnd + greatest(step, 1), most);
}

/* Linux up to 2.6 (tcp_cong_avoid): a segment for each ACK, then one for `acks_a_step`. */
static void grow_by_acks(TcpCongestion *congestion, int64_t acks_a_step)
{
    if (congestion->cwnd <= congestion->ssthresh || ++congestion->acks >= acks_a_step) {
        congestion->cwnd++;
        congestion->acks = 0;
    }
}

/* Linux 2.4 and 2.6 (tcp_is_cwnd_limited): only a window that was in use grows. */
static bool flight_filled_cwnd(const Socket *socket, int64_t flight)
{
    int64_t cwnd = socket->tcp.congestion.cwnd;
    return flight >= cwnd || (socket->tcp.send.segments_itself && (cwnd - flight) * 3 < cwnd);
}

/* Linux 7.0 (tcp_reno_cong_avoid): by segments acknowledged, while cwnd is the limit or in slow
 * start is under twice the most in flight. */
static void grow_by_segments(Socket *socket, int64_t acked)
{
    TcpCongestion *congestion = &socket->tcp.congestion;
    bool slow_start = congestion->cwnd < congestion->ssthresh;
    if (!congestion->limited && !(slow_start && congestion->cwnd < 2 * congestion->peak_flight))
        return;
    if (slow_start) {
        int64_t step = least(acked, congestion->ssthresh - congestion->cwnd);
        congestion->cwnd += step;
        acked -= step;
        if (acked == 0)
            return;
    }
    int64_t acks_a_step = congestion->cwnd;
    if (socket->congestion == CONGESTION_CUBIC)
        acks_a_step =
            cubic_acks_a_step(congestion, (int32_t)acked, socket_now(socket), tcp_srtt(socket));
    congestion->acks = least(congestion->acks, acks_a_step) + acked;
    congestion->cwnd += congestion->acks / acks_a_step;
    congestion->acks %= acks_a_step;
}

void tcp_grow_cwnd(Socket *socket, int32_t segments_acked, int64_t flight_before)
{
    TcpCongestion *congestion = &socket->tcp.congestion;
    switch (socket->kernel->congestion.growth) {
    case GROWTH_BYTES:
        grow_in_bytes(socket);
        break;
    case GROWTH_HALF_PER_ACK:
        /* Linux 2.1.117 does not grow while it repairs a timeout. */
        if (socket->tcp.loss.phase != LOSS_TIMEOUT)
            grow_by_acks(congestion, 2);
        break;
    case GROWTH_PER_ACK:
        grow_by_acks(congestion, congestion->cwnd + 1);
        break;
    case GROWTH_PER_ACK_WHEN_FULL:
        if (flight_filled_cwnd(socket, flight_before))
            grow_by_acks(congestion, congestion->cwnd + 1);
        break;
    case GROWTH_PER_SEGMENT:
        grow_by_segments(socket, segments_acked);
        break;
    }
}

/* Linux 7.0 (tcp_cwnd_validate). */
void tcp_note_cwnd_use(Socket *socket, bool sent)
{
    if (socket->kernel->congestion.growth != GROWTH_PER_SEGMENT)
        return;
    const TcpSender *send = &socket->tcp.send;
    TcpCongestion *congestion = &socket->tcp.congestion;
    int64_t room = tcp_cwnd_room(socket);
    bool limited = room <= 0 || (tcp_hold(socket) == REASON_HOLD_DEFERRED &&
                                 room < tcp_window_room(socket) && room <= tcp_unsent(socket));
    if (!sent && !limited)
        return;
    if (send->una >= congestion->round_end || limited ||
        (!congestion->limited && (int64_t)send->flight.count > congestion->peak_flight)) {
        congestion->limited = limited;
        congestion->peak_flight = (int32_t)send->flight.count;
        congestion->round_end = send->nxt;
    }
}

/* RFC 5681 4.1 starts again after a pause of one RTO; RFC 2861 halves once for each. */
void tcp_restart_after_idle(Socket *socket)
{
    Tcp *tcp = &socket->tcp;
    TcpCongestion *congestion = &tcp->congestion;
    IdleRule rule = socket->kernel->congestion.after_idle;
    Ticks idle = socket_ticks(socket) - tcp->send.last_sent_tick;
    if (idle <= tcp->rtt.rto || rule == IDLE_KEEP)
        return;
    if (rule == IDLE_RESET) {
        congestion->cwnd = initial_cwnd(socket);
    } else {
        int64_t lowest = least(congestion->cwnd, initial_cwnd(socket));
        congestion->ssthresh = greatest(congestion->ssthresh, congestion->cwnd * 3 / 4);
        congestion->cwnd =
            greatest(congestion->cwnd >> least((idle - 1) / tcp->rtt.rto, 62), lowest);
        congestion->epoch = 0;
    }
    tcp->send.last_sent_tick = socket_ticks(socket);
}

/* Half of what could be in flight: older kernels count the peer's window too. */
static void lower_ssthresh(Socket *socket)
{
    Tcp *tcp = &socket->tcp;
    GrowthRule growth = socket->kernel->congestion.growth;
    int64_t unit = one_segment(socket);
    int64_t segments = tcp->congestion.cwnd / unit;
    if (growth == GROWTH_BYTES || growth == GROWTH_PER_ACK)
        segments = least(segments, tcp->send.window / tcp->send.mss);
    int64_t kept = segments / 2;
    if (socket->congestion == CONGESTION_CUBIC && growth == GROWTH_PER_SEGMENT)
        kept = cubic_threshold_after_loss(&tcp->congestion);
    tcp->congestion.ssthresh = greatest(kept, 2) * unit;
    tcp->congestion.acks = 0;
}

static bool reduces_gradually(const Socket *socket)
{
    return socket->kernel->congestion.proportional_reduction && !in_bytes(socket);
}

void tcp_cwnd_on_loss(Socket *socket)
{
    TcpCongestion *congestion = &socket->tcp.congestion;
    congestion->cwnd_before = congestion->cwnd;
    congestion->delivered = congestion->sent = 0;
    lower_ssthresh(socket);
    if (!reduces_gradually(socket))
        congestion->cwnd = congestion->ssthresh;
}

/* RFC 6937: send in proportion to what arrives, so as to end the recovery at ssthresh. */
void tcp_cwnd_in_recovery(Socket *socket, int32_t delivered)
{
    TcpCongestion *congestion = &socket->tcp.congestion;
    if (!reduces_gradually(socket) || delivered <= 0)
        return;
    int64_t flight = tcp_in_flight(socket);
    congestion->delivered += delivered;
    int64_t may_send;
    if (flight > congestion->ssthresh)
        may_send =
            divide_up(congestion->delivered * congestion->ssthresh, congestion->cwnd_before) -
            congestion->sent;
    else
        may_send = least(congestion->ssthresh - flight,
                         greatest(congestion->delivered - congestion->sent, delivered) + 1);
    congestion->cwnd = greatest(flight + greatest(may_send, 0), 1);
}

void tcp_cwnd_after_recovery(Socket *socket)
{
    socket->tcp.congestion.cwnd = socket->tcp.congestion.ssthresh;
}

void tcp_cwnd_on_timeout(Socket *socket, bool first)
{
    if (first)
        lower_ssthresh(socket);
    socket->tcp.congestion.cwnd = one_segment(socket);
    socket->tcp.congestion.epoch = 0;
}
