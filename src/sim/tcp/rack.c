/* RACK (RFC 8985), as in Linux 6.12 (tcp_recovery.c): a segment is lost once a later one has
 * arrived, and its own ACK is overdue by more than the reordering window. */
#include "sim/tcp/recovery.h"

enum {
    MAX_WIDENINGS = 254,
    RECOVERIES_UNTIL_IT_NARROWS = 16,
};

typedef struct Resend {
    SeqRange range;
    SimTime sent;
} Resend;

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
    while (resends->count > 0 && RING_FIRST(resends, Resend)->range.end <= tcp_of(socket)->send.una)
        ring_pop(resends);
    *RING_PUSH(resends, Resend) =
        (Resend){{segment->start, segment->start + segment->length}, segment->sent};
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

/* One pass over the segments that a later one has overtaken. */
typedef struct Judgement {
    SimTime overdue; /* what was sent by then is lost */
    SimTime wait;    /* until the last of the others is overdue */
} Judgement;

static void judge(Socket *socket, Segment *segment, Judgement *judgement)
{
    TcpLoss *loss = &tcp_of(socket)->loss;
    if ((segment->flags & SEGMENT_SACKED) || segment_awaits_resend(segment))
        return;
    if (segment->sent > judgement->overdue) {
        judgement->wait = greatest(judgement->wait, segment->sent - judgement->overdue);
        return;
    }
    tcp_mark_lost(socket, segment);
    loss->judged_to = greatest(loss->judged_to, segment->start + segment->length);
}

/* The index of the next segment that may not be SACKed. */
static uint32_t skip_sacked(const Socket *socket, uint32_t index)
{
    const RangeSet *scoreboard = &tcp_of(socket)->loss.scoreboard;
    int block = range_set_find(scoreboard, tcp_segment(socket, index)->start);
    if (block == scoreboard->count)
        return index + 1;
    return MAX(tcp_flight_find(socket, scoreboard->ranges[block].end), index + 1);
}

/* Segments that were sent once lie in the flight in the order of their sending. */
static void judge_first_copies(Socket *socket, TcpRack *rack, Judgement *judgement)
{
    uint32_t i = tcp_flight_find(socket, rack->judged_to);
    while (i < tcp_of(socket)->send.flight.count) {
        Segment *segment = tcp_segment(socket, i);
        int64_t end = segment->start + segment->length;
        if (!(segment->flags & SEGMENT_EVER_RESENT)) {
            if (!sent_before_newest(rack, segment->sent, end))
                return;
            judge(socket, segment, judgement);
        }
        if (judgement->wait == 0)
            rack->judged_to = end;
        i = judgement->wait > 0 && (segment->flags & SEGMENT_SACKED) ? skip_sacked(socket, i)
                                                                     : i + 1;
    }
}

static void judge_resends(Socket *socket, TcpRack *rack, Judgement *judgement)
{
    for (uint32_t next = 0; next < rack->resends.count;) {
        const Resend *resend = RING_AT(&rack->resends, Resend, next);
        if (!sent_before_newest(rack, resend->sent, resend->range.end))
            return;
        for (uint32_t i = tcp_flight_find(socket, resend->range.start);
             i < tcp_of(socket)->send.flight.count &&
             tcp_segment(socket, i)->start < resend->range.end;
             i++) {
            if (tcp_segment(socket, i)->sent == resend->sent)
                judge(socket, tcp_segment(socket, i), judgement);
        }
        if (resend->sent <= judgement->overdue)
            ring_pop(&rack->resends);
        else
            next++;
    }
}

SimTime tcp_rack_mark_lost(Socket *socket)
{
    TcpRack *rack = &tcp_repair_of(socket)->rack;
    Judgement judgement = {socket_now(socket) - rack->rtt - reordering_window(socket, rack), 0};
    rack->has_news = false;
    judge_first_copies(socket, rack, &judgement);
    judge_resends(socket, rack, &judgement);
    return judgement.wait;
}
