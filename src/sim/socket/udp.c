/* Connected UDP sockets, after Linux (udp.c). A write is one datagram and a read takes one. The
 * sender is charged until the card has sent it; a receiver without room drops it. The peer is not
 * told of a shutdown. */
#include "sim/socket/connection.h"
#include "sim/socket/other_transports.h"

enum {
    UDP_HEADER = 8
};

/* There is no handshake. The server's host hears of the opening as if by a timer. */
static void udp_connect(Socket *client)
{
    Socket *server = socket_peer(client);
    connection_end_is_up(client, client->cpu);
    if (socket_listener(client)->closed)
        server->closed = true;
    else
        connection_end_is_up(server, client->endpoint.card ? NULL : client->cpu);
}

static Progress udp_write(Socket *socket, Transfer *write)
{
    if (socket_peer(socket)->closed)
        return CALL_FAILS;
    if (socket->send_charge >= greatest(socket->sndbuf, 1))
        return socket_sleep(socket, AWAIT_ROOM, REASON_WAIT_SNDBUF);
    Packet *packet = packet_new(socket->endpoint.network);
    packet->length = packet->segment_size = (int32_t)write->wanted;
    packet->header_bytes = socket_ip_header(socket) + UDP_HEADER;
    packet->charge = stack_frame_charge(socket->stack, packet->length + packet->header_bytes);
    if (socket->endpoint.card) {
        packet->held_charge = packet->charge;
        socket->send_charge += packet->charge;
    }
    socket_spend(socket, socket->machine->costs.allocate_buffer);
    cpu_spend_on_bytes(socket->cpu, socket->machine->costs.copy_per_byte, packet->length);
    socket_spend_on_packet(socket, socket->machine->costs.send_data, packet->length);
    route_send(&socket->endpoint, packet, REASON_SEND_DATAGRAM, socket->cpu);
    write->done = write->wanted;
    return CALL_RETURNS;
}

static bool udp_has_room(Socket *socket)
{
    return 2 * socket->send_charge <= socket->sndbuf;
}

static void udp_release(Endpoint *endpoint, int32_t charge, Cpu *cpu)
{
    Socket *socket = socket_of(endpoint);
    socket->send_charge -= charge;
    if (udp_has_room(socket))
        socket_wake(socket, socket->send_charge == 0 ? AWAIT_ROOM | AWAIT_ACKS : AWAIT_ROOM, cpu);
}

static void udp_input(Endpoint *endpoint, Packet *packet, Cpu *cpu)
{
    Socket *socket = socket_of(endpoint);
    socket_enter(socket, cpu);
    socket_spend_on_packet(socket, socket->machine->costs.receive_data, packet->length);
    int32_t charge = socket_arrival_charge(socket, packet);
    if (socket->closed || socket->receive_charge + charge >= socket->rcvbuf) {
        packet_note_drop(packet, REASON_DROP_MEMORY, cpu->clock);
    } else {
        socket->receive_charge += charge;
        socket_queue_received(socket, packet->length, charge, 0);
        socket_wake(socket, AWAIT_DATA | AWAIT_POLL, cpu);
    }
    packet_free(endpoint->network, packet);
    socket_leave(socket);
}

/* What does not fit in the read is thrown away. */
static Progress udp_read(Socket *socket, Transfer *read)
{
    if (socket->receive_queue.count == 0)
        return socket_sleep(socket, AWAIT_DATA, REASON_WAIT_DATA);
    int64_t length = RING_FIRST(&socket->receive_queue, ReceiveBuffer)->end - socket->read_to;
    socket_deliver(socket, read, least(length, read->wanted));
    socket->receive_charge -= socket_consume(socket, length, socket->machine->costs.free_buffer);
    return CALL_RETURNS;
}

/* Nothing is acknowledged here, so this waits until the card has sent everything. */
static Progress udp_drain(Socket *socket)
{
    if (socket->send_charge == 0)
        return CALL_RETURNS;
    return socket_sleep(socket, AWAIT_ACKS, REASON_WAIT_ACKS);
}

const TransportCalls udp_calls = {
    .socket_size = sizeof(Socket),
    .connect = udp_connect,
    .write = udp_write,
    .read = udp_read,
    .drain = udp_drain,
    .has_room_to_write = udp_has_room,
    .hooks = {.input = udp_input, .release = udp_release},
};
