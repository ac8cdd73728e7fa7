/* The rate of delivery, as Linux 4.9 and later measure it (tcp_rate.c): what arrived while one
 * segment was under way, over the time that it took to send or to acknowledge. */
#include "sim/tcp/pacing.h"

/* A write finds that neither cwnd, the card nor a loss is what has held the sender back. */
void tcp_check_app_limited(Socket *socket)
{
    const Tcp *tcp = tcp_of(socket);
    TcpPacing *pacing = tcp_pacing_of(socket);
    /* A write that has had to sleep comes here again. */
    if (pacing->checked_write == tcp->send.written)
        return;
    pacing->checked_write = tcp->send.written;
    if (tcp_unsent(socket) < tcp->send.mss && socket->endpoint.last_leaves <= socket_now(socket) &&
        tcp_cwnd_room(socket) > 0 && tcp->loss.lost <= tcp->loss.resent)
        pacing->pace.app_limited_until = pacing->pace.delivered + tcp_in_flight(socket);
}

void tcp_stamp_segments(Socket *socket, const Packet *packet)
{
    const TcpSender *send = &tcp_of(socket)->send;
    TcpPacing *pacing = tcp_pacing_of(socket);
    Pace *pace = &pacing->pace;
    if (packet->seq == send->una && !packet->retransmission)
        pacing->flight_began = pace->delivered_at = socket_now(socket);
    uint32_t number = pacing->first_stamp + pacing->stamps.count;
    *RING_PUSH(&pacing->stamps, SendStamp) =
        (SendStamp){send->nxt, pace->delivered, pace->delivered_at, pacing->flight_began,
                    pace->app_limited_until > 0};
    int64_t end = packet->seq + packet->length + (packet->flags & TCP_FIN ? 1 : 0);
    for (uint32_t i = tcp_flight_find(socket, packet->seq);
         i < send->flight.count && tcp_segment(socket, i)->start < end; i++)
        tcp_segment(socket, i)->stamp = number;
}

void tcp_begin_rate_sample(Socket *socket)
{
    TcpPacing *pacing = tcp_pacing_of(socket);
    pacing->has_sample = false;
    pacing->lost_before = pacing->pace.lost;
}

/* The segment that was sent last speaks for the ACK. One sent before pacing began has no stamp. */
void tcp_rate_note_delivered(Socket *socket, const Segment *segment)
{
    TcpPacing *pacing = tcp_pacing_of(socket);
    uint32_t index = segment->stamp - pacing->first_stamp;
    if (index >= pacing->stamps.count ||
        (pacing->has_sample && segment->sent < pacing->flight_began))
        return;
    pacing->has_sample = true;
    pacing->sample = *RING_AT(&pacing->stamps, SendStamp, index);
    pacing->flight_began = segment->sent;
}

static void forget_old_stamps(TcpPacing *pacing, int64_t una)
{
    for (; pacing->stamps.count > 0 && RING_FIRST(&pacing->stamps, SendStamp)->nxt <= una;
         ring_pop(&pacing->stamps))
        pacing->first_stamp++;
}

RateSample tcp_finish_rate_sample(Socket *socket, const AckNews *news)
{
    TcpPacing *pacing = tcp_pacing_of(socket);
    Pace *pace = &pacing->pace;
    SimTime now = socket_now(socket);
    forget_old_stamps(pacing, tcp_of(socket)->send.una);
    pace->delivered += news->delivered;
    if (pace->delivered > pace->app_limited_until)
        pace->app_limited_until = 0;
    if (news->delivered > 0)
        pace->delivered_at = now;
    RateSample rate = {
        .acked = news->delivered,
        .lost = pace->lost - pacing->lost_before,
        .flight_before = news->flight_before,
        .rtt = news->rtt,
    };
    if (!pacing->has_sample)
        return rate;
    const SendStamp *stamp = &pacing->sample;
    rate.delivered_before = stamp->delivered;
    rate.delivered = pace->delivered - stamp->delivered;
    rate.app_limited = stamp->app_limited;
    rate.maybe_delayed = rate.delivered == 1 && news->advanced &&
                         tcp_of(socket)->send.una - news->una_before < tcp_of(socket)->send.mss;
    /* ACKs that bunch up cannot show a rate above that of sending. An interval under the least
     * round trip comes of taking the first copy's ACK for that of a resend. */
    SimTime interval =
        greatest(pacing->flight_began - stamp->flight_began, now - stamp->delivered_at);
    rate.interval = interval >= tcp_least_rtt(socket) ? interval : 0;
    return rate;
}
