/* Filling in a packet's header and handing it to the device. */
#include "sim/stall/stall.h"
#include "sim/tcp/tcp.h"

enum {
    SACK_OPTION = 4,
    SACK_BLOCK = 8
};

Packet *tcp_new_packet(Socket *socket, int64_t seq, int64_t length, unsigned flags)
{
    const Tcp *tcp = &socket->tcp;
    Packet *packet = packet_new(socket->endpoint.network);
    packet->is_tcp = true;
    packet->seq = seq;
    packet->length = (int32_t)length;
    packet->segment_size = (int32_t)least(length, tcp->send.mss);
    packet->flags = (uint8_t)flags;
    packet->header_bytes = tcp->header_bytes;
    packet->window_scale = tcp->receive.scale;
    packet->timestamps = tcp->timestamps;
    packet->stamp = socket_now(socket);
    packet->echo = tcp->receive.stamp_to_echo;
    packet->charge = socket->stack->empty_charge;
    return packet;
}

static void add_sack(Packet *packet, int64_t start, int64_t end)
{
    packet->header_bytes += packet->sack_count == 0 ? SACK_OPTION + SACK_BLOCK : SACK_BLOCK;
    packet->sacks[packet->sack_count++] = (SeqRange){start, end};
}

/* RFC 2018 and RFC 2883: a duplicate first, then the block that grew last, then the newest. */
static void add_sacks(Socket *socket, Packet *packet)
{
    TcpReceiver *receive = &socket->tcp.receive;
    const RangeSet *held = &receive->out_of_order;
    if (receive->duplicate.end > 0)
        add_sack(packet, receive->duplicate.start, receive->duplicate.end);
    receive->duplicate.end = 0;
    int latest = range_set_find(held, receive->latest_out_of_order);
    if (latest < held->count)
        add_sack(packet, held->ranges[latest].start, held->ranges[latest].end);
    for (int i = held->count - 1; i >= 0 && packet->sack_count < MAX_SACK_BLOCKS; i--) {
        if (i != latest)
            add_sack(packet, held->ranges[i].start, held->ranges[i].end);
    }
}

static bool has_sacks_to_send(const Socket *socket, const Packet *packet)
{
    const TcpReceiver *receive = &socket->tcp.receive;
    /* They go only where they fit in the frame beside the data. */
    return (receive->out_of_order.count > 0 || receive->duplicate.end > 0) && socket->tcp.sack &&
           packet->length + SACK_OPTION + MAX_SACK_BLOCKS * SACK_BLOCK <= socket->tcp.send.path_mss;
}

/* New data that an ACK has released is not: the stall ended with that ACK. */
static bool is_an_answer(const Packet *packet, Reason reason)
{
    return packet->length == 0 || packet->retransmission || reason == REASON_SEND_WITH_ACK;
}

void tcp_hand_down(Socket *socket, Packet *packet, Reason reason)
{
    const MachineModel *machine = socket->machine;
    Endpoint *endpoint = &socket->endpoint;
    int32_t length = packet->length;
    bool by_timer = socket->in_timer || (socket->by_timer && is_an_answer(packet, reason));
    packet->by_timer = by_timer;
    socket_spend_on_packet(socket, length > 0 ? machine->costs.send_data : machine->costs.send_ack,
                           length);

    /* Linux 2.1 and 2.2 (tcp_transmit_skb): the copy that goes down is charged again. */
    int32_t clone = socket->kernel->memory.charge_clones ? packet->charge : 0;
    socket->send_charge += clone;
    packet->held_charge = clone;
    route_send(endpoint, packet, reason, socket->cpu);
    if (clone > 0 && !endpoint->card)
        tcp_release_clone(socket, clone, socket->cpu);
    if (!by_timer)
        stall_note_activity(socket, endpoint->last_arrives);
}

void tcp_transmit(Socket *socket, Packet *packet, Reason reason)
{
    packet->flags |= TCP_ACK;
    packet->ack = socket->tcp.receive.nxt;
    packet->window = (int32_t)tcp_offer_window(socket);
    if (G_UNLIKELY(has_sacks_to_send(socket, packet)))
        add_sacks(socket, packet);
    if (packet->length > 0)
        tcp_note_data_sent(socket);
    tcp_note_ack_sent(socket, packet);
    tcp_hand_down(socket, packet, reason);
}

void tcp_send_ack(Socket *socket, Reason reason)
{
    /* BSD (tcp_output) has one way to send, so data that was held goes with any ACK. */
    if (socket->kernel->send.rule == SEND_STREAM_BSD && tcp_unsent(socket) > 0 &&
        socket->tcp.receive.out_of_order.count == 0) {
        int64_t length = tcp_sendable(socket);
        if (length > 0) {
            if (reason == REASON_ACK_TIMER)
                stall_own_ack_takes_data(socket, socket_now(socket));
            tcp_send_data(socket, length, REASON_SEND_WITH_ACK);
            return;
        }
    }
    tcp_transmit(socket, tcp_new_packet(socket, socket->tcp.send.nxt, 0, 0), reason);
}
