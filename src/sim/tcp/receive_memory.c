/* What received data costs the receive buffer, and what happens when the buffer is over its limit.
 * The window only estimates that cost, so a sender that obeys it can still be dropped. */
#include "sim/tcp/receiver.h"
#include "sim/tcp/sender.h"

enum {
    PAGE_SIZE = 4096,
    MAX_FRAGMENTS = 17,
    /* BSD (sbcompress) copies no more than this into the previous mbuf. */
    MAX_COMPRESSED = 512,
};

int64_t tcp_receive_space(const Socket *socket)
{
    int64_t factor = socket->kernel->memory.storage_factor;
    int64_t space = socket->rcvbuf - socket_unread(socket);
    if (factor > 0 && socket->receive_charge > 0)
        space = least(space, least(factor * socket->rcvbuf, socket->kernel->buffers.receive_max) -
                                 socket->receive_charge);
    return greatest(space, 0);
}

static ReceiveBuffer *last_buffer(const Socket *socket)
{
    const Ring *queue = &socket->receive_queue;
    return queue->count > 0 ? RING_LAST(queue, ReceiveBuffer) : NULL;
}

static void store_in_mbufs(Socket *socket, int64_t length)
{
    const KernelModel *kernel = socket->kernel;
    ReceiveBuffer *last = last_buffer(socket);
    if (last && length <= least(last->room, MAX_COMPRESSED)) {
        last->room -= (int32_t)length;
        last->end = socket->received += length;
        return;
    }
    int32_t storage = tcp_mbuf_storage(kernel, length);
    int64_t size =
        length < kernel->memory.cluster_min ? kernel->memory.mbuf_payload : kernel->memory.cluster;
    socket->receive_charge += storage;
    socket_queue_received(socket, length, storage, (int)greatest(size - length, 0));
}

/* Linux (tcp_try_coalesce): the pages join the previous buffer, and only they are charged. A
 * buffer that the sender still shares takes none. A driver's buffer would stay charged in full,
 * so merging is left out for frames from a real card. */
static bool merge_into_last(Socket *socket, int64_t length)
{
    ReceiveBuffer *last = last_buffer(socket);
    if (!last || last->room == 0 || !route_delivers_pages(&socket->endpoint))
        return false;
    if (route_shares_pages(&socket->endpoint) &&
        socket->endpoint.unshared_to < last->end - last->merged)
        return false;
    last->room--;
    last->merged += (int32_t)length;
    last->charge += (int32_t)length;
    last->end = socket->received += length;
    socket->receive_charge += length;
    return true;
}

void tcp_store_received(Socket *socket, int64_t length, int32_t charge)
{
    if (tcp_counts_bytes(socket)) {
        store_in_mbufs(socket, length);
    } else if (!socket->kernel->memory.merge_received || !merge_into_last(socket, length)) {
        socket->receive_charge += charge;
        socket_queue_received(socket, length, charge, MAX_FRAGMENTS - 1);
    }
}

/* Linux (tcp_ooo_try_coalesce): a frame that follows on from data out of order joins it likewise,
 * until that buffer is out of fragments. */
int32_t tcp_out_of_order_charge(const Socket *socket, const Packet *packet)
{
    if (tcp_counts_bytes(socket))
        return 0;
    const RangeSet *held = &tcp_of(socket)->receive.out_of_order;
    const Range *before = range_set_find(held, packet->seq - 1);
    const Card *card = socket->endpoint.card;
    if (socket->kernel->memory.merge_received && card && card->is_virtual && before &&
        before->end == packet->seq &&
        (packet->seq - before->start) / packet->length % MAX_FRAGMENTS != 0)
        return packet->length;
    return MAX(packet->charge, packet->length);
}

static int64_t drop(Socket *socket, const Packet *packet, Reason reason, Reason ack)
{
    packet_note_drop(packet, reason, socket_now(socket));
    if (ack != REASON_NONE) {
        tcp_of(socket)->ack.owed = true;
        tcp_of(socket)->ack.due = ack;
    }
    return 0;
}

/* BSD (tcp_input): as much as there is room for, or was promised. */
static int64_t trim(Socket *socket, const Packet *packet)
{
    int64_t edge =
        tcp_of(socket)->receive.nxt + greatest(tcp_receive_space(socket), tcp_offered(socket));
    if (packet->seq + packet->length <= edge)
        return packet->length;
    drop(socket, packet, REASON_DROP_WINDOW, REASON_ACK_UNACCEPTABLE);
    return greatest(edge - packet->seq, 0);
}

static void discard_out_of_order(Socket *socket, int64_t until_charge)
{
    RangeSet *held = &tcp_of(socket)->receive.out_of_order;
    for (; held->last && socket->receive_charge > until_charge; range_set_remove(held, held->last))
        socket->receive_charge -= held->last->charge;
}

/* Linux 2.1.117 (prune_queue): out-of-order data goes, then queued data that has not been
 * acknowledged. If that is not enough the new segment is dropped, with no ACK and no wake-up. */
