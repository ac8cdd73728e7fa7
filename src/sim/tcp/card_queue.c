/* Rules by which a sender waits for its own card. Loopback frees a packet at once, so they never
 * apply there. */
#include "sim/tcp/recovery.h"
#include "sim/tcp/sender.h"

/* A packet that the card may not have sent yet. */
typedef struct Queued {
    SimTime leaves; /* TIME_NEVER while it waits in a fair queue */
    int64_t charge;
    uint64_t last_frame;
} Queued;

static bool waits_for_card(const Socket *socket)
{
    Reason hold = tcp_of(socket)->phase == TCP_ESTABLISHED ? tcp_hold(socket) : REASON_NONE;
    return hold == REASON_HOLD_AUTOCORK || hold == REASON_HOLD_SMALL_QUEUE;
}

static void push_after_completion(Work *work, Cpu *cpu)
{
    Socket *socket = &OWNER_OF(work, TcpSocket, tcp.card.completion_work)->socket;
    if (!waits_for_card(socket))
        return;
    socket_enter(socket, cpu);
    tcp_push(socket, PUSH_PLAIN);
    socket_leave(socket);
}

static void card_has_sent(Event *event)
{
    Socket *socket = &OWNER_OF(event, TcpSocket, tcp.card.completion)->socket;
    cpu_interrupt(&socket->stack->host->cpus[0], &tcp_of(socket)->card.completion_work);
}

static void push_again_at(Socket *socket, SimTime time)
{
    TcpCardQueue *card = &tcp_of(socket)->card;
    card->completion.fire = card_has_sent;
    card->completion_work.run = push_after_completion;
    if (time != TIME_NEVER)
        event_schedule_by(socket->stack->host->queue, &card->completion, time);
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

/* Linux 3.14 and later (tcp_should_autocork): a short buffer may as well grow while an earlier
 * packet is still in the card. */
bool tcp_autocorks(Socket *socket, int64_t length)
{
    const TcpSender *send = &tcp_of(socket)->send;
    if (!socket->kernel->write.autocork || length >= send->size_goal || send->flight.count == 0 ||
        socket->endpoint.last_leaves <= socket_now(socket))
        return false;
    tcp_note_hold(socket, REASON_HOLD_AUTOCORK);
    push_again_at(socket, socket->endpoint.last_leaves);
    return true;
}

static void forget_what_has_left(Socket *socket)
{
    TcpCardQueue *card = &tcp_of(socket)->card;
    for (; card->packets.count > 0 &&
           RING_FIRST(&card->packets, Queued)->leaves <= socket_now(socket);
         ring_pop(&card->packets))
        card->charge -= RING_FIRST(&card->packets, Queued)->charge;
}

bool tcp_card_has_data(Socket *socket)
{
    forget_what_has_left(socket);
    return tcp_of(socket)->card.packets.count > 0;
}

void tcp_note_queued_in_card(Socket *socket, int32_t charge)
{
    TcpCardQueue *card = &tcp_of(socket)->card;
    forget_what_has_left(socket);
    *RING_PUSH(&card->packets, Queued) =
        (Queued){socket->endpoint.last_leaves, charge, socket->endpoint.network->last_id};
    card->charge += charge;
}

/* Linux 3.6 and later (tcp_small_queue_check): two packets like this one, or a millisecond at the
 * pacing rate. The rest stays in the socket, where it counts against the send buffer. */
bool tcp_card_has_enough(Socket *socket, int64_t length)
{
    TcpCardQueue *card = &tcp_of(socket)->card;
    forget_what_has_left(socket);
    if (card->packets.count < 2 || card->charge <= 2 * (length + socket->stack->empty_charge) ||
        card->charge <= tcp_paced_millisecond(socket))
        return false;
    push_again_at(socket, RING_FIRST(&card->packets, Queued)->leaves);
    return true;
}
