/* The congestion window: its size, what recovery does to it, and the events that its algorithm
 * hears of. The algorithms are in congestion/. */
#include "sim/tcp/receiver.h"
#include "sim/tcp/recovery.h"

#define UNLIMITED (INT64_C(1) << 40)

static bool in_bytes(const Socket *socket)
{
    return socket->kernel->congestion.growth == GROWTH_BYTES;
}

/* One segment, in cwnd's unit. */
static int64_t one_segment(const Socket *socket)
{
    return in_bytes(socket) ? tcp_of(socket)->send.mss : 1;
}

static int64_t initial_cwnd(const Socket *socket)
{
    return socket->kernel->congestion.initial * one_segment(socket);
}

/* The algorithms other than Reno count acknowledged segments, so they need that growth rule. */
void tcp_choose_congestion_control(Socket *socket, Congestion choice)
{
    TcpCongestion *congestion = &tcp_of(socket)->congestion;
    GrowthRule growth = socket->kernel->congestion.growth;
    const CongestionControl *const controls[] = {
        [CONGESTION_RENO] = reno_control(growth),
        [CONGESTION_CUBIC] = &cubic_control,
    };
    const CongestionControl *control =
        controls[growth == GROWTH_PER_SEGMENT ? choice : CONGESTION_RENO];
    if (control != congestion->control && control->state_size > 0) {
        congestion->window.state = g_realloc(congestion->window.state, control->state_size);
        memset(congestion->window.state, 0, control->state_size);
    }
    congestion->control = control;
}

void tcp_init_cwnd(Socket *socket)
{
    tcp_of(socket)->congestion.window.cwnd = initial_cwnd(socket);
    tcp_of(socket)->congestion.window.ssthresh = UNLIMITED;
}

int64_t tcp_cwnd_bytes(const Socket *socket)
{
    return tcp_of(socket)->congestion.window.cwnd *
           (in_bytes(socket) ? 1 : tcp_of(socket)->send.mss);
}

int64_t tcp_cwnd_room(const Socket *socket)
{
    const Tcp *tcp = tcp_of(socket);
    if (!in_bytes(socket))
        return (tcp->congestion.window.cwnd - tcp_in_flight(socket)) * tcp->send.mss;
    int64_t outstanding = tcp->send.nxt - tcp->send.una;
    if (tcp->loss.phase == LOSS_NONE)
        return tcp->congestion.window.cwnd - outstanding;
    return tcp->congestion.window.cwnd - least(outstanding, tcp_in_flight(socket) * tcp->send.mss);
}

/* Linux 3.12 and later (tcp_update_pacing_rate): twice cwnd a round trip early in slow start. */
int64_t tcp_paced_millisecond(const Socket *socket)
{
    const TcpCongestion *congestion = &tcp_of(socket)->congestion;
    int64_t percent = congestion->window.cwnd < congestion->window.ssthresh / 2 ? 200 : 120;
    int64_t srtt_us = greatest(tcp_srtt(socket) / TIME_US, 1);
    return tcp_cwnd_bytes(socket) * percent * 10000 / srtt_us / 1024;
}

void tcp_grow_cwnd(Socket *socket, int32_t segments_acked, int64_t flight_before)
{
    Tcp *tcp = tcp_of(socket);
    const AckSample ack = {
        .now = socket_now(socket),
        .srtt = tcp_srtt(socket),
        .acked = segments_acked,
        .flight_before = flight_before,
        .mss = tcp->send.mss,
        .largest_window = (int64_t)MAX_UNSCALED_WINDOW << tcp->send.scale,
        .after_timeout = tcp->loss.phase == LOSS_TIMEOUT,
        .large_packets = tcp->send.segments_itself,
    };
    tcp->congestion.control->on_ack(&tcp->congestion.window, &ack);
}

/* Linux 7.0 (tcp_cwnd_validate). */
void tcp_note_cwnd_use(Socket *socket, bool sent)
{
    if (socket->kernel->congestion.growth != GROWTH_PER_SEGMENT)
        return;
    const TcpSender *send = &tcp_of(socket)->send;
    TcpCongestion *congestion = &tcp_of(socket)->congestion;
    int64_t room = tcp_cwnd_room(socket);
    bool limited = room <= 0 || (tcp_hold(socket) == REASON_HOLD_DEFERRED &&
                                 room < tcp_window_room(socket) && room <= tcp_unsent(socket));
    if (!sent && !limited)
        return;
    if (send->una >= congestion->round_end || limited ||
        (!congestion->window.limited &&
         (int64_t)send->flight.count > congestion->window.peak_flight)) {
        congestion->window.limited = limited;
        congestion->window.peak_flight = (int32_t)send->flight.count;
        congestion->round_end = send->nxt;
    }
}

