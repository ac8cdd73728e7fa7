/* The system calls that a process makes, one unit at a time. */
#include "sim/program/loop.h"
#include "sim/program/relay.h"

static Progress poll_one(Socket *socket, const Step *step)
{
    if (step->kind == STEP_WRITE)
        return socket_poll_for_room(socket) ? CALL_RETURNS
                                            : socket_sleep(socket, AWAIT_ROOM, REASON_WAIT_SNDBUF);
    if (socket_is_readable(socket))
        return CALL_RETURNS;
    return socket_sleep(socket, AWAIT_POLL, REASON_WAIT_POLL);
}

static void begin_connecting(Process *process, Cpu *cpu)
{
    Descriptor *descriptor = process->at.descriptor;
    const Connection *latest = descriptor->flow->made;
    descriptor_connect(descriptor, cpu);
    if (latest && descriptor->flow->made != latest)
        process_table_bears(process, ++process->table->spare_connections, "connections are open");
}

static Progress connect_call(Process *process, Cpu *cpu)
{
    if (!process->at.call_has_begun)
        begin_connecting(process, cpu);
    Socket *socket = process->at.descriptor->socket;
    socket->awaited = 0;
    if (socket->connected)
        return CALL_RETURNS;
    if (socket->broken)
        return CALL_FAILS;
    if (process->at.nonblocking)
        return CALL_WOULD_BLOCK;
    return socket_sleep(socket, AWAIT_CONNECTION, REASON_WAIT_CONNECTION);
}

static Progress accept_call(Process *process, Cpu *cpu)
{
    Descriptor *descriptor = process->at.descriptor;
    if (process->loop)
        return loop_accept(process->loop, cpu);
    if (descriptor_accept(descriptor, cpu))
        return CALL_RETURNS;
    listener_await(descriptor->listener, &descriptor->acceptor, &process->task);
    task_block(&process->task, REASON_WAIT_CONNECTION);
    return CALL_GOES_ON;
}

static Progress sleep_call(Process *process, Cpu *cpu)
{
    if (process->at.call_has_begun || process->at.transfer.wanted == 0)
        return CALL_RETURNS;
    task_block_until(&process->task, REASON_WAIT_SLEEP, process_begin_sleep(process, cpu));
    return CALL_GOES_ON;
}

/* Reads and writes come first, being nearly all calls. */
static Progress call_on_socket(Process *process, Socket *socket)
{
    if (process->at.call == CALL_READ)
        return socket->calls->read(socket, &process->at.transfer);
    if (process->at.call == CALL_WRITE)
        return socket->write_shut ? CALL_FAILS
                                  : socket->calls->write(socket, &process->at.transfer);
    switch (process->at.call) {
    case CALL_POLL:
        return poll_one(socket, process->at.step);
    case CALL_DRAIN:
        return socket->calls->drain(socket);
    case CALL_SETSOCKOPT:
        socket_set_options(socket, &process->at.step->options);
        return CALL_RETURNS;
    default:
        socket_shutdown(socket);
        return CALL_RETURNS;
    }
}

static Progress enter_and_call(Process *process, Cpu *cpu)
{
    Socket *socket = process->at.descriptor->socket;
    if (!socket)
        return CALL_FAILS;
    socket_enter(socket, cpu);
    socket->awaited = 0;
    socket->nonblocking = process->at.nonblocking;
    Progress progress = call_on_socket(process, socket);
    socket_leave(socket);
    return progress;
}

static Progress set_options_call(Process *process, Cpu *cpu)
{
    if (process->at.descriptor->socket)
        return enter_and_call(process, cpu);
    descriptor_set_early(process->at.descriptor, &process->at.step->options);
    return CALL_RETURNS;
}

Progress process_call(Process *process, Cpu *cpu)
{
    if (process->at.call == CALL_READ || process->at.call == CALL_WRITE)
        return enter_and_call(process, cpu);
    switch (process->at.call) {
    case CALL_SLEEP:
        return sleep_call(process, cpu);
    case CALL_CONNECT:
        return connect_call(process, cpu);
    case CALL_ACCEPT:
        return accept_call(process, cpu);
    case CALL_CLOSE:
        descriptor_close(process->at.descriptor, cpu);
        if (process->loop)
            loop_note_close(process->loop, cpu);
        return CALL_RETURNS;
    case CALL_SETSOCKOPT:
        return set_options_call(process, cpu);
    case CALL_POLL:
        if (process->loop)
            return loop_poll(process->loop, cpu);
        return process->at.step->kind == STEP_RELAY ? relay_poll(process)
                                                    : enter_and_call(process, cpu);
    default:
        return enter_and_call(process, cpu);
    }
}
