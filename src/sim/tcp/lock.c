/* Who processes an arriving packet, and when: the softirq at once, the call that holds the socket
 * when it lets go (the backlog), or the sleeping reader when it wakes (the prequeue). */
#include "sim/socket/connection.h"
#include "sim/tcp/ack.h"
#include "sim/tcp/receiver.h"
#include "sim/tcp/sender.h"
#include "sim/tcp/timers.h"

/* Linux 5.0 and later (tcp_add_backlog). Data that has crossed loopback shares its pages with
 * the sender, and cannot be merged. */
static bool merge_into_backlog(Socket *socket, const Packet *packet)
{
    Packet *last = tcp_of(socket)->backlog.first ? tcp_of(socket)->backlog.last : NULL;
    if (!last || last->seq + last->length != packet->seq || last->sack_count > 0 ||
        packet->sack_count > 0 || ((last->flags | packet->flags) & ~(TCP_ACK | TCP_PSH)) ||
        (last->length == 0) != (packet->length == 0) ||
        (packet->length > 0 && route_shares_pages(&socket->endpoint)) ||
        last->length + packet->length > socket->kernel->mss.max_packet)
        return false;
    last->length += packet->length;
    last->segment_size = MAX(last->segment_size, packet->segment_size);
    if (packet->length > 0)
        last->charge += route_delivers_pages(&socket->endpoint) ? packet->length : packet->charge;
    last->flags |= packet->flags;
    last->ack = packet->ack;
    last->window = packet->window;
    return true;
}

static void add_to_backlog(Socket *socket, Packet *packet)
{
    if (socket->kernel->input.merge_backlog && merge_into_backlog(socket, packet))
        packet_free(socket->endpoint.network, packet);
    else
        packet_list_add(&tcp_of(socket)->backlog, packet);
}

/* Linux 2.4 and 2.6 (tcp_prequeue): the first packet wakes the reader, and sets a timer in case
 * it is slow to get the CPU. */
static void add_to_prequeue(Socket *socket, Packet *packet)
{
    Tcp *tcp = tcp_of(socket);
    bool first = !tcp->prequeue.first;
    packet_list_add(&tcp->prequeue, packet);
    tcp->prequeue_charge += packet->charge;
    if (tcp->prequeue_charge > socket->rcvbuf) {
        tcp_process_prequeue(socket);
    } else if (first) {
        socket_wake(socket, AWAIT_DATA, socket->cpu);
        if (!tcp->ack.owed)
            tcp_start_ack_timer(socket, 3 * socket->stack->ticks.min_rto / 4);
    }
}

void tcp_input(Endpoint *endpoint, Packet *packet, Cpu *cpu)
{
    Socket *socket = socket_of(endpoint);
    packet->charge = socket_arrival_charge(socket, packet);
    if (socket->locked) {
        add_to_backlog(socket, packet);
        return;
    }
    socket_enter(socket, cpu);
    if (socket->reader)
        add_to_prequeue(socket, packet);
    else
        tcp_process(socket, packet);
    socket_leave(socket);
    if (G_UNLIKELY(socket->closed))
        connection_try_to_retire(socket->connection);
}

void tcp_process_prequeue(Socket *socket)
{
    for (Packet *packet; (packet = packet_list_take(&tcp_of(socket)->prequeue));)
        tcp_process(socket, packet);
    tcp_of(socket)->prequeue_charge = 0;
}

bool tcp_process_backlog(Socket *socket)
{
    Tcp *tcp = tcp_of(socket);
    if (!tcp->backlog.first)
        return false;
    /* Linux 6.7 and later (tcp_backlog_ack_defer): one ACK at the end serves for them all. */
    tcp->ack.deferring = socket->kernel->input.defer_backlog_ack;
    for (Packet *packet; (packet = packet_list_take(&tcp->backlog));) {
        cpu_wait_until(socket->cpu, packet->arrives);
        tcp_process(socket, packet);
    }
    tcp->ack.deferring = false;
    if (tcp->ack.deferred != REASON_NONE && tcp->ack.owed)
        tcp_send_ack(socket, tcp->ack.deferred);
    return true;
}

void tcp_unlock(Socket *socket)
{
    tcp_process_backlog(socket);
    socket->locked = false;
    if (G_UNLIKELY(tcp_of(socket)->send.timer_put_off))
        tcp_run_sender_timer(socket);
    /* Linux 3.6 and later (tcp_release_cb). */
    if (G_UNLIKELY(tcp_of(socket)->ack.put_off))
        tcp_run_ack_timer(socket);
}