static int64_t take_back(Socket *socket, const Packet *packet, bool predicted)
{
    TcpReceiver *receive = &tcp_of(socket)->receive;
    Ring *queue = &socket->receive_queue;
    int64_t limit = socket->rcvbuf - packet->charge;
    if (socket->receive_charge > limit && (!predicted || (packet->flags & TCP_PSH))) {
        discard_out_of_order(socket, limit);
        while (socket->receive_charge > limit && queue->count > 1) {
            int64_t start = RING_AT(queue, ReceiveBuffer, queue->count - 2)->end;
            if (start < receive->acked)
                break;
            socket->receive_charge -= RING_LAST(queue, ReceiveBuffer)->charge;
            queue->count--;
            receive->nxt = socket->received = start;
            fact_data_discarded(socket, start);
        }
    }
    /* An empty buffer takes one segment of any size, or nothing would ever arrive. */
    if (socket->receive_charge > greatest(limit, 0))
        return drop(socket, packet, REASON_DROP_MEMORY, REASON_NONE);
    return packet->length;
}

/* Linux 2.2 (prune_queue): out-of-order data goes, and up to twice the buffer is put up with. */
static int64_t twice_buffer(Socket *socket, const Packet *packet)
{
    if (socket->receive_charge + packet->charge <= socket->rcvbuf)
        return packet->length;
    discard_out_of_order(socket, 0);
    if (socket->receive_charge > 0 && socket->receive_charge + packet->charge >= 2 * socket->rcvbuf)
        return drop(socket, packet, REASON_DROP_MEMORY, REASON_NONE);
    return packet->length;
}

static int64_t page_payload(const KernelModel *kernel)
{
    return greatest(PAGE_SIZE - kernel->memory.header_room, PAGE_SIZE / 2);
}

static int64_t page_overhead(const KernelModel *kernel)
{
    return round_up(kernel->memory.header_room, kernel->memory.alignment) +
           kernel->memory.descriptor;
}

static int64_t saved_by_repacking(const Socket *socket)
{
    const Ring *queue = &socket->receive_queue;
    int64_t unread = socket_unread(socket);
    int64_t queued = 0;
    for (uint32_t i = 0; i < queue->count; i++)
        queued += RING_AT(queue, ReceiveBuffer, i)->charge;
    int64_t packed =
        unread + divide_up(unread, page_payload(socket->kernel)) * page_overhead(socket->kernel);
    return tcp_window_from_memory(socket, queued) > unread ? greatest(queued - packed, 0) : 0;
}

/* Linux 2.4 and later (tcp_collapse): unread data is copied into full pages. */
static void repack(Socket *socket)
{
    int64_t saved = saved_by_repacking(socket);
    if (saved == 0)
        return;
    int64_t unread = socket_unread(socket);
    cpu_spend_on_bytes(socket->cpu, socket->machine->costs.copy_per_byte, unread);
    socket->receive_charge -= saved;
    socket->received = socket->read_to;
    for (socket->receive_queue.count = 0; unread > 0;) {
        int64_t length = least(unread, page_payload(socket->kernel));
        socket_queue_received(socket, length, length + page_overhead(socket->kernel), 0);
        unread -= length;
    }
}

bool tcp_repacking_would_make_room(const Socket *socket)
{
    OverflowRule rule = socket->kernel->window.overflow;
    return (rule == OVERFLOW_REPACK || rule == OVERFLOW_WITHDRAW_WINDOW) &&
           socket->receive_charge - saved_by_repacking(socket) <= socket->rcvbuf;
}

/* Linux 2.4 and later (tcp_prune_queue, tcp_clamp_window). The test comes before the packet is
 * charged, so one of any size may overshoot. */
static bool make_room(Socket *socket)
{
    Tcp *tcp = tcp_of(socket);
    if (socket->receive_charge <= socket->rcvbuf)
        return true;
    tcp->ack.credit = 0;
    if (!socket->rcvbuf_fixed)
        socket->rcvbuf =
            within(socket->kernel->buffers.receive_ceiling, socket->rcvbuf, socket->receive_charge);
    if (socket->receive_charge <= socket->rcvbuf)
        return true;
    tcp->receive.threshold = least(tcp->receive.clamp, 2 * tcp->receive.advertised_mss);
    repack(socket);
    discard_out_of_order(socket, socket->rcvbuf);
    return socket->receive_charge <= socket->rcvbuf;
}

/* Linux 6.6 and later (ICSK_ACK_NOMEM) answer a drop at once, with a window of 0. */
static int64_t drop_and_withdraw_window(Socket *socket, const Packet *packet)
{
    if (packet->seq > tcp_of(socket)->receive.nxt)
        return drop(socket, packet, REASON_DROP_MEMORY, REASON_NONE);
    tcp_of(socket)->receive.withdraw_window = true;
    return drop(socket, packet, REASON_DROP_MEMORY, REASON_ACK_NO_MEMORY);
}

int64_t tcp_admit(Socket *socket, const Packet *packet, bool predicted)
{
    switch (socket->kernel->window.overflow) {
    case OVERFLOW_TRIM:
        return trim(socket, packet);
    case OVERFLOW_TAKE_BACK:
        return take_back(socket, packet, predicted);
    case OVERFLOW_TWICE_BUFFER:
        return twice_buffer(socket, packet);
    case OVERFLOW_REPACK:
        return make_room(socket) ? packet->length
                                 : drop(socket, packet, REASON_DROP_MEMORY, REASON_NONE);
    case OVERFLOW_WITHDRAW_WINDOW:
        return make_room(socket) ? packet->length : drop_and_withdraw_window(socket, packet);
    }
    g_assert_not_reached();
}
