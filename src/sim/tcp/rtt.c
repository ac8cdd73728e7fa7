/* The round-trip estimate, and the retransmission timeout that follows from it. */
#include "sim/tcp/recovery.h"

static bool in_microseconds(const Socket *socket)
{
    return socket->kernel->retransmit.microsecond_rtt;
}

/* In the unit of the samples. */
static int64_t variance_floor(const Socket *socket)
{
    return in_microseconds(socket) ? socket->kernel->retransmit.variance_floor / TIME_US
                                   : socket->stack->ticks.variance_floor;
}

/* Jacobson (1988): gains of 1/8 and 1/4. */
static void smooth(TcpRoundTrip *rtt, int64_t sample)
{
    int64_t error = sample - rtt->srtt_x8 / 8;
    rtt->srtt_x8 += error;
    rtt->deviation_x4 += llabs(error) - rtt->deviation_x4 / 4;
}

/* Linux 2.4 and later (tcp_rtt_estimator): a falling round trip adds little deviation. The
 * variance term never goes below its floor, and falls by at most a quarter a round trip. */
static void smooth_with_floor(Socket *socket, int64_t sample)
{
    TcpRoundTrip *rtt = &tcp_of(socket)->rtt;
    int64_t error = sample - rtt->srtt_x8 / 8;
    int64_t change = llabs(error) - rtt->deviation_x4 / 4;
    rtt->srtt_x8 += error;
    rtt->deviation_x4 += error < 0 && change > 0 ? change / 8 : change;
    rtt->round_deviation_x4 = greatest(rtt->round_deviation_x4, rtt->deviation_x4);
    rtt->variance = greatest(rtt->variance, rtt->round_deviation_x4);
    if (tcp_of(socket)->send.una > rtt->round_end) {
        rtt->variance -= (rtt->variance - rtt->round_deviation_x4) / 4;
        rtt->round_end = tcp_of(socket)->send.nxt;
        rtt->round_deviation_x4 = variance_floor(socket);
    }
}

static void take_first_sample(Socket *socket, int64_t sample)
{
    TcpRoundTrip *rtt = &tcp_of(socket)->rtt;
    rtt->srtt_x8 = 8 * sample;
    rtt->deviation_x4 = (socket->kernel->retransmit.rule == RTO_CWND_SCALED ? 4 : 2) * sample;
    rtt->variance = greatest(rtt->deviation_x4, variance_floor(socket));
    rtt->round_deviation_x4 = rtt->variance;
    rtt->round_end = tcp_of(socket)->send.nxt;
    rtt->least = sample;
}

static int64_t time_since(Socket *socket, SimTime sent)
{
    if (in_microseconds(socket))
        return (socket_now(socket) - sent) / TIME_US;
    const Cpu *cpu = socket->cpu;
    if (sent >= cpu->tick_began && cpu->clock < cpu->next_tick)
        return 0;
    return cpu_ticks(cpu) - clock_ticks_at(&cpu->host->clock, sent);
}

void tcp_sample_rtt(Socket *socket, SimTime sent)
{
    TcpRoundTrip *rtt = &tcp_of(socket)->rtt;
    int64_t sample = greatest(time_since(socket, sent), 1);
    if (rtt->srtt_x8 == 0)
        take_first_sample(socket, sample);
    else if (socket->kernel->retransmit.rule == RTO_VARIANCE_FLOOR)
        smooth_with_floor(socket, sample);
    else
        smooth(rtt, sample);
    rtt->least = least(rtt->least, sample);
}

/* Karn's rule: a resent segment can be timed only by its timestamp. */
static void time_acknowledged(Socket *socket, AckNews *news)
{
    const Acknowledged *acknowledged = &news->acknowledged;
    if (!news->advanced || (acknowledged->any_resent && !tcp_of(socket)->timestamps))
        return;
    if (acknowledged->any_resent || acknowledged->already_sacked == 0) {
        tcp_sample_rtt(socket, acknowledged->any_resent ? news->echo : acknowledged->first_sent);
        news->rtt =
            socket_now(socket) - (acknowledged->any_resent ? news->echo : acknowledged->last_sent);
    }
    tcp_of(socket)->send.backoff = 0;
    tcp_set_rto(socket);
}

/* As the sender works it out from the option's value, which counts in coarse steps. */
static SimTime echoed_time(const Socket *socket, SimTime echo)
{
    SimTime now = socket_now(socket);
    SimTime step =
        socket->kernel->options.millisecond_timestamps ? TIME_MS : socket->stack->tick_length;
    return now - step * greatest(tcp_timestamp(socket, now) - tcp_timestamp(socket, echo), 1);
}

