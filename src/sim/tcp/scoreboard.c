/* The marks on the segments in flight: which have been SACKed (RFC 2018), and which are lost. */
#include "sim/tcp/pacing.h"

TcpRepair *tcp_repair_of(Socket *socket)
{
    TcpLoss *loss = &tcp_of(socket)->loss;
    if (!loss->repair)
        loss->repair = g_new0(TcpRepair, 1);
    return loss->repair;
}

void tcp_free_repair(Socket *socket)
{
    TcpRepair *repair = g_steal_pointer(&tcp_of(socket)->loss.repair);
    if (!repair)
        return;
    range_set_clear(&repair->scoreboard);
    range_set_clear(&repair->to_resend);
    ring_clear(&repair->rack.resends);
    ring_clear(&repair->rack.doubted_firsts);
    ring_clear(&repair->rack.doubted_resends);
    g_free(repair);
}

int64_t tcp_highest_sacked(const Socket *socket)
{
    const TcpRepair *repair = tcp_of(socket)->loss.repair;
    return repair && repair->scoreboard.last ? repair->scoreboard.last->end
                                             : tcp_of(socket)->send.una;
}

void tcp_forget_acknowledged_marks(Socket *socket)
{
    TcpRepair *repair = tcp_of(socket)->loss.repair;
    range_set_remove_below(&repair->scoreboard, tcp_of(socket)->send.una);
    range_set_remove_below(&repair->to_resend, tcp_of(socket)->send.una);
}

/* `highest_sacked` is as it stood before this ACK. */
static void note_delivered(Socket *socket, const Segment *segment, int64_t highest_sacked)
{
    TcpLoss *loss = &tcp_of(socket)->loss;
    if (tcp_of(socket)->paced)
        tcp_rate_note_delivered(socket, segment);
    if (!loss->repair || (segment->flags & SEGMENT_EVER_RESENT))
        return;
    loss->repair->first_copy_covered |= segment->start < loss->recover;
    if (segment->start < highest_sacked)
        tcp_rack_note_reordering(socket, segment->start);
}

static void take_acknowledged(Socket *socket, const Packet *packet, int64_t highest_sacked)
{
    const Tcp *tcp = tcp_of(socket);
    bool in_doubt = tcp->loss.phase != LOSS_NONE || tcp->loss.sacked > 0 ||
                    tcp->loss.probe_end > 0 || tcp->loss.in_disorder;
    bool for_rack = in_doubt && tcp_allows_for_reordering(socket);
    if (!in_doubt && !tcp->paced)
        return;
    for (uint32_t i = 0; i < tcp->send.flight.count; i++) {
        const Segment *segment = tcp_segment(socket, i);
        if (segment->start >= packet->ack)
            return;
        if (segment->flags & SEGMENT_SACKED)
            continue;
        note_delivered(socket, segment, highest_sacked);
        /* RFC 8985 6.2: the ACK of a first copy says nothing of the time at which it was resent. */
        if (for_rack && !((segment->flags & SEGMENT_EVER_RESENT) &&
                          tcp_echo_predates(socket, packet->echo, segment->sent)))
            tcp_rack_note_delivered(socket, segment);
    }
}

static int32_t mark_sacked(Socket *socket, SeqRange range, int64_t highest_sacked)
{
    TcpLoss *loss = &tcp_of(socket)->loss;
    TcpRepair *repair = loss->repair;
    int32_t marked = 0;
    for (uint32_t i = tcp_flight_find(socket, range.start); i < tcp_of(socket)->send.flight.count;
         i++) {
        Segment *segment = tcp_segment(socket, i);
        if (segment->start + segment->length > range.end)
            break;
        if (segment->start < range.start || (segment->flags & SEGMENT_SACKED))
            continue;
        note_delivered(socket, segment, highest_sacked);
        if (tcp_allows_for_reordering(socket))
            tcp_rack_note_delivered(socket, segment);
        if (!(segment->flags & SEGMENT_EVER_RESENT)) {
            repair->first_sacked_sent = least(repair->first_sacked_sent, segment->sent);
            repair->last_sacked_sent = greatest(repair->last_sacked_sent, segment->sent);
        }
        loss->lost -= segment->flags & SEGMENT_LOST ? 1 : 0;
        loss->resent -= segment->flags & SEGMENT_RESENT ? 1 : 0;
        repair->newest_sacked = greatest(repair->newest_sacked, segment->sent);
        segment->flags = (segment->flags | SEGMENT_SACKED) & ~(SEGMENT_LOST | SEGMENT_RESENT);
        marked++;
    }
    loss->sacked += marked;
    return marked;
}

static int32_t take_sacks(Socket *socket, const Packet *packet, int64_t highest_sacked)
{
    RangeSet *scoreboard = &tcp_of(socket)->loss.repair->scoreboard;
    int32_t marked = 0;
    for (int i = 0; i < packet->sack_count; i++) {
        SeqRange block = packet->sacks[i];
        if (block.start <= packet->ack)
            continue;
        for (SeqRange gap = range_set_first_gap(scoreboard, block); gap.start < gap.end;
             gap = range_set_first_gap(scoreboard, (SeqRange){gap.end, block.end}))
            marked += mark_sacked(socket, gap, highest_sacked);
        range_set_add(scoreboard, block, 0);
    }
    return marked;
}

