/* A socket's state as records show it. */
#include "sim/tcp/ack.h"
#include "sim/tcp/lifecycle.h"
#include "sim/tcp/receiver.h"
#include "sim/tcp/recovery.h"

/* Until it is first set, ssthresh is larger than any window. */
static int64_t ssthresh_bytes(const Socket *socket)
{
    const Tcp *tcp = tcp_of(socket);
    int64_t ssthresh = tcp->congestion.window.ssthresh;
    if (ssthresh >= INT32_MAX)
        return NO_VALUE;
    return socket->kernel->congestion.growth == GROWTH_BYTES ? ssthresh : ssthresh * tcp->send.mss;
}

void tcp_describe_buffers(const Socket *socket, BuffersRecord *buffers)
{
    const TcpSender *send = &tcp_of(socket)->send;
    if (tcp_of(socket)->phase != TCP_ESTABLISHED)
        return;
    buffers->send_charge = tcp_send_buffer_use(socket);
    buffers->unsent = tcp_unsent(socket);
    buffers->unacknowledged = greatest(0, least(send->nxt, send->written) - send->una);
    if (tcp_counts_bytes(socket))
        buffers->receive_charge = buffers->unread;
    buffers->offered = tcp_offered(socket);
    buffers->peer_window = send->window;
    buffers->cwnd = tcp_cwnd_bytes(socket);
    buffers->mss = send->mss;
    buffers->ssthresh = ssthresh_bytes(socket);
    if (tcp_of(socket)->rtt.srtt_x8 > 0)
        buffers->rtt = tcp_srtt(socket);
    buffers->held = tcp_hold(socket);
    buffers->is_open = !send->fin_sent || !tcp_is_finished(socket);
}

void tcp_describe_hold(const Socket *socket, HeldRecord *held)
{
    const TcpSender *send = &tcp_of(socket)->send;
    *held = (HeldRecord){
        .seq = send->nxt,
        .bytes = tcp_unsent(socket),
        .in_flight = send->nxt - send->una,
        .mss = send->mss,
        .peer_window = send->window,
        .cwnd = tcp_cwnd_bytes(socket),
    };
}

void tcp_describe_held_resends(const Socket *socket, HeldRecord *held)
{
    for (uint32_t i = 0; i < tcp_of(socket)->send.flight.count; i++) {
        const Segment *segment = tcp_segment(socket, i);
        if (!segment_awaits_resend(segment))
            continue;
        held->seq = least(held->seq, segment->start);
        held->bytes += segment->length;
        held->in_flight -= segment->length;
    }
}

void tcp_describe_ack(const Socket *socket, AckRecord *ack)
{
    const TcpAckState *state = &tcp_of(socket)->ack;
    *ack = (AckRecord){
        .unacknowledged = tcp_of(socket)->receive.nxt - tcp_of(socket)->receive.acked,
        .full_segment = state->peer_mss,
        .offered = tcp_offered(socket),
        .could_offer = tcp_candidate_window(socket),
        .credit = state->credit,
        .pingpong = tcp_is_interactive(socket),
        .deadline = timer_running(&state->timer)
                        ? clock_time_of(&socket->stack->host->clock, state->timer.expires)
                        : TIME_NEVER,
    };
}

bool tcp_would_take_data(const Socket *socket)
{
    if (tcp_of(socket)->phase != TCP_ESTABLISHED)
        return true;
    if (socket->kernel->window.overflow == OVERFLOW_TRIM)
        return tcp_receive_space(socket) > 0 || tcp_offered(socket) > 0;
    bool window_is_open = tcp_offered(socket) > 0 || tcp_candidate_window(socket) > 0;
    return window_is_open &&
           (socket_unread(socket) == 0 || socket->receive_charge < socket->rcvbuf ||
            tcp_repacking_would_make_room(socket));
}
