/* Where arriving data goes: to the reader, on the receive queue, aside until a gap is filled, or
 * nowhere. */
#include "sim/tcp/ack.h"
#include "sim/tcp/lifecycle.h"
#include "sim/tcp/receiver.h"

/* Linux (tcp_epollin_ready): under SO_RCVLOWAT too little will do if no more can come. */
bool tcp_has_enough_to_read(const Socket *socket)
{
    int64_t unread = socket_unread(socket);
    if (unread == 0 || unread >= socket->rcvlowat)
        return unread > 0;
    return socket->receive_charge > socket->rcvbuf - socket->rcvbuf / 8 ||
           tcp_offered(socket) <= tcp_of(socket)->ack.peer_mss;
}

/* Linux has one wait queue to a socket, so a writer wakes too and looks for room. */
static void wake_reader(Socket *socket)
{
    const KernelModel *kernel = socket->kernel;
    unsigned sleepers = AWAIT_DATA | AWAIT_POLL | (kernel->read.own_wait_queue ? 0 : AWAIT_ROOM);
    if (socket_awaited(socket) && kernel->read.wake_at_low_water && !tcp_has_enough_to_read(socket))
        sleepers = 0;
    socket_wake(socket, sleepers, socket->cpu);
}

static void acknowledge_now(Socket *socket, Reason reason)
{
    tcp_of(socket)->ack.owed = true;
    tcp_of(socket)->ack.due = reason;
}

static void reject(Socket *socket)
{
    tcp_enter_quick_mode(socket);
    acknowledge_now(socket, REASON_ACK_UNACCEPTABLE);
}

/* BSD takes what the buffer has room for, offered or not. Linux takes a segment that starts in
 * the window; since 6.17 (tcp_sequence), one that ends beyond it only into an empty queue. */
static bool is_outside_window(const Socket *socket, const Packet *packet)
{
    const KernelModel *kernel = socket->kernel;
    int64_t edge = tcp_of(socket)->receive.nxt + tcp_offered(socket);
    if (kernel->window.overflow == OVERFLOW_TRIM)
        return false;
    if (kernel->window.refuse_overrun && packet->seq + packet->length > edge &&
        socket->receive_queue.count > 0)
        return true;
    return greatest(packet->seq, tcp_of(socket)->receive.nxt) >= edge;
}

/* Linux before 4.19 (tcp_data_queue) acknowledges everything at once for a while after a gap. */
static bool gap_starts_quick_mode(const Socket *socket)
{
    return socket->kernel->ack.on_gap == GAP_QUICK_MODE;
}

static void keep_out_of_order(Socket *socket, const Packet *packet, int64_t length)
{
    tcp_flush_before_new_block(socket, packet->seq);
    TcpReceiver *receive = &tcp_of(socket)->receive;
    SeqRange range = {packet->seq, packet->seq + length};
    SeqRange gap = range_set_first_gap(&receive->out_of_order, range);
    if (gap.start < gap.end) {
        if (socket->kernel->window.grow_out_of_order && tcp_of(socket)->sack)
            tcp_grow_window(socket, packet->length, packet->charge);
        int32_t charge = tcp_out_of_order_charge(socket, packet);
        range_set_add(&receive->out_of_order, range, charge);
        socket->receive_charge += charge;
    } else {
        receive->duplicate = range; /* RFC 2883 4.1.3 */
    }
    receive->latest_out_of_order = packet->seq;
    if (gap_starts_quick_mode(socket))
        tcp_enter_quick_mode(socket);
    acknowledge_now(socket, REASON_ACK_OUT_OF_ORDER);
}

static void take_what_now_follows(Socket *socket)
{
    TcpReceiver *receive = &tcp_of(socket)->receive;
    RangeSet *held = &receive->out_of_order;
    for (; held->first && held->first->start <= receive->nxt; range_set_remove(held, held->first)) {
        const Range *range = held->first;
        socket->receive_charge -= range->charge;
        if (range->end > receive->nxt) {
            tcp_store_received(socket, range->end - receive->nxt,
                               (int32_t)least(range->charge, INT32_MAX));
            receive->nxt = range->end;
        }
    }
    if (range_set_is_empty(held) && gap_starts_quick_mode(socket))
        tcp_of(socket)->ack.pingpong = 0;
    /* RFC 5681 4.2. */
    acknowledge_now(socket, REASON_ACK_OUT_OF_ORDER);
}

/* Linux 2.4 and 2.6: a reader that processes the packet itself takes data that fits its read,
 * which is then never charged to the receive buffer. */
static bool fits_the_reader(const Socket *socket, int64_t length)
{
    const Transfer *read = socket->reader;
    return read && socket->locked && socket_unread(socket) == 0 &&
           length <= read->wanted - read->done;
}

/* Paysan's patch (linux-kernel, 1998), in the path that segments with PSH take. */
static void ask_for_resched(Socket *socket, const Packet *packet, bool predicted)
{
    if (socket->kernel->scheduler.resched_when_half_full &&
        (!predicted || (packet->flags & TCP_PSH)) && socket->receive_charge > socket->rcvbuf / 2)
        socket->cpu->need_resched = true;
}

static bool take_payload(Socket *socket, Packet *packet, bool predicted)
{
    TcpReceiver *receive = &tcp_of(socket)->receive;
    if (G_UNLIKELY(is_outside_window(socket, packet))) {
        packet_note_drop(packet, REASON_DROP_WINDOW, socket_now(socket));
        reject(socket);
        return false;
    }
    int64_t end = packet->seq + packet->length;
    bool direct = packet->seq <= receive->nxt && fits_the_reader(socket, end - receive->nxt);
    if (!direct)
        end = packet->seq + tcp_admit(socket, packet, predicted);
    if (end <= greatest(packet->seq, receive->nxt))
        return false;
    if (G_UNLIKELY(packet->seq > receive->nxt)) {
        keep_out_of_order(socket, packet, end - packet->seq);
        return false;
    }
    int64_t length = end - receive->nxt;
    receive->nxt = end;
    if (direct) {
        socket->read_to = socket->received = end;
        socket_deliver(socket, socket->reader, length);
    } else {
        tcp_store_received(socket, length, packet->charge);
    }
    tcp_note_data_received(socket, packet);
    if (G_UNLIKELY(!range_set_is_empty(&receive->out_of_order)))
        take_what_now_follows(socket);
    fact_data_accepted(socket, packet);
    ask_for_resched(socket, packet, predicted);
    wake_reader(socket);
    return direct;
}

bool tcp_receive_data(Socket *socket, Packet *packet, bool predicted)
{
    TcpReceiver *receive = &tcp_of(socket)->receive;
    bool fin = packet->flags & TCP_FIN;
    int64_t end = packet->seq + packet->length;
    if (G_UNLIKELY(end + fin <= receive->nxt)) {
        receive->duplicate = (SeqRange){packet->seq, end + fin};
        reject(socket);
        return false;
    }
    bool has_new_data = packet->length > 0 && end > receive->nxt;
    if (G_UNLIKELY(socket->closed) && has_new_data) {
        tcp_send_reset(socket);
        tcp_abort(socket);
        return false;
    }
    bool direct = has_new_data && take_payload(socket, packet, predicted);
    if (G_UNLIKELY(fin))
        receive->fin_seq = end;
    if (G_UNLIKELY(receive->fin_seq == receive->nxt)) {
        fact_data_accepted(socket, packet);
        tcp_receive_fin(socket);
    } else if (G_UNLIKELY(fin) && packet->length == 0) {
        acknowledge_now(socket, REASON_ACK_OUT_OF_ORDER);
    }
    return direct;
}