/* RFC 2883 5: a first block that lies below the ACK, or within the second, is a duplicate. */
static void take_duplicate(Socket *socket, const Packet *packet, AckNews *news)
{
    SeqRange block = packet->sacks[0];
    news->reports_duplicate = block.start < packet->ack ||
                              (packet->sack_count > 1 && block.start >= packet->sacks[1].start &&
                               block.end <= packet->sacks[1].end);
    if (!news->reports_duplicate)
        return;
    news->reports_probe = block.end == tcp_of(socket)->loss.probe_end;
    if (!news->reports_probe)
        tcp_rack_note_duplicate(socket);
    int32_t segments = tcp_undo_note_duplicate(socket, block);
    if (socket->kernel->congestion.by_delivery)
        news->delivered += segments;
}

void tcp_take_deliveries(Socket *socket, const Packet *packet, AckNews *news)
{
    TcpRepair *repair =
        packet->sack_count > 0 ? tcp_repair_of(socket) : tcp_of(socket)->loss.repair;
    int64_t highest_sacked = tcp_highest_sacked(socket);
    if (tcp_of(socket)->paced)
        tcp_begin_rate_sample(socket);
    if (repair) {
        repair->first_copy_covered = false;
        repair->first_sacked_sent = TIME_NEVER;
        repair->last_sacked_sent = 0;
    }
    if (packet->sack_count > 0) {
        take_duplicate(socket, packet, news);
        news->newly_sacked = take_sacks(socket, packet, highest_sacked);
    }
    take_acknowledged(socket, packet, highest_sacked);
}

void tcp_mark_lost(Socket *socket, Segment *segment)
{
    Tcp *tcp = tcp_of(socket);
    TcpLoss *loss = &tcp->loss;
    if ((segment->flags & SEGMENT_SACKED) || segment_awaits_resend(segment))
        return;
    if (tcp->paced)
        tcp->congestion.window.pace->lost++;
    loss->lost += segment->flags & SEGMENT_LOST ? 0 : 1;
    loss->resent -= segment->flags & SEGMENT_RESENT ? 1 : 0;
    segment->flags = (segment->flags | SEGMENT_LOST) & ~SEGMENT_RESENT;
    range_set_add(&tcp_repair_of(socket)->to_resend, segment_range(segment), 0);
}

static bool resend_was_overtaken(const TcpRepair *repair, const Segment *segment)
{
    return (segment->flags & SEGMENT_RESENT) && segment->sent < repair->newest_sacked;
}

/* A resent copy is lost too once something sent after it has arrived. The oldest shows it first. */
static void mark_lost_resends(Socket *socket)
{
    const TcpRepair *repair = tcp_repair_of(socket);
    if (!resend_was_overtaken(repair, tcp_segment(socket, 0)))
        return;
    for (uint32_t i = 0; i < tcp_of(socket)->send.flight.count; i++) {
        if (resend_was_overtaken(repair, tcp_segment(socket, i)))
            tcp_mark_lost(socket, tcp_segment(socket, i));
    }
}

void tcp_mark_holes_lost(Socket *socket)
{
    TcpRepair *repair = tcp_repair_of(socket);
    int64_t highest = tcp_highest_sacked(socket);
    for (uint32_t i = tcp_flight_find(socket, repair->judged_to);
         i < tcp_of(socket)->send.flight.count && tcp_segment(socket, i)->start < highest; i++) {
        if (!(tcp_segment(socket, i)->flags & SEGMENT_RESENT))
            tcp_mark_lost(socket, tcp_segment(socket, i));
    }
    repair->judged_to = greatest(repair->judged_to, highest);
    mark_lost_resends(socket);
}

/* RFC 2018 8: the receiver may have thrown SACKed data away, so a timeout forgets the marks. Linux
 * (tcp_timeout_mark_lost) does so only if the oldest segment bears one, which proves it. With RACK
 * it also spares what was sent within the last round trip. */
void tcp_mark_lost_at_timeout(Socket *socket)
{
    Tcp *tcp = tcp_of(socket);
    TcpRepair *repair = tcp_repair_of(socket);
    bool forgets = !socket->kernel->retransmit.keep_sacks || !tcp->sack ||
                   (tcp_segment(socket, 0)->flags & SEGMENT_SACKED);
    SimTime spared_after = !forgets && tcp_allows_for_reordering(socket)
                               ? socket_now(socket) - tcp_srtt(socket)
                               : TIME_NEVER;
    if (forgets) {
        tcp->loss.sacked = 0;
        range_set_clear(&repair->scoreboard);
    }
    for (uint32_t i = 0; i < tcp->send.flight.count; i++) {
        Segment *segment = tcp_segment(socket, i);
        if (forgets)
            segment->flags &= ~SEGMENT_SACKED;
        if (i == 0 || segment->sent <= spared_after)
            tcp_mark_lost(socket, segment);
    }
    repair->judged_to = tcp->send.nxt;
}

void tcp_unmark_lost(Socket *socket)
{
    Tcp *tcp = tcp_of(socket);
    TcpRepair *repair = tcp_repair_of(socket);
    /* With no resend out, all that is marked lies in `to_resend`. */
    if (tcp->loss.resent > 0)
        range_set_add(&repair->to_resend, (SeqRange){tcp->send.una, tcp->send.nxt}, 0);
    for (const Range *range = repair->to_resend.first; range; range = range->next) {
        for (uint32_t i = tcp_flight_find(socket, range->start);
             i < tcp->send.flight.count && tcp_segment(socket, i)->start < range->end; i++)
            tcp_segment(socket, i)->flags &= ~SEGMENT_LOST;
    }
    range_set_clear(&repair->to_resend);
    tcp->loss.lost = 0;
    repair->judged_to = tcp->send.una;
}