/* Linux 6.12 (tcp_ack_update_rtt): the estimate takes the oldest segment that is acknowledged,
 * failing that the oldest that is SACKed, and failing that the timestamp. The newest has waited
 * least for a delayed ACK, and so serves the congestion control. */
static void time_every_delivery(Socket *socket, AckNews *news)
{
    Tcp *tcp = tcp_of(socket);
    const Acknowledged *acknowledged = &news->acknowledged;
    SimTime oldest = TIME_NEVER;
    SimTime newest = TIME_NEVER;
    if (!acknowledged->any_resent && acknowledged->segments > acknowledged->already_sacked) {
        oldest = acknowledged->first_sent;
        newest = acknowledged->last_sent;
    }
    if (G_UNLIKELY(news->newly_sacked > 0) && tcp->loss.repair->first_sacked_sent != TIME_NEVER) {
        oldest = least(oldest, tcp->loss.repair->first_sacked_sent);
        newest = tcp->loss.repair->last_sacked_sent;
        /* The hole was resent after this segment went, so its timer may start again. */
        news->restarts_timer = newest < tcp_segment(socket, 0)->sent;
    }
    if (G_UNLIKELY(oldest == TIME_NEVER)) {
        if (!news->advanced || !tcp->timestamps)
            return;
        oldest = newest = echoed_time(socket, news->echo);
    }
    tcp_sample_rtt(socket, oldest);
    if (newest != oldest)
        tcp->rtt.least = within(time_since(socket, newest), 1, tcp->rtt.least);
    news->rtt = socket_now(socket) - newest;
    if (news->advanced)
        tcp->send.backoff = 0;
    tcp_set_rto(socket);
}

void tcp_time_ack(Socket *socket, AckNews *news)
{
    if (socket->kernel->retransmit.time_every_delivery)
        time_every_delivery(socket, news);
    else
        time_acknowledged(socket, news);
}

Ticks tcp_ticks_since(const Socket *socket, SimTime sent)
{
    const TickClock *clock = &socket->stack->host->clock;
    if (in_microseconds(socket))
        return clock_whole_ticks(clock, socket_now(socket) - sent);
    return socket_ticks(socket) - clock_ticks_at(clock, sent);
}

static Ticks to_ticks(const Socket *socket, int64_t length)
{
    if (in_microseconds(socket))
        return clock_ticks_covering(&socket->stack->host->clock, length * TIME_US);
    return length;
}

void tcp_set_rto(Socket *socket)
{
    TcpRoundTrip *rtt = &tcp_of(socket)->rtt;
    const Stack *stack = socket->stack;
    if (rtt->srtt_x8 == 0)
        return;
    RtoRule rule = socket->kernel->retransmit.rule;
    int64_t rto = rtt->srtt_x8 / 8 + (rule == RTO_VARIANCE_FLOOR
                                          ? rtt->variance
                                          : greatest(rtt->deviation_x4, variance_floor(socket)));
    /* Linux 2.1 and 2.2 (tcp_set_rto) add a quarter, and more while cwnd is small. */
    if (rule == RTO_CWND_SCALED)
        rto += rto / 4 + (rto >> least(tcp_of(socket)->congestion.window.cwnd - 1, 62));
    rtt->rto = within(to_ticks(socket, rto), stack->ticks.min_rto, stack->ticks.max_rto);
}

Ticks tcp_srtt_ticks(const Socket *socket)
{
    return to_ticks(socket, tcp_of(socket)->rtt.srtt_x8 / 8);
}

Ticks tcp_srtt_and_deviation_ticks(const Socket *socket)
{
    const TcpRoundTrip *rtt = &tcp_of(socket)->rtt;
    return to_ticks(socket, (rtt->srtt_x8 / 4 + rtt->deviation_x4) / 2);
}

SimTime tcp_srtt(const Socket *socket)
{
    int64_t srtt_x8 = tcp_of(socket)->rtt.srtt_x8;
    return in_microseconds(socket) ? srtt_x8 * TIME_US / 8
                                   : srtt_x8 / 8 * socket->stack->tick_length;
}

SimTime tcp_least_rtt(const Socket *socket)
{
    return tcp_of(socket)->rtt.least *
           (in_microseconds(socket) ? TIME_US : socket->stack->tick_length);
}
