/* The list of segments that have been sent and not acknowledged. */
#include "sim/tcp/recovery.h"
#include "sim/tcp/sender.h"

/* A packet of several segments returns each one's bytes as it is acknowledged, and its overhead
 * with the last (Linux, tcp_trim_head). */
void tcp_add_to_flight(Socket *socket, int64_t length, int32_t charge, unsigned flags)
{
    TcpSender *send = &tcp_of(socket)->send;
    SimTime now = socket_now(socket);
    uint32_t count_before = send->flight.count;
    for (; length > send->mss; length -= send->mss) {
        int32_t share = (int32_t)least(charge, send->mss);
        *RING_PUSH(&send->flight, Segment) = (Segment){send->nxt, now, send->mss, share, 0, 0};
        charge -= share;
        send->nxt += send->mss;
    }
    *RING_PUSH(&send->flight, Segment) =
        (Segment){send->nxt, now, (int32_t)length, charge, flags, 0};
    send->nxt += length;
    if (G_UNLIKELY(tcp_of(socket)->loss.phase != LOSS_NONE))
        tcp_of(socket)->loss.repair->reduction.sent += send->flight.count - count_before;
}

uint32_t tcp_flight_find(const Socket *socket, int64_t seq)
{
    uint32_t low = 0;
    uint32_t high = tcp_of(socket)->send.flight.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        const Segment *segment = tcp_segment(socket, middle);
        if (segment->start + segment->length > seq)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static void count_flags(TcpLoss *loss, unsigned flags, int sign)
{
    loss->sacked += flags & SEGMENT_SACKED ? sign : 0;
    loss->lost += flags & SEGMENT_LOST ? sign : 0;
    loss->resent += flags & SEGMENT_RESENT ? sign : 0;
}

void tcp_flight_split(Socket *socket, uint32_t index, int32_t length)
{
    Segment *front = RING_INSERT(&tcp_of(socket)->send.flight, Segment, index);
    Segment *rest = tcp_segment(socket, index + 1);
    *front = *rest;
    front->length = length;
    front->charge = (int32_t)least(length, rest->charge);
    front->flags &= ~SEGMENT_PUSH;
    rest->start += length;
    rest->length -= length;
    rest->charge -= front->charge;
    count_flags(&tcp_of(socket)->loss, front->flags, +1);
}

Acknowledged tcp_flight_acknowledge(Socket *socket, int64_t ack)
{
    TcpSender *send = &tcp_of(socket)->send;
    TcpLoss *loss = &tcp_of(socket)->loss;
    Acknowledged result = {.first_sent = tcp_segment(socket, 0)->sent};
    while (send->flight.count > 0 && tcp_segment(socket, 0)->start < ack) {
        Segment *segment = tcp_segment(socket, 0);
        if (G_UNLIKELY(segment->start + segment->length > ack)) {
            tcp_flight_split(socket, 0, (int32_t)(ack - segment->start));
            segment = tcp_segment(socket, 0);
        }
        if (!(segment->flags & SEGMENT_SACKED))
            result.last_sent = segment->sent;
        if (G_UNLIKELY(segment->flags & ~SEGMENT_PUSH)) {
            count_flags(loss, segment->flags, -1);
            result.already_sacked += segment->flags & SEGMENT_SACKED ? 1 : 0;
            result.any_resent |= (segment->flags & SEGMENT_EVER_RESENT) != 0;
        }
        /* Only the last segment of a buffer carries more than its own bytes. */
        if (segment->charge > segment->length)
            socket_spend(socket, socket->machine->costs.free_buffer);
        socket->send_charge -= segment->charge;
        result.segments++;
        ring_pop(&send->flight);
    }
    send->una = ack;
    route_release_pages(&socket->endpoint, ack);
    if (G_UNLIKELY(loss->repair))
        tcp_forget_acknowledged_marks(socket);
    if (tcp_counts_bytes(socket))
        tcp_free_acknowledged_storage(socket);
    return result;
}
