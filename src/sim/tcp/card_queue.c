/* Rules by which a sender waits for its own card. Loopback frees a packet at once, so they never
 * apply there. */
#include "sim/tcp/recovery.h"
#include "sim/tcp/sender.h"

/* A packet, or a frame of one, that the card may not have sent yet. */
typedef struct Queued {
    SimTime leaves; /* TIME_NEVER while it waits in a fair queue */
    uint64_t last_frame;
    int32_t charge;
    int32_t packet_length; /* 0 in all but its last frame */
} Queued;

/* The interrupt for the packet that held data waits for. */
typedef struct Completion {
    Socket *socket;
    Event event;
    Work work;
} Completion;

static bool waits_for_card(const Socket *socket)
{
    Reason hold = tcp_of(socket)->phase == TCP_ESTABLISHED ? tcp_hold(socket) : REASON_NONE;
    return hold == REASON_HOLD_AUTOCORK || hold == REASON_HOLD_SMALL_QUEUE;
}

static void push_after_completion(Work *work, Cpu *cpu)
{
    Socket *socket = OWNER_OF(work, Completion, work)->socket;
    if (!waits_for_card(socket))
        return;
    socket_enter(socket, cpu);
    tcp_push(socket, PUSH_PLAIN);
    socket_leave(socket);
}

static void card_has_sent(Event *event)
{
    Completion *completion = OWNER_OF(event, Completion, event);
    cpu_interrupt(&completion->socket->stack->host->cpus[0], &completion->work);
}

static void push_again_at(Socket *socket, SimTime time)
{
    TcpCardQueue *card = &tcp_of(socket)->card;
    if (time == TIME_NEVER)
        return;
    if (!card->completion) {
        card->completion = g_new(Completion, 1);
        *card->completion =
            (Completion){socket, {.fire = card_has_sent}, {.run = push_after_completion}};
    }
    event_schedule_by(socket->stack->host->queue, &card->completion->event, time);
}

/* A socket's frames leave a fair queue in their order. */
void tcp_note_departure(Endpoint *endpoint, uint64_t id, SimTime time)
{
    Socket *socket = socket_of(endpoint);
    Ring *packets = &tcp_of(socket)->card.packets;
    bool frees_something = endpoint->last_leaves != TIME_NEVER;
    for (uint32_t i = 0; i < packets->count && RING_AT(packets, Queued, i)->last_frame <= id; i++) {
        Queued *packet = RING_AT(packets, Queued, i);
        frees_something |= packet->leaves == TIME_NEVER;
        packet->leaves = least(packet->leaves, time);
    }
    if (frees_something && waits_for_card(socket))
        push_again_at(socket, time);
}

static const Queued *queued_at(const TcpCardQueue *card, uint32_t index)
{
    return RING_AT(&card->packets, Queued, index);
}

static void forget_what_has_left(Socket *socket)
{
    TcpCardQueue *card = &tcp_of(socket)->card;
    for (; card->packets.count > 0 && queued_at(card, 0)->leaves <= socket_now(socket);
         ring_pop(&card->packets))
        card->charge -= queued_at(card, 0)->charge;
}

bool tcp_card_has_data(Socket *socket)
{
    forget_what_has_left(socket);
    return tcp_of(socket)->card.packets.count > 0;
}

/* Linux 3.14 and later (tcp_should_autocork): a short buffer may as well grow while the card holds
 * at least as much. The next packet to leave ends the wait. */
bool tcp_autocorks(Socket *socket, int64_t length, int32_t charge)
{
    const TcpSender *send = &tcp_of(socket)->send;
    TcpCardQueue *card = &tcp_of(socket)->card;
    if (!socket->kernel->write.autocork || length >= send->size_goal || send->flight.count == 0)
        return false;
    forget_what_has_left(socket);
    if (card->packets.count == 0 || card->charge < charge)
        return false;
    tcp_note_hold(socket, REASON_HOLD_AUTOCORK);
    push_again_at(socket, queued_at(card, 0)->leaves);
    return true;
}

static void add_queued(Socket *socket, Queued queued)
{
    TcpCardQueue *card = &tcp_of(socket)->card;
    if (queued.leaves <= socket_now(socket))
        return;
    *RING_PUSH(&card->packets, Queued) = queued;
    card->charge += queued.charge;
}

static SimTime earlier_by(SimTime time, SimTime length)
{
    return time == TIME_NEVER ? time : time - length;
}

/* Where the kernel cuts a large packet into frames (tcp_gso_segment), each has a buffer of its
 * own, and is freed by itself. */
void tcp_note_queued_in_card(Socket *socket, int64_t length, int32_t charge)
{
    const Tcp *tcp = tcp_of(socket);
    const Card *card = socket->endpoint.card;
    uint64_t last_id = socket->endpoint.network->last_id;
    SimTime last = socket->endpoint.last_leaves;
    if (card->is_virtual)
        last = earlier_by(last, wire_frame_time(card->wire, route_mtu(&socket->endpoint)));
    forget_what_has_left(socket);
    int32_t mss = tcp->send.mss;
    if (length > mss && !route_segments(&socket->endpoint)) {
        int32_t empty = socket->stack->empty_charge;
        int64_t full = (length - 1) / mss;
        int32_t rest = (int32_t)(length - full * mss);
        SimTime each = wire_frame_time(card->wire, mss + tcp->header_bytes);
        SimTime for_rest = wire_frame_time(card->wire, rest + tcp->header_bytes);
        for (; full > 0; full--) {
            SimTime leaves = earlier_by(last, for_rest + (full - 1) * each);
            add_queued(socket, (Queued){leaves, last_id - (uint64_t)full, mss + empty, 0});
        }
        charge = rest + empty;
    }
    add_queued(socket, (Queued){last, last_id, charge, (int32_t)length});
}

static int64_t small_queue_limit(const Socket *socket, int64_t length)
{
    int64_t limit =
        greatest(2 * (length + socket->stack->empty_charge), tcp_paced_millisecond(socket));
    int64_t most = socket->kernel->send.small_queue_max;
    return most > 0 ? least(limit, most) : limit;
}

/* Linux 3.6 and later (tcp_small_queue_check): two packets like this one, or a millisecond at the
 * pacing rate, unless only one packet is unacknowledged. The rest stays in the socket, where it
 * counts against the send buffer. */
bool tcp_card_has_enough(Socket *socket, int64_t length)
{
    const TcpSender *send = &tcp_of(socket)->send;
    const TcpCardQueue *card = &tcp_of(socket)->card;
    forget_what_has_left(socket);
    if (card->packets.count == 0 || !socket->kernel->send.small_queues ||
        send->nxt - send->una <= queued_at(card, card->packets.count - 1)->packet_length)
        return false;
    int64_t excess = card->charge - small_queue_limit(socket, length);
    if (excess < 0)
        return false;
    /* Charges are given back in order, though a frame that the queue drops is gone sooner. */
    SimTime freed = 0;
    for (uint32_t i = 0; excess >= 0 && i < card->packets.count; i++) {
        excess -= queued_at(card, i)->charge;
        freed = greatest(freed, queued_at(card, i)->leaves);
    }
    push_again_at(socket, freed);
    return true;
}
