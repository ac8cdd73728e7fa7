#include "sim/socket/channel.h"

/* The traditional SOMAXCONN. */
enum {
    LISTEN_BACKLOG = 128
};

static const TransportCalls *const transports[] = {
    [TRANSPORT_TCP] = &tcp_calls,
    [TRANSPORT_UNIX] = &unix_calls,
    [TRANSPORT_UDP] = &udp_calls,
};

static SocketPair *pair_of(Socket *socket)
{
    return OWNER_OF(socket - socket->endpoint.place.side, SocketPair, ends);
}

void channel_clear(Channel *channel)
{
    while (channel->made) {
        SocketPair *pair = channel->made;
        channel->made = pair->next_made;
        for (int side = 0; side < 2; side++) {
            Socket *socket = &pair->ends[side];
            ring_clear(&socket->receive_queue);
            ring_clear(&socket->tcp.send.buffers);
            ring_clear(&socket->tcp.send.flight);
            ring_clear(&socket->tcp.card.packets);
            range_set_clear(&socket->tcp.receive.out_of_order);
            range_set_clear(&socket->tcp.loss.scoreboard);
            g_free(socket->watch.details);
            g_free(socket->watch.put_off);
        }
        g_free(pair);
    }
}

/* A socket that is all zeros but for the storage, and the timers' places, of the last one. */
static void wipe(Socket *socket)
{
    const Tcp *old = &socket->tcp;
    *socket = (Socket){
        .endpoint.generation = socket->endpoint.generation,
        .receive_queue = ring_emptied(&socket->receive_queue),
        .watch.details = socket->watch.details,
        .watch.put_off = socket->watch.put_off,
        .tcp.send.buffers = ring_emptied(&old->send.buffers),
        .tcp.send.flight = ring_emptied(&old->send.flight),
        .tcp.send.timer = {.node = old->send.timer.node, .expires = TICKS_NEVER},
        .tcp.card.packets = ring_emptied(&old->card.packets),
        .tcp.card.completion = old->card.completion,
        .tcp.card.completion_work = old->card.completion_work,
        .tcp.ack.timer = {.node = old->ack.timer.node, .expires = TICKS_NEVER},
        .tcp.receive.out_of_order = old->receive.out_of_order,
        .tcp.loss.scoreboard = old->loss.scoreboard,
    };
    socket->tcp.receive.out_of_order.count = 0;
    socket->tcp.loss.scoreboard.count = 0;
}

static void set_default_buffers(Socket *socket, Transport transport)
{
    const KernelModel *kernel = socket->kernel;
    socket->sndbuf = kernel->buffers.send_default;
    socket->rcvbuf = kernel->buffers.receive_default;
    if (transport == TRANSPORT_UNIX)
        socket->sndbuf = socket->rcvbuf = kernel->other_sockets.unix_buffer;
    else if (transport == TRANSPORT_UDP)
        socket->sndbuf = socket->rcvbuf = kernel->other_sockets.udp_buffer;
}

static void init_socket(Channel *channel, SocketPair *pair, Side side)
{
    const ConnectionSpec *spec = channel->spec;
    const ChannelEnd *end = &channel->ends[side];
    Host *host = end->stack->host;
    Socket *socket = &pair->ends[side];
    wipe(socket);
    socket->calls = transports[spec->transport];
    socket->endpoint = (Endpoint){
        .hooks = &socket->calls->hooks,
        .peer = &pair->ends[side_other(side)].endpoint,
        .host = host,
        .network = end->stack->network,
        .card = end->card,
        .loopback = &end->stack->loopback,
        .sent = &host->ledger->summary->connections[channel->index].from[side],
        .generation = socket->endpoint.generation,
        .place = {host->index, NOWHERE, spec->ends[side].process, channel->index, channel->copy,
                  side, channel->openings},
    };
    socket->kernel = host->kernel;
    socket->machine = &host->machine;
    socket->stack = end->stack;
    socket->ledger = host->ledger;
    socket->record_kinds = host->ledger->kinds;
    socket->channel = channel;
    socket->owner = end->owner;
    socket->ipv6 = spec->ipv6;
    socket->checksums = route_needs_checksum(&socket->endpoint);
    socket->full_frame_charge = stack_frame_charge(end->stack, route_mtu(&socket->endpoint));
    socket->rcvlowat = socket->received = socket->read_to = 1;
    socket->watch.suspected = CAUSE_NONE;
    set_default_buffers(socket, spec->transport);
    if (side == SIDE_SERVER)
        socket_set_options(socket, &spec->listener);
    socket_set_options(socket, &spec->ends[side].options);
}

static SocketPair *take_pair(Channel *channel)
{
    SocketPair *pair = channel->spare;
    if (pair) {
        channel->spare = pair->next;
    } else {
        pair = g_new0(SocketPair, 1);
        pair->next_made = channel->made;
        channel->made = pair;
    }
    pair->in_use = true;
    init_socket(channel, pair, SIDE_CLIENT);
    init_socket(channel, pair, SIDE_SERVER);
    channel->openings++;
    return pair;
}

