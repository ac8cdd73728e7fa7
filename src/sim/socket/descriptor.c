#include "sim/socket/descriptor.h"

static void close_socket(Socket *socket, Cpu *cpu)
{
    socket_enter(socket, cpu);
    socket->closed = true;
    socket->awaited = 0;
    socket->waiter = NULL;
    socket->poll_set = NULL;
    socket_shutdown(socket);
    socket_leave(socket);
    connection_try_to_retire(socket->connection);
}

void descriptor_close(Descriptor *descriptor, Cpu *cpu)
{
    Socket *socket = g_steal_pointer(&descriptor->socket);
    if (socket)
        close_socket(socket, cpu);
}

void descriptor_release(Descriptor *descriptor, Cpu *cpu)
{
    descriptor_close(descriptor, cpu);
    Listener *listener = descriptor->listener;
    if (!listener)
        return;
    listener_stop_awaiting(listener, &descriptor->acceptor);
    if (--listener->holders > 0)
        return;
    listener->closed = true;
    while (listener->queued > 0)
        close_socket(listener_take(listener), cpu);
}

void descriptor_clear(Descriptor *descriptor)
{
    g_clear_pointer(&descriptor->early, g_free);
}

void descriptor_set_early(Descriptor *descriptor, const SocketOptions *options)
{
    if (!descriptor->early)
        descriptor->early = g_new0(SocketOptions, 1);
    options_add(descriptor->early, options);
}

static void set_early_options(Descriptor *descriptor)
{
    if (!descriptor->early)
        return;
    socket_set_options(descriptor->socket, descriptor->early);
    descriptor->early->given = 0;
}

void descriptor_connect(Descriptor *descriptor, Cpu *cpu)
{
    descriptor_close(descriptor, cpu);
    Socket *client = descriptor->socket = connection_open(descriptor->flow)->ends[SIDE_CLIENT];
    client->awaited = AWAIT_CONNECTION;
    socket_enter(client, cpu);
    set_early_options(descriptor);
    client->calls->connect(client);
    socket_leave(client);
}

static void connect_from_softirq(Work *work, Cpu *cpu)
{
    descriptor_connect(OWNER_OF(work, Descriptor, opener), cpu);
}

void descriptor_connect_at_start(Descriptor *descriptor)
{
    Cpu *cpu = &descriptor->flow->client.stack->host->cpus[0];
    descriptor->opener.run = connect_from_softirq;
    cpu_raise(cpu, &descriptor->opener);
    cpu_kick(cpu, 0);
}

bool descriptor_accept(Descriptor *descriptor, Cpu *cpu)
{
    descriptor_close(descriptor, cpu);
    Socket *socket = descriptor->socket = listener_take(descriptor->listener);
    if (!socket)
        return false;
    listener_stop_awaiting(descriptor->listener, &descriptor->acceptor);
    socket->owner = cpu->current;
    socket->endpoint.place.process_copy = cpu->current->place.copy;
    socket_enter(socket, cpu);
    if (!socket->kernel->options.inherit_nodelay)
        socket->nodelay = socket->cork = false;
    socket_set_options(socket, &descriptor->spec->ends[SIDE_SERVER].options);
    set_early_options(descriptor);
    socket_leave(socket);
    return true;
}
