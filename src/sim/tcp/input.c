/* Processing one packet: its ACK and window, then its data, then what they release. */
#include "sim/stall/stall.h"
#include "sim/tcp/tcp.h"

/* Header prediction (Jacobson, 1990): the next bytes in order, with nothing else to tell. */
static bool is_predicted(const Socket *socket, const Packet *packet)
{
    const Tcp *tcp = &socket->tcp;
    return packet->seq == tcp->receive.nxt && packet->window == tcp->send.window &&
           packet->ack == tcp->send.una && packet->length > 0 && packet->sack_count == 0 &&
           !(packet->flags & TCP_FIN) && tcp->receive.out_of_order.count == 0;
}

/* RFC 9293 3.10.7.4: an older packet may not undo a newer one's window. */
static void take_window(Socket *socket, const Packet *packet)
{
    TcpSender *send = &socket->tcp.send;
    if (packet->ack <= send->una && packet->seq < send->window_seq)
        return;
    send->window = packet->window;
    send->window_seq = packet->seq;
    if (G_UNLIKELY(send->window > send->max_window)) {
        send->max_window = send->window;
        tcp_update_mss(socket);
    }
}

/* The byte of a window probe was not counted as sent, and the peer has taken it. */
static void count_probe_as_sent(Socket *socket)
{
    bool push = false;
    int32_t charge = tcp_take_unsent(socket, 1, &push);
    tcp_add_to_flight(socket, 1, charge, SEGMENT_EVER_RESENT);
    socket->tcp.send.persist_backoff = 0;
}

/* Karn's rule: a resent segment can be timed only by its timestamp. */
static void take_rtt_sample(Socket *socket, const Packet *packet, const Acknowledged *acknowledged)
{
    if (acknowledged->any_resent && !socket->tcp.timestamps)
        return;
    if (acknowledged->any_resent || acknowledged->already_sacked == 0)
        tcp_sample_rtt(socket, acknowledged->any_resent ? packet->echo : acknowledged->first_sent);
    socket->tcp.send.backoff = 0;
    tcp_set_rto(socket);
}

static bool needs_recovery(const Socket *socket, const AckNews *news)
{
    const TcpLoss *loss = &socket->tcp.loss;
    return loss->phase != LOSS_NONE || loss->sacked > 0 || news->duplicate || loss->probe_end > 0;
}

static void process_ack(Socket *socket, const Packet *packet)
{
    Tcp *tcp = &socket->tcp;
    TcpSender *send = &tcp->send;
    if (packet->ack < send->una)
        return;
    if (G_UNLIKELY(packet->ack > send->nxt))
        count_probe_as_sent(socket);
    bool was_idle = send->flight.count == 0;
    int64_t flight_before = tcp_in_flight(socket);
    AckNews news = {
        .advanced = packet->ack > send->una,
        .duplicate = packet->ack == send->una && !was_idle && packet->length == 0 &&
                     packet->window == send->window && !(packet->flags & TCP_FIN),
        .reports_duplicate = packet->sack_count > 0 && packet->sacks[0].start < packet->ack,
    };
    take_window(socket, packet);
    if (news.advanced) {
        news.acknowledged = tcp_flight_acknowledge(socket, packet->ack);
        take_rtt_sample(socket, packet, &news.acknowledged);
        if (tcp->loss.phase != LOSS_FAST_RECOVERY)
            tcp_grow_cwnd(socket, news.acknowledged.segments - news.acknowledged.already_sacked,
                          flight_before);
    }
    if (G_UNLIKELY(packet->sack_count > 0))
        news.newly_sacked = tcp_take_sacks(socket, packet);
    if (G_UNLIKELY(needs_recovery(socket, &news)))
        tcp_recover(socket, &news);
    if (news.advanced)
        tcp_time_after_ack(socket);
    else if (was_idle)
        tcp_persist_on_ack(socket);
}

