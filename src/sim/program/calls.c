/* The system calls that a process makes, one unit at a time. */
#include "sim/program/relay.h"

static Progress poll_one(Socket *socket)
{
    if (socket_is_readable(socket))
        return CALL_RETURNS;
    return socket_sleep(socket, AWAIT_POLL, REASON_WAIT_POLL);
}

static Progress connect_call(Process *process, Cpu *cpu)
{
    if (!process->call_has_begun)
        descriptor_connect(process->descriptor, cpu);
    Socket *socket = process->descriptor->socket;
    socket->awaited = 0;
    if (socket->connected)
        return CALL_RETURNS;
    if (socket->broken)
        return CALL_FAILS;
    return socket_sleep(socket, AWAIT_CONNECTION, REASON_WAIT_CONNECTION);
}

static Progress accept_call(Process *process, Cpu *cpu)
{
    if (descriptor_accept(process->descriptor, cpu))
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
        socket_shutdown(socket);
        return CALL_RETURNS;
    }
}

static Progress enter_and_call(Process *process, Cpu *cpu)
{
    Socket *socket = process->descriptor->socket;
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
    if (process->descriptor->socket)
        return enter_and_call(process, cpu);
    options_add(&process->descriptor->early, &process->step->options);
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
        descriptor_close(process->descriptor, cpu);
        return CALL_RETURNS;
    case CALL_SETSOCKOPT:
        return set_options_call(process, cpu);
    case CALL_POLL:
        return process->step->kind == STEP_RELAY ? relay_poll(process)
                                                 : enter_and_call(process, cpu);
    default:
        return enter_and_call(process, cpu);
    }
}
