/* A socket's state as records show it. */
#include "sim/tcp/tcp.h"

void tcp_describe_buffers(const Socket *socket, BuffersRecord *buffers)
{
    const TcpSender *send = &socket->tcp.send;
    buffers->send_charge = tcp_send_buffer_use(socket);
    buffers->unsent = tcp_unsent(socket);
    buffers->unacknowledged = greatest(0, least(send->nxt, send->written) - send->una);
    if (tcp_counts_bytes(socket))
        buffers->receive_charge = buffers->unread;
    buffers->offered = tcp_offered(socket);
    buffers->peer_window = send->window;
    buffers->cwnd = tcp_cwnd_bytes(socket);
    buffers->mss = send->mss;
    buffers->held = tcp_hold(socket);
}

void tcp_describe_hold(const Socket *socket, HeldRecord *held)
{
    const TcpSender *send = &socket->tcp.send;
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
    for (uint32_t i = 0; i < socket->tcp.send.flight.count; i++) {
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
    const TcpAckState *state = &socket->tcp.ack;
    *ack = (AckRecord){
        .unacknowledged = socket->tcp.receive.nxt - socket->tcp.receive.acked,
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