void channel_try_to_retire(Socket *socket)
{
    SocketPair *pair = pair_of(socket);
    for (int side = 0; side < 2; side++) {
        const Socket *end = &pair->ends[side];
        if (!pair->in_use || !end->closed || !end->calls->is_finished(end))
            return;
    }
    for (int side = 0; side < 2; side++) {
        Socket *end = &pair->ends[side];
        end->endpoint.generation++;
        timer_stop(&end->tcp.ack.timer);
        timer_stop(&end->tcp.send.timer);
    }
    pair->in_use = false;
    pair->next = socket->channel->spare;
    socket->channel->spare = pair;
}

static void close_socket(Socket *socket, Cpu *cpu)
{
    socket_enter(socket, cpu);
    socket->closed = true;
    socket->awaited = 0;
    socket->calls->shutdown(socket);
    socket->write_shut = true;
    socket_leave(socket);
    channel_try_to_retire(socket);
}

void channel_close(Channel *channel, Side side, Cpu *cpu)
{
    Socket *socket = g_steal_pointer(&channel->ends[side].socket);
    if (socket)
        close_socket(socket, cpu);
}

static void set_early_options(ChannelEnd *end)
{
    socket_set_options(end->socket, &end->early);
    end->early.given = 0;
}

void channel_connect(Channel *channel, Cpu *cpu)
{
    channel_close(channel, SIDE_CLIENT, cpu);
    Socket *client = &take_pair(channel)->ends[SIDE_CLIENT];
    channel->ends[SIDE_CLIENT].socket = client;
    client->awaited = AWAIT_CONNECTION;
    socket_enter(client, cpu);
    set_early_options(&channel->ends[SIDE_CLIENT]);
    client->calls->connect(client);
    socket_leave(client);
}

static void open_from_softirq(Work *work, Cpu *cpu)
{
    channel_connect(OWNER_OF(work, Channel, opener), cpu);
}

void channel_open_at_start(Channel *channel)
{
    Cpu *cpu = &channel->ends[SIDE_CLIENT].stack->host->cpus[0];
    channel->opener.run = open_from_softirq;
    cpu_raise(cpu, &channel->opener);
    cpu_kick(cpu, 0);
}

bool channel_has_room_to_listen(const Channel *channel)
{
    return channel->unaccepted < LISTEN_BACKLOG;
}

void channel_socket_is_up(Socket *socket, Cpu *cpu)
{
    Channel *channel = socket->channel;
    socket->connected = true;
    if (socket->endpoint.place.side == SIDE_CLIENT) {
        socket_wake(socket, AWAIT_CONNECTION, cpu);
        return;
    }
    SocketPair *pair = pair_of(socket);
    pair->next = NULL;
    if (channel->unaccepted++ == 0)
        channel->first_unaccepted = pair;
    else
        channel->last_unaccepted->next = pair;
    channel->last_unaccepted = pair;
    if (channel->server_awaits)
        task_wake(socket->owner, cpu);
    channel->server_awaits = false;
}

static Socket *take_unaccepted(Channel *channel)
{
    SocketPair *pair = channel->first_unaccepted;
    channel->first_unaccepted = pair->next;
    channel->unaccepted--;
    return &pair->ends[SIDE_SERVER];
}

bool channel_accept(Channel *channel, Cpu *cpu)
{
    channel_close(channel, SIDE_SERVER, cpu);
    channel->server_awaits = channel->unaccepted == 0;
    if (channel->server_awaits)
        return false;
    Socket *socket = channel->ends[SIDE_SERVER].socket = take_unaccepted(channel);
    socket_enter(socket, cpu);
    if (!socket->kernel->options.inherit_nodelay)
        socket->nodelay = socket->cork = false;
    socket_set_options(socket, &channel->spec->ends[SIDE_SERVER].options);
    set_early_options(&channel->ends[SIDE_SERVER]);
    socket_leave(socket);
    return true;
}

void channel_close_listener(Channel *channel, Cpu *cpu)
{
    channel->listener_closed = true;
    while (channel->unaccepted > 0)
        close_socket(take_unaccepted(channel), cpu);
}

bool channel_can_progress(const Channel *channel)
{
    for (const SocketPair *pair = channel->made; pair; pair = pair->next_made) {
        for (int side = 0; pair->in_use && side < 2; side++) {
            const Socket *socket = &pair->ends[side];
            if (socket->calls->can_progress && socket->calls->can_progress(socket))
                return true;
        }
    }
    return false;
}

void channel_describe_end(const Channel *channel, Side side, EndSummary *end)
{
    /* The latest opening that came up, or else any. */
    const Socket *best = NULL;
    for (const SocketPair *pair = channel->made; pair; pair = pair->next_made) {
        const Socket *socket = &pair->ends[side];
        if (!best || socket->connected > best->connected ||
            (socket->connected && socket->endpoint.place.opening > best->endpoint.place.opening))
            best = socket;
    }
    if (best)
        *end = (EndSummary){best->sndbuf, best->rcvbuf, best->tcp.send.mss};
}
