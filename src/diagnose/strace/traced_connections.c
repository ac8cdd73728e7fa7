#include "diagnose/strace/traced_connections.h"

#include <string.h>

enum {
    ETHERNET_MSS = 1448,
    LOOPBACK_MSS = 65483,
};

#define SAME_AMOUNT 0.9

SimTime traced_wait(const SocketCall *read, const SocketCall *last)
{
    return last ? CLAMP(read->end - last->end, 0, read->end - read->start + read->waited) : 0;
}

/* A delayed ACK takes 40 ms or a little more, and the least retransmission timeout 200. */
static bool is_as_long_as_a_timer(SimTime wait)
{
    return (wait >= 35 * TIME_MS && wait <= 60 * TIME_MS) ||
           (wait >= 195 * TIME_MS && wait <= 260 * TIME_MS);
}

static bool is_specified(const SocketAddress *address)
{
    static const uint8_t any[sizeof address->ip];
    return memcmp(address->ip, any, sizeof any) != 0;
}

/* With no address to go by, the two ends are taken to share a host. */
static bool is_on_loopback(const SocketAddress *ends)
{
    const SocketAddress *client = &ends[SIDE_CLIENT];
    const SocketAddress *server = &ends[SIDE_SERVER];
    if (is_specified(client) && is_specified(server))
        return socket_addresses_share_host(client, server);
    const SocketAddress *known = is_specified(client) ? client : server;
    return !is_specified(known) || socket_address_is_loopback(known);
}

static void tally_calls(CapturedConnection *connection, const TracedSocket *socket)
{
    Tally *tally = &connection->excerpt.tally;
    const SocketCall *last = NULL;
    SimTime round_trip = socket->connect_time > 0 ? socket->connect_time : TIME_NEVER;
    *tally = (Tally){0};
    for (guint i = 0; i < socket->calls->len; i++) {
        const SocketCall *call = &g_array_index(socket->calls, SocketCall, i);
        bool reads = call->kind == SYSCALL_READ;
        if (call->bytes == 0)
            continue;
        tally->bytes[reads ? side_other(socket->side) : socket->side] += call->bytes;
        tally->duration = MAX(call->end - socket->first, tally->duration);
        tally->turns += !last || last->kind != call->kind;
        SimTime wait = reads ? traced_wait(call, last) : call->end - call->start + call->waited;
        tally->timer_waits += is_as_long_as_a_timer(wait) ? wait : 0;
        if (reads && last && last->kind == SYSCALL_WRITE)
            round_trip = MIN(round_trip, call->end - last->start);
        last = call;
    }
    bool is_far = !connection->on_loopback && round_trip != TIME_NEVER;
    SimTime *echo = &connection->path[SIDE_SERVER].echo;
    if (is_far && (*echo == 0 || round_trip < *echo))
        *echo = MAX(round_trip, 0);
}

static CapturedConnection *connection_of(const TracedSocket *socket)
{
    CapturedConnection *connection = captured_connection_new(&socket->ends[0], &socket->ends[1]);
    connection->file = socket->file;
    connection->is_traced = true;
    connection->on_loopback = is_on_loopback(socket->ends);
    connection->first_data = socket->first;
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
        connection->path[side].mss = connection->on_loopback ? LOOPBACK_MSS : ETHERNET_MSS;
        connection->path[side].timestamps = true;
    }
    tally_calls(connection, socket);
    connection->tally = connection->excerpt.tally;
    connection->tally.duration = socket->last - socket->first;
    connection->tally.bytes[socket->side] = socket->written;
    connection->tally.bytes[side_other(socket->side)] = socket->read;
    return connection;
}

/* A proxy may listen on the same port as the server behind it, and carry the same bytes. Both ends
 * of one connection are in one run of strace only if they share a host. */
static bool is_on_another_host(const TracedSocket *socket, const CapturedConnection *connection)
{
    SocketAddress ends[2];
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++)
        ends[side] =
            is_specified(&connection->ends[side]) ? connection->ends[side] : socket->ends[side];
    return !is_on_loopback(ends);
}

