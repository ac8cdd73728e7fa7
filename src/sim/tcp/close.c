/* Closing a connection (RFC 9293 3.6), in order or by a reset. */
#include "sim/tcp/lifecycle.h"
#include "sim/tcp/sender.h"
#include "sim/tcp/timers.h"

void tcp_send_reset(Socket *socket)
{
    Packet *packet = tcp_new_packet(socket, tcp_of(socket)->send.nxt, 0, TCP_RST | TCP_ACK);
    packet->ack = tcp_of(socket)->receive.nxt;
    packet->timestamps = false;
    packet->header_bytes = socket_ip_header(socket) + TCP_HEADER;
    tcp_hand_down(socket, packet, REASON_SEND_RESET);
}

void tcp_abort(Socket *socket)
{
    Tcp *tcp = tcp_of(socket);
    tcp_leave_syn_queue(socket);
    tcp->phase = TCP_ABORTED;
    socket->at_end = socket->broken = true;
    fact_aborted(socket);
    tcp->ack.owed = false;
    tcp_stop_timer(socket, TIMER_DELAYED_ACK);
    tcp_stop_timer(socket, tcp->send.timer_kind);
    /* What has not been acknowledged is thrown away. */
    for (; tcp->send.buffers.count > 0; ring_pop(&tcp->send.buffers))
        socket->send_charge -= RING_FIRST(&tcp->send.buffers, SendBuffer)->charge;
    for (; tcp->send.flight.count > 0; ring_pop(&tcp->send.flight))
        socket->send_charge -= tcp_segment(socket, 0)->charge;
    tcp->send.fin_sent = true;
    if (!socket->connected && socket->endpoint.place.side == SIDE_SERVER)
        socket->closed = true;
    socket_wake(socket, AWAIT_ANYTHING, socket->cpu);
}

void tcp_shutdown(Socket *socket)
{
    Tcp *tcp = tcp_of(socket);
    if (tcp->phase == TCP_ABORTED)
        return;
    /* RFC 2525 2.17: data that will never be read earns a reset, not a FIN. */
    if (tcp->phase != TCP_ESTABLISHED || (socket->closed && socket_unread(socket) > 0)) {
        tcp_send_reset(socket);
        tcp_abort(socket);
        return;
    }
    if (tcp->send.fin_queued)
        return;
    tcp->send.fin_queued = true;
    tcp_push(socket, PUSH_SKIP_NAGLE);
}

/* Linux 2.4 and later (tcp_fin) turn interactive on a first FIN, in the hope that their own FIN
 * will carry its ACK. Others acknowledge it at once. */
void tcp_receive_fin(Socket *socket)
{
    Tcp *tcp = tcp_of(socket);
    tcp->receive.nxt++;
    tcp->ack.owed = true;
    socket->at_end = true;
    if (socket->kernel->ack.delay_rule == ACK_DELAY_PINGPONG && !tcp->send.fin_queued)
        tcp->ack.pingpong = (int)socket->kernel->ack.pingpong_threshold;
    else
        tcp->ack.due = REASON_ACK_FIN;
    socket_wake(socket, AWAIT_ANYTHING, socket->cpu);
}

bool tcp_is_finished(const Socket *socket)
{
    const Tcp *tcp = tcp_of(socket);
    if (tcp->backlog.first || tcp->prequeue.first)
        return false;
    /* A listener keeps nothing for a client that it has not answered, or only with a cookie. */
    if (tcp->phase == TCP_LISTENING || tcp->phase == TCP_SYN_RECEIVED)
        return !tcp->in_syn_queue;
    return tcp->phase == TCP_ABORTED ||
           (socket->at_end && tcp->send.fin_sent && tcp->send.una == tcp->send.nxt);
}