/* Linux (tcp_oow_rate_limited) answers empty segments from outside the window only so often. */
static void answer_probe(Socket *socket)
{
    TcpReceiver *receive = &socket->tcp.receive;
    SimTime now = socket_now(socket);
    if (receive->probe_answered > 0 &&
        now - receive->probe_answered < socket->kernel->persist.answer_gap)
        return;
    receive->probe_answered = now;
    tcp_send_ack(socket, REASON_ACK_UNACCEPTABLE);
}

static void settle_suspicion(Socket *socket, const Packet *packet, bool advanced, bool released)
{
    /* The release of the resent copy may have woken the writer before this ACK could. */
    released |= advanced && socket->watch.suspected == CAUSE_LOSS;
    /* The ACK has let a resend go. */
    released |= advanced && socket->tcp.loss.phase != LOSS_NONE &&
                socket->tcp.send.last_sent >= packet->arrives;
    if (packet->by_timer && !released)
        stall_ack_was_useless(socket);
    else if (released || advanced)
        stall_data_moved(socket, packet->by_timer, socket_now(socket));
}

static void process_established(Socket *socket, Packet *packet)
{
    Tcp *tcp = &socket->tcp;
    int64_t una = tcp->send.una;
    int64_t nxt = tcp->send.nxt;
    bool writer_waited = socket_awaits(socket, AWAIT_ROOM | AWAIT_ACKS);
    bool predicted = is_predicted(socket, packet);
    bool copied_directly = false;
    /* RFC 7323 4.3: echo the oldest segment that the next ACK covers. */
    if (packet->seq <= tcp->receive.acked)
        tcp->receive.stamp_to_echo = greatest(tcp->receive.stamp_to_echo, packet->stamp);
    if (!predicted)
        process_ack(socket, packet);
    if (packet->length > 0 || (packet->flags & TCP_FIN))
        copied_directly = tcp_receive_data(socket, packet, predicted);
    if (G_UNLIKELY(tcp->phase != TCP_ESTABLISHED))
        return;
    if (!predicted) {
        tcp_push(socket, PUSH_PLAIN);
        tcp_offer_room(socket, tcp->send.una > una);
    }
    if (tcp->ack.owed && (packet->length > 0 || (packet->flags & TCP_FIN)))
        tcp_acknowledge_arrival(socket, copied_directly && predicted);
    if (G_UNLIKELY(stall_is_suspected(socket)))
        settle_suspicion(
            socket, packet, tcp->send.una > una,
            tcp->send.nxt > nxt + (packet->ack > nxt) ||
                (writer_waited && tcp->send.una > una && socket->owner->state != PROCESS_BLOCKED));
}

/* Returns whether the packet still has to be processed as one of an open connection. */
static bool process_unusual(Socket *socket, Packet *packet)
{
    Tcp *tcp = &socket->tcp;
    if (packet->flags & TCP_RST)
        tcp_abort(socket);
    else if (tcp->phase == TCP_ABORTED)
        tcp_send_reset(socket);
    else if (tcp->phase != TCP_ESTABLISHED)
        return tcp_handshake_input(socket, packet);
    else if (packet->flags & TCP_SYN)
        tcp_send_ack(socket, REASON_ACK_UNACCEPTABLE);
    else if (packet->is_probe && packet->length == 0)
        answer_probe(socket);
    else
        return true;
    return false;
}

static bool is_ordinary(const Socket *socket, const Packet *packet)
{
    return socket->tcp.phase == TCP_ESTABLISHED && !(packet->flags & (TCP_RST | TCP_SYN)) &&
           !packet->is_probe;
}

void tcp_process(Socket *socket, Packet *packet)
{
    const MachineModel *machine = socket->machine;
    socket_spend_on_packet(
        socket, packet->length > 0 ? machine->costs.receive_data : machine->costs.receive_ack,
        packet->length);
    socket->by_timer = packet->by_timer;
    if (G_LIKELY(is_ordinary(socket, packet)) || process_unusual(socket, packet))
        process_established(socket, packet);
    socket->by_timer = false;
    if (!packet->by_timer)
        stall_note_activity(socket, socket_now(socket));
    packet_free(socket->endpoint.network, packet);
}
