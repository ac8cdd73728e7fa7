/* AF_UNIX stream sockets, after Linux (af_unix.c). A write puts its buffers straight on the
 * peer's queue, and they are charged to the writer until they are read. There is no coalescing,
 * timer or loss. */
#include "sim/socket/connection.h"
#include "sim/socket/other_transports.h"

static void unix_connect(Socket *client)
{
    if (socket_listener(client)->closed) {
        client->broken = client->at_end = socket_peer(client)->closed = true;
        socket_wake(client, AWAIT_CONNECTION, client->cpu);
        return;
    }
    connection_end_is_up(client, client->cpu);
    connection_end_is_up(socket_peer(client), client->cpu);
}

static int32_t buffer_charge(const KernelModel *kernel, int64_t length)
{
    return (int32_t)(round_up(length + kernel->other_sockets.unix_room, kernel->memory.alignment) +
                     kernel->memory.descriptor);
}

static Progress unix_write(Socket *socket, Transfer *write)
{
    Socket *peer = socket_peer(socket);
    int64_t sndbuf = greatest(socket->sndbuf, 1);
    if (socket->broken)
        return CALL_FAILS;
    if (socket->send_charge >= sndbuf)
        return socket_sleep(socket, AWAIT_ROOM, REASON_WAIT_SNDBUF);
    /* Half the buffer at most, so that two can be under way. */
    int64_t length = least(write->wanted - write->done, greatest(sndbuf / 2, 1));
    int32_t charge = buffer_charge(socket->kernel, length);
    socket_spend(socket, socket->machine->costs.unix_send);
    cpu_spend_on_bytes(socket->cpu, socket->machine->costs.copy_per_byte, length);
    socket->send_charge += charge;
    socket_queue_received(peer, length, charge, 0);
    peer->busy_until = greatest(peer->busy_until, socket_now(socket));
    socket_wake(peer, AWAIT_DATA | AWAIT_POLL, socket->cpu);
    write->done += length;
    return write->done == write->wanted ? CALL_RETURNS : CALL_GOES_ON;
}

static bool unix_has_room(Socket *socket)
{
    int64_t percent = socket->kernel->other_sockets.unix_wake_percent;
    return socket->send_charge * 100 <= socket->sndbuf * percent &&
           socket->send_charge < greatest(socket->sndbuf, 1);
}

static void return_charge(Socket *reader, int64_t charge)
{
    Socket *writer = socket_peer(reader);
    writer->send_charge -= charge;
    int64_t percent = writer->kernel->other_sockets.unix_wake_percent;
    if (charge > 0 && writer->send_charge * 100 <= writer->sndbuf * percent)
        socket_wake(writer, AWAIT_ROOM, reader->cpu);
    if (writer->send_charge == 0)
        socket_wake(writer, AWAIT_ACKS, reader->cpu);
}

static Progress unix_read(Socket *socket, Transfer *read)
{
    int64_t length = least(socket_unread(socket), read->wanted - read->done);
    if (length > 0) {
        socket_deliver(socket, read, length);
        return_charge(socket, socket_consume(socket, length, socket->machine->costs.unix_receive));
    }
    int64_t enough = read->waitall ? read->wanted : least(socket->rcvlowat, read->wanted);
    if (read->done >= enough || socket->at_end)
        return CALL_RETURNS;
    return socket_sleep(socket, AWAIT_DATA, REASON_WAIT_DATA);
}

/* Nothing is acknowledged here, so this waits until the peer has read everything. */
static Progress unix_drain(Socket *socket)
{
    if (socket->send_charge == 0)
        return CALL_RETURNS;
    return socket->broken ? CALL_FAILS : socket_sleep(socket, AWAIT_ACKS, REASON_WAIT_ACKS);
}

static void unix_shutdown(Socket *socket)
{
    Socket *peer = socket_peer(socket);
    peer->at_end = true;
    peer->broken |= socket->closed;
    peer->busy_until = greatest(peer->busy_until, socket_now(socket));
    socket_wake(peer, AWAIT_ANYTHING, socket->cpu);
}

const TransportCalls unix_calls = {
    .socket_size = sizeof(Socket),
    .connect = unix_connect,
    .write = unix_write,
    .read = unix_read,
    .drain = unix_drain,
    .has_room_to_write = unix_has_room,
    .shutdown = unix_shutdown,
};