static double share_of_bytes(const TracedSocket *socket, const CapturedConnection *connection)
{
    double moved = (double)(socket->written + socket->read);
    double carried = (double)tally_bytes(&connection->tally);
    return MIN(moved, carried) / MAX(moved, carried);
}

/* How well the socket agrees with the connection, or a negative number if it cannot be its end. */
static double likeness(const TracedSocket *socket, const CapturedConnection *connection)
{
    double points = 0;
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
        uint16_t port = socket->ends[side].port;
        if (port && connection->ends[side].port && port != connection->ends[side].port)
            return -1;
        points += port && port == connection->ends[side].port ? 2 : 0;
    }
    double share = share_of_bytes(socket, connection);
    bool is_same_run = connection->is_traced && socket->file == connection->file;
    Side peer = side_other(socket->side);
    if (is_same_run && socket->first == connection->first_data &&
        socket_address_equal(&socket->ends[peer], &connection->ends[peer]))
        return 10 + share;
    if (is_same_run && is_on_another_host(socket, connection))
        return -1;
    /* With no port in common, only the amount can tell. */
    return points > 0 || share > SAME_AMOUNT ? points + share : -1;
}

const TracedSocket *traced_end(const GPtrArray *sockets, const CapturedConnection *connection,
                               Side side)
{
    const TracedSocket *best = NULL;
    double most = 0;
    for (guint i = 0; i < sockets->len; i++) {
        const TracedSocket *socket = sockets->pdata[i];
        double points = socket->side == side ? likeness(socket, connection) : -1;
        if (points > most) {
            best = socket;
            most = points;
        }
    }
    return best;
}

/* A client's connection takes in the addresses that only its server knows. */
static bool join_server(const GPtrArray *connections, bool *joined, const TracedSocket *server,
                        double least_share)
{
    for (guint i = 0; i < connections->len; i++) {
        CapturedConnection *connection = connections->pdata[i];
        if (joined[i] || likeness(server, connection) < 2 ||
            share_of_bytes(server, connection) < least_share)
            continue;
        for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
            if (!connection->ends[side].port)
                connection->ends[side] = server->ends[side];
        }
        /* A writer is ahead of the transfer by what the buffers hold. */
        if (server->read > server->written)
            tally_calls(connection, server);
        return joined[i] = true;
    }
    return false;
}

/* Takes those that it joins out of `servers`. */
static void join_servers(const GPtrArray *connections, GPtrArray *servers)
{
    g_autofree bool *joined = g_new0(bool, connections->len + 1);
    /* Pairs that agree on the amount go first, since either trace may have sockets to spare. */
    static const double least_shares[] = {SAME_AMOUNT, 0};
    for (size_t pass = 0; pass < G_N_ELEMENTS(least_shares); pass++) {
        guint left = 0;
        for (guint i = 0; i < servers->len; i++) {
            if (!join_server(connections, joined, servers->pdata[i], least_shares[pass]))
                servers->pdata[left++] = servers->pdata[i];
        }
        g_ptr_array_set_size(servers, (int)left);
    }
}

static void add_connection(GPtrArray *connections, const TracedSocket *socket)
{
    CapturedConnection *connection = connection_of(socket);
    connection->id = (int)connections->len;
    g_ptr_array_add(connections, connection);
}

GPtrArray *traced_connections(const GPtrArray *sockets, int port)
{
    GPtrArray *connections =
        g_ptr_array_new_with_free_func((GDestroyNotify)captured_connection_free);
    g_autoptr(GPtrArray) servers = g_ptr_array_new();
    for (guint i = 0; i < sockets->len; i++) {
        TracedSocket *socket = sockets->pdata[i];
        if (port && socket->ends[0].port != port && socket->ends[1].port != port)
            continue;
        if (socket->side == SIDE_CLIENT)
            add_connection(connections, socket);
        else
            g_ptr_array_add(servers, socket);
    }
    join_servers(connections, servers);
    for (guint i = 0; i < servers->len; i++)
        add_connection(connections, servers->pdata[i]);
    return connections;
}
