/* The system calls that a process makes, one unit at a time. */
#include "sim/world.h"

static Progress poll_one(Socket *socket)
{
    if (socket_is_readable(socket))
        return CALL_RETURNS;
    return socket_sleep(socket, AWAIT_POLL, REASON_WAIT_POLL);
}

/* It starts after the route that was served last, so that no source starves another. */
static Progress poll_relay(Process *process)
{
    const Step *step = process->step;
    int ready = -1;
    for (int i = 1; i <= step->route_count; i++) {
        int route = (process->route + i) % step->route_count;
        const ProcessEnd *source = &process->ends[step->routes[route].from];
        if (source->relayed_to_end)
            continue;
        if (!end_socket(source))
            return CALL_FAILS;
        if (ready < 0 && socket_is_readable(end_socket(source)))
            ready = route;
    }
    for (int route = 0; route < step->route_count; route++) {
        const ProcessEnd *source = &process->ends[step->routes[route].from];
        if (!source->relayed_to_end)
            end_socket(source)->awaited = ready < 0 ? AWAIT_POLL : 0;
    }
    if (ready < 0) {
        task_block(&process->task, REASON_WAIT_POLL);
        return CALL_GOES_ON;
    }
    process->route = ready;
    return CALL_RETURNS;
}

static Progress connect_call(Process *process, Cpu *cpu)
{
    if (!process->call_has_begun)
        channel_connect(process->end->channel, cpu);
    Socket *socket = end_socket(process->end);
    socket->awaited = 0;
    if (socket->connected)
        return CALL_RETURNS;
    if (socket->broken)
        return CALL_FAILS;
    return socket_sleep(socket, AWAIT_CONNECTION, REASON_WAIT_CONNECTION);
}

static Progress accept_call(Process *process, Cpu *cpu)
{
    if (channel_accept(process->end->channel, cpu))
        return CALL_RETURNS;
    task_block(&process->task, REASON_WAIT_CONNECTION);
    return CALL_GOES_ON;
}

static Progress sleep_call(Process *process, Cpu *cpu)
{
    if (process->call_has_begun || process->transfer.wanted == 0)
        return CALL_RETURNS;
    task_block_until(&process->task, REASON_WAIT_SLEEP,
                     host_sleep_end(cpu->host, cpu->clock, process->transfer.wanted));
    return CALL_GOES_ON;
}

/* Reads and writes come first, being nearly all calls. */
static Progress call_on_socket(Process *process, Socket *socket)
{
    if (process->call == CALL_READ)
        return socket->calls->read(socket, &process->transfer);
    if (process->call == CALL_WRITE)
        return socket->write_shut ? CALL_FAILS : socket->calls->write(socket, &process->transfer);
    switch (process->call) {
    case CALL_POLL:
        return poll_one(socket);
    case CALL_DRAIN:
        return socket->calls->drain(socket);
    case CALL_SETSOCKOPT:
        socket_set_options(socket, &process->step->options);
        return CALL_RETURNS;
    default:
        socket->calls->shutdown(socket);
        socket->write_shut = true;
        return CALL_RETURNS;
    }
}

static Progress enter_and_call(Process *process, Cpu *cpu)
{
    Socket *socket = end_socket(process->end);
    if (!socket)
        return CALL_FAILS;
    socket_enter(socket, cpu);
    socket->awaited = 0;
    Progress progress = call_on_socket(process, socket);
    socket_leave(socket);
    return progress;
}

static Progress set_options_call(Process *process, Cpu *cpu)
{
    if (end_socket(process->end))
        return enter_and_call(process, cpu);
    options_add(&process->end->own->early, &process->step->options);
    return CALL_RETURNS;
}

Progress process_call(Process *process, Cpu *cpu)
{
    if (process->call == CALL_READ || process->call == CALL_WRITE)
        return enter_and_call(process, cpu);
    switch (process->call) {
    case CALL_SLEEP:
        return sleep_call(process, cpu);
    case CALL_CONNECT:
        return connect_call(process, cpu);
    case CALL_ACCEPT:
        return accept_call(process, cpu);
    case CALL_CLOSE:
        channel_close(process->end->channel, process->end->side, cpu);
        return CALL_RETURNS;
    case CALL_SETSOCKOPT:
        return set_options_call(process, cpu);
    case CALL_POLL:
        return process->step->kind == STEP_RELAY ? poll_relay(process)
                                                 : enter_and_call(process, cpu);
    default:
        return enter_and_call(process, cpu);
    }
}
