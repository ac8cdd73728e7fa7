#include "sim/socket/socket.h"

#include "sim/socket/connection.h"

bool socket_is_readable(const Socket *socket)
{
    if (socket->at_end)
        return true;
    if (socket->calls->has_enough_to_read)
        return socket->calls->has_enough_to_read(socket);
    return socket->receive_queue.count > 0;
}

bool socket_poll_for_room(Socket *socket)
{
    return socket->broken || socket->write_shut || socket->calls->has_room_to_write(socket);
}

Reason socket_wait_reason(const Socket *socket)
{
    if (!socket->waiter)
        return socket->owner->state == PROCESS_BLOCKED ? socket->owner->waiting : REASON_NONE;
    unsigned wanted = socket->waiter->wanted;
    if (wanted & (AWAIT_ROOM | AWAIT_ACKS))
        return wanted & AWAIT_ROOM ? REASON_WAIT_SNDBUF : REASON_WAIT_ACKS;
    if (wanted & AWAIT_CONNECTION)
        return REASON_WAIT_CONNECTION;
    return wanted ? REASON_WAIT_DATA : REASON_NONE;
}

void socket_join_poll_set(Socket *socket, PollSet *set, int number)
{
    socket->poll_set = set;
    socket->poll_number = number;
    poll_set_mark(set, number);
}

void socket_leave_poll_set(Socket *socket)
{
    poll_set_unmark(g_steal_pointer(&socket->poll_set), socket->poll_number);
}

void socket_shutdown(Socket *socket)
{
    if (socket->calls->shutdown)
        socket->calls->shutdown(socket);
    socket->write_shut = true;
}

/* Linux (sock_setsockopt) doubles the request to allow for overhead. */
static int64_t buffer_for(const KernelModel *kernel, int64_t asked, int64_t min, int64_t max)
{
    return greatest(least(asked, max) * (kernel->buffers.doubled ? 2 : 1), min);
}

/* Linux 2.4 (tcp_setsockopt) refuses each of the two while the other is on. */
static void set_nagle_options(Socket *socket, const SocketOptions *options)
{
    bool exclusive = socket->kernel->options.cork_excludes_nodelay;
    if ((options->given & OPTION_NODELAY) && !(exclusive && socket->cork))
        socket->nodelay = options->nodelay;
    if ((options->given & OPTION_CORK) && !(exclusive && socket->nodelay))
        socket->cork = options->cork;
}

void socket_set_options(Socket *socket, const SocketOptions *options)
{
    const KernelModel *kernel = socket->kernel;
    if (options->given & OPTION_SNDBUF) {
        socket->sndbuf =
            buffer_for(kernel, options->sndbuf, kernel->buffers.send_min, kernel->buffers.send_max);
        socket->sndbuf_fixed = true;
    }
    if (options->given & OPTION_RCVBUF) {
        socket->rcvbuf = buffer_for(kernel, options->rcvbuf, kernel->buffers.receive_min,
                                    kernel->buffers.receive_max);
        socket->rcvbuf_fixed = true;
    }
    if (options->given & OPTION_RCVLOWAT)
        socket->rcvlowat = greatest(options->rcvlowat, 1);
    set_nagle_options(socket, options);
    if (socket->calls->options_changed)
        socket->calls->options_changed(socket, options);
}

void socket_deliver(Socket *socket, Transfer *read, int64_t bytes)
{
    cpu_spend_on_bytes(socket->cpu, socket->machine->costs.copy_per_byte, bytes);
    CHECK(delivery(socket, bytes));
    read->done += bytes;
    fact_data_read(socket);
    if (ledger_counts(socket->ledger, socket_now(socket))) {
        socket->endpoint.peer->sent->bytes += bytes;
        socket->connection->flow->delivered += bytes;
    }
    if (socket_records(socket, RECORD_READ))
        socket_record(socket, RECORD_READ, REASON_NONE)->call = (CallRecord){CALL_READ, bytes};
}

int64_t socket_consume(Socket *socket, int64_t bytes, SimTime cost_a_buffer)
{
    Ring *queue = &socket->receive_queue;
    int64_t charge = 0;
    socket->read_to += bytes;
    for (; queue->count > 0 && RING_FIRST(queue, ReceiveBuffer)->end <= socket->read_to;
         ring_pop(queue)) {
        charge += RING_FIRST(queue, ReceiveBuffer)->charge;
        socket_spend(socket, cost_a_buffer);
    }
    return charge;
}

int32_t socket_arrival_charge(const Socket *socket, const Packet *packet)
{
    const Card *card = socket->endpoint.card;
    if (!card)
        return packet->charge;
    if (card->is_virtual && packet->is_tcp)
        return packet->length + socket->stack->empty_charge;
    int64_t bytes = packet->length + packet->header_bytes;
    if (bytes > card->model->frames.copy_break && bytes <= card->wire->spec->mtu)
        return socket->full_frame_charge;
    return stack_frame_charge(socket->stack, bytes);
}

void socket_describe(const Socket *socket, BuffersRecord *buffers)
{
    *buffers = (BuffersRecord){
        .sndbuf = socket->sndbuf,
        .send_charge = socket->send_charge,
        .rcvbuf = socket->rcvbuf,
        .receive_charge = socket->receive_charge,
        .unread = socket_unread(socket),
        .ssthresh = NO_VALUE,
        .rtt = NO_VALUE,
    };
    if (socket->calls->describe_buffers)
        socket->calls->describe_buffers(socket, buffers);
}

void socket_record_buffers(const Socket *socket)
{
    socket_describe(socket, &socket_record(socket, RECORD_BUFFERS, REASON_NONE)->buffers);
}