/* RFC 5681 4.1 starts again after a pause of one RTO; RFC 2861 halves once for each. */
void tcp_restart_after_idle(Socket *socket)
{
    Tcp *tcp = tcp_of(socket);
    TcpCongestion *congestion = &tcp->congestion;
    IdleRule rule = socket->kernel->congestion.after_idle;
    Ticks idle = socket_ticks(socket) - tcp->send.last_sent_tick;
    if (idle <= tcp->rtt.rto || rule == IDLE_KEEP)
        return;
    if (rule == IDLE_RESET) {
        congestion->window.cwnd = initial_cwnd(socket);
    } else {
        int64_t lowest = least(congestion->window.cwnd, initial_cwnd(socket));
        congestion->window.ssthresh =
            greatest(congestion->window.ssthresh, congestion->window.cwnd * 3 / 4);
        congestion->window.cwnd =
            greatest(congestion->window.cwnd >> least((idle - 1) / tcp->rtt.rto, 62), lowest);
        if (congestion->control->on_idle_restart)
            congestion->control->on_idle_restart(&congestion->window);
    }
    tcp->send.last_sent_tick = socket_ticks(socket);
}

/* BSD (tcp_input) and Linux 2.2 go by what could be in flight, so the peer's window counts too. */
static void lower_ssthresh(Socket *socket)
{
    const TcpSender *send = &tcp_of(socket)->send;
    TcpCongestion *congestion = &tcp_of(socket)->congestion;
    int64_t unit = one_segment(socket);
    int64_t usable = congestion->window.cwnd / unit;
    if (!socket->kernel->congestion.threshold_from_cwnd)
        usable = least(usable, send->window / send->mss);
    int64_t kept = congestion->control->on_loss(&congestion->window, usable);
    congestion->window.ssthresh = greatest(kept, 2) * unit;
    congestion->window.acks = 0;
}

static bool reduces_gradually(const Socket *socket)
{
    return socket->kernel->congestion.proportional_reduction && !in_bytes(socket);
}

void tcp_cwnd_on_loss(Socket *socket)
{
    TcpCongestion *congestion = &tcp_of(socket)->congestion;
    congestion->cwnd_before = congestion->window.cwnd;
    congestion->delivered = congestion->sent = 0;
    lower_ssthresh(socket);
    if (!reduces_gradually(socket))
        congestion->window.cwnd = congestion->window.ssthresh;
}

/* RFC 6937: send in proportion to what arrives, so as to end the recovery at ssthresh. */
void tcp_cwnd_in_recovery(Socket *socket, int32_t delivered)
{
    TcpCongestion *congestion = &tcp_of(socket)->congestion;
    if (!reduces_gradually(socket) || delivered <= 0)
        return;
    int64_t flight = tcp_in_flight(socket);
    congestion->delivered += delivered;
    int64_t may_send;
    if (flight > congestion->window.ssthresh)
        may_send = divide_up(congestion->delivered * congestion->window.ssthresh,
                             congestion->cwnd_before) -
                   congestion->sent;
    else
        may_send = least(congestion->window.ssthresh - flight,
                         greatest(congestion->delivered - congestion->sent, delivered) + 1);
    congestion->window.cwnd = greatest(flight + greatest(may_send, 0), 1);
}

void tcp_cwnd_after_recovery(Socket *socket)
{
    tcp_of(socket)->congestion.window.cwnd = tcp_of(socket)->congestion.window.ssthresh;
}

void tcp_cwnd_on_timeout(Socket *socket, bool first)
{
    TcpCongestion *congestion = &tcp_of(socket)->congestion;
    if (first)
        lower_ssthresh(socket);
    congestion->window.cwnd = one_segment(socket);
    if (congestion->control->on_timeout)
        congestion->control->on_timeout(&congestion->window);
}
