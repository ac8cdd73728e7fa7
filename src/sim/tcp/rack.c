/* RACK (RFC 8985), as in Linux 6.12 (tcp_recovery.c): a segment is lost once a later one has
 * arrived, and its own ACK is overdue by more than the reordering window. */
#include "sim/tcp/recovery.h"

enum {
    MAX_WIDENINGS = 254,
    RECOVERIES_UNTIL_IT_NARROWS = 16,
};

/* One sending of a segment. */
typedef struct Copy {
    SeqRange range;
    SimTime sent;
} Copy;

static bool sent_before_newest(const TcpRack *rack, SimTime sent, int64_t end)
{
    return sent < rack->newest_sent || (sent == rack->newest_sent && end < rack->newest_end);
}

/* An ACK that comes sooner than any round trip answers an earlier copy. */
void tcp_rack_note_delivered(Socket *socket, const Segment *segment)
{
    TcpRack *rack = &tcp_repair_of(socket)->rack;
    SimTime rtt = socket_now(socket) - segment->sent;
    int64_t end = segment->start + segment->length;
    if ((segment->flags & SEGMENT_EVER_RESENT) && rtt < tcp_least_rtt(socket))
        return;
    rack->has_news = true;
    rack->rtt = rtt;
    if (!sent_before_newest(rack, segment->sent, end)) {
        rack->newest_sent = segment->sent;
        rack->newest_end = end;
    }
}

void tcp_rack_note_resent(Socket *socket, const Segment *segment)
{
    Ring *resends = &tcp_repair_of(socket)->rack.resends;
    while (resends->count > 0 && RING_FIRST(resends, Copy)->range.end <= tcp_of(socket)->send.una)
        ring_pop(resends);
    *RING_PUSH(resends, Copy) = (Copy){segment_range(segment), segment->sent};
}

void tcp_rack_note_reordering(Socket *socket, int64_t seq)
{
    TcpRack *rack = &tcp_repair_of(socket)->rack;
    int64_t distance = tcp_highest_sacked(socket) - seq;
    rack->saw_reordering |= distance > 0;
    rack->saw_far_reordering |= distance > (int64_t)DUPLICATE_THRESHOLD * tcp_of(socket)->send.mss;
}

/* 6.2, step 4: a needless resend widens the window, at most once a round trip. */
void tcp_rack_note_duplicate(Socket *socket)
{
    TcpRack *rack = &tcp_repair_of(socket)->rack;
    if (!rack->saw_reordering || tcp_of(socket)->send.una < rack->widened_until)
        return;
    rack->widenings = MIN(rack->widenings + 1, MAX_WIDENINGS);
    rack->widened_until = tcp_of(socket)->send.nxt;
    rack->recoveries_left = RECOVERIES_UNTIL_IT_NARROWS;
}

void tcp_rack_note_real_recovery(Socket *socket)
{
    TcpRack *rack = &tcp_repair_of(socket)->rack;
    if (rack->recoveries_left > 0 && --rack->recoveries_left == 0)
        rack->widenings = 0;
}

/* Until the path has shown reordering, there is none to wait for in a recovery or after 3 SACKs. */
static SimTime reordering_window(const Socket *socket, const TcpRack *rack)
{
    const TcpLoss *loss = &tcp_of(socket)->loss;
    if (!rack->saw_reordering && (loss->phase != LOSS_NONE || loss->sacked >= DUPLICATE_THRESHOLD))
        return 0;
    return least(tcp_least_rtt(socket) / 4 * (1 + rack->widenings), tcp_srtt(socket));
}

/* The first part of the copy that is still taken to be under way, or NULL. A segment may have been
 * split since it was sent. */
static Segment *part_under_way(const Socket *socket, const Copy *copy)
{
    for (uint32_t i = tcp_flight_find(socket, copy->range.start);
         i < tcp_of(socket)->send.flight.count && tcp_segment(socket, i)->start < copy->range.end;
         i++) {
        Segment *segment = tcp_segment(socket, i);
        if (segment->sent == copy->sent && !(segment->flags & SEGMENT_SACKED) &&
            !segment_awaits_resend(segment))
            return segment;
    }
    return NULL;
}

/* Segments that were sent once lie in the flight in the order of their sending. */
static void doubt_overtaken_firsts(Socket *socket, TcpRack *rack)
{
    for (uint32_t i = tcp_flight_find(socket, rack->overtaken_to);
         i < tcp_of(socket)->send.flight.count; i++) {
        const Segment *segment = tcp_segment(socket, i);
        Copy copy = {segment_range(segment), segment->sent};
        if (!(segment->flags & (SEGMENT_EVER_RESENT | SEGMENT_SACKED))) {
            if (!sent_before_newest(rack, copy.sent, copy.range.end))
                return;
            *RING_PUSH(&rack->doubted_firsts, Copy) = copy;
        }
        rack->overtaken_to = copy.range.end;
    }
}

static void doubt_overtaken_resends(TcpRack *rack)
{
    for (; rack->resends.count > 0; ring_pop(&rack->resends)) {
        const Copy *copy = RING_FIRST(&rack->resends, Copy);
        if (!sent_before_newest(rack, copy->sent, copy->range.end))
            return;
        *RING_PUSH(&rack->doubted_resends, Copy) = *copy;
    }
}

/* What was sent by `overdue` is lost. Returns how much later the last of the others was sent. Only
 * the ends of the ring are looked at, so that a copy is not judged anew on every ACK. */
static SimTime judge(Socket *socket, Ring *doubted, SimTime overdue)
{
    while (doubted->count > 0 && RING_FIRST(doubted, Copy)->sent <= overdue) {
        Segment *segment = part_under_way(socket, RING_FIRST(doubted, Copy));
        if (segment)
            tcp_mark_lost(socket, segment);
        else
            ring_pop(doubted);
    }
    while (doubted->count > 0 && !part_under_way(socket, RING_LAST(doubted, Copy)))
        doubted->count--;
    return doubted->count > 0 ? RING_LAST(doubted, Copy)->sent - overdue : 0;
}

SimTime tcp_rack_mark_lost(Socket *socket)
{
    TcpRack *rack = &tcp_repair_of(socket)->rack;
    SimTime overdue = socket_now(socket) - rack->rtt - reordering_window(socket, rack);
    rack->has_news = false;
    doubt_overtaken_firsts(socket, rack);
    doubt_overtaken_resends(rack);
    SimTime wait = judge(socket, &rack->doubted_firsts, overdue);
    return greatest(wait, judge(socket, &rack->doubted_resends, overdue));
}

void tcp_rack_note_needless_timeout(Socket *socket)
{
    TcpRack *rack = &tcp_repair_of(socket)->rack;
    rack->overtaken_to = tcp_of(socket)->send.una;
    rack->doubted_firsts = ring_emptied(&rack->doubted_firsts);
}
