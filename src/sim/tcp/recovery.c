/* Finding lost segments and resending them: fast retransmit (RFC 5681), NewReno (RFC 6582) and
 * SACK (RFC 6675). Links keep packets in order, so a hole below SACKed data is a loss. */
#include "sim/tcp/recovery.h"
#include "sim/tcp/sender.h"
#include "sim/tcp/timers.h"

static void mark_lost(TcpLoss *loss, Segment *segment)
{
    if (segment->flags & SEGMENT_SACKED)
        return;
    loss->lost += segment->flags & SEGMENT_LOST ? 0 : 1;
    loss->resent -= segment->flags & SEGMENT_RESENT ? 1 : 0;
    segment->flags = (segment->flags | SEGMENT_LOST) & ~SEGMENT_RESENT;
    loss->resend_from = least(loss->resend_from, segment->start);
}

static int32_t mark_sacked(Socket *socket, SeqRange range)
{
    TcpLoss *loss = &tcp_of(socket)->loss;
    int32_t marked = 0;
    for (uint32_t i = tcp_flight_find(socket, range.start); i < tcp_of(socket)->send.flight.count;
         i++) {
        Segment *segment = tcp_segment(socket, i);
        if (segment->start + segment->length > range.end)
            break;
        if (segment->start < range.start || (segment->flags & SEGMENT_SACKED))
            continue;
        loss->lost -= segment->flags & SEGMENT_LOST ? 1 : 0;
        loss->resent -= segment->flags & SEGMENT_RESENT ? 1 : 0;
        loss->newest_delivered = greatest(loss->newest_delivered, segment->sent);
        segment->flags = (segment->flags | SEGMENT_SACKED) & ~(SEGMENT_LOST | SEGMENT_RESENT);
        marked++;
    }
    loss->sacked += marked;
    return marked;
}

int32_t tcp_take_sacks(Socket *socket, const Packet *packet)
{
    RangeSet *scoreboard = &tcp_of(socket)->loss.scoreboard;
    int32_t marked = 0;
    for (int i = 0; i < packet->sack_count; i++) {
        SeqRange block = packet->sacks[i];
        if (block.start <= tcp_of(socket)->send.una)
            continue;
        for (SeqRange gap = range_set_first_gap(scoreboard, block); gap.start < gap.end;
             gap = range_set_first_gap(scoreboard, (SeqRange){gap.end, block.end}))
            marked += mark_sacked(socket, gap);
        range_set_add(scoreboard, (Range){block.start, block.end, 0});
    }
    return marked;
}

static void mark_holes_lost(Socket *socket)
{
    TcpLoss *loss = &tcp_of(socket)->loss;
    if (loss->scoreboard.count == 0)
        return;
    int64_t highest = loss->scoreboard.ranges[loss->scoreboard.count - 1].end;
    for (uint32_t i = tcp_flight_find(socket, loss->judged_to);
         i < tcp_of(socket)->send.flight.count && tcp_segment(socket, i)->start < highest; i++) {
        if (!(tcp_segment(socket, i)->flags & SEGMENT_RESENT))
            mark_lost(loss, tcp_segment(socket, i));
    }
    loss->judged_to = greatest(loss->judged_to, highest);
}

static bool resend_was_overtaken(const TcpLoss *loss, const Segment *segment)
{
    return (segment->flags & SEGMENT_RESENT) && segment->sent < loss->newest_delivered;
}

/* A resent copy is lost too once something sent after it has arrived. The oldest shows it first. */
static void mark_lost_resends(Socket *socket)
{
    TcpLoss *loss = &tcp_of(socket)->loss;
    if (!resend_was_overtaken(loss, tcp_segment(socket, 0)))
        return;
    for (uint32_t i = 0; i < tcp_of(socket)->send.flight.count; i++) {
        if (resend_was_overtaken(loss, tcp_segment(socket, i)))
            mark_lost(loss, tcp_segment(socket, i));
    }
}

static bool absorbs(const Socket *socket, int64_t length, const Segment *next)
{
    const TcpSender *send = &tcp_of(socket)->send;
    CollapseRule rule = socket->kernel->retransmit.collapse;
    if (rule == COLLAPSE_NEVER || (rule == COLLAPSE_SHORT_PAIR && length >= send->mss / 2))
        return false;
    return !(next->flags & (SEGMENT_SACKED | SEGMENT_RESENT | SEGMENT_FIN)) &&
           length + next->length <= send->mss &&
           next->start + next->length <= send->una + send->window;
}

static void mark_resent(Socket *socket, Segment *segment)
{
    tcp_of(socket)->loss.resent += segment->flags & SEGMENT_RESENT ? 0 : 1;
    segment->flags |= SEGMENT_RESENT | SEGMENT_EVER_RESENT;
    segment->sent = socket_now(socket);
    tcp_of(socket)->congestion.sent++;
}

/* Linux (tcp_retransmit_skb): unlike new data, it is cut to fit the window. Past the window's
 * edge nothing is resent but the oldest segment, which serves as a probe. */
bool tcp_resend(Socket *socket, uint32_t index, Reason reason)
{
    const TcpSender *send = &tcp_of(socket)->send;
    Segment *segment = tcp_segment(socket, index);
    int64_t room = send->una + send->window - segment->start;
    if (room <= 0 && index > 0)
        return false;
    if (room > 0 && room < segment->length) {
        tcp_flight_split(socket, index, (int32_t)room);
        segment = tcp_segment(socket, index);
    }
    int64_t seq = segment->start;
    bool fin = segment->flags & SEGMENT_FIN;
    int64_t length = fin ? 0 : segment->length;
    int64_t charge = segment->charge;
    mark_resent(socket, segment);
    while (!fin && ++index < send->flight.count &&
           absorbs(socket, length, tcp_segment(socket, index))) {
        segment = tcp_segment(socket, index);
        length += segment->length;
        mark_resent(socket, segment);
    }
    unsigned push = segment->flags & SEGMENT_PUSH ? TCP_PSH : 0;
    Packet *packet = tcp_new_packet(socket, seq, length, fin ? TCP_FIN : push);
    packet->retransmission = true;
    packet->charge = (int32_t)greatest(charge, socket->stack->empty_charge + length);
    tcp_transmit(socket, packet, reason);
    return true;
}

static void resend_lost(Socket *socket, bool one_whatever_cwnd)
{
    TcpLoss *loss = &tcp_of(socket)->loss;
    Reason reason = loss->phase == LOSS_TIMEOUT ? REASON_SEND_TIMEOUT : REASON_SEND_FAST_RETRANSMIT;
    for (uint32_t i = tcp_flight_find(socket, loss->resend_from);
         i < tcp_of(socket)->send.flight.count; i++) {
        const Segment *segment = tcp_segment(socket, i);
        loss->resend_from = segment->start;
        if (segment->start >= loss->judged_to)
            return;
        if (!segment_awaits_resend(segment))
            continue;
        if ((tcp_cwnd_room(socket) <= 0 && !one_whatever_cwnd) || !tcp_resend(socket, i, reason))
            return;
        one_whatever_cwnd = false;
        if (i == 0)
            tcp_restart_rto(socket);
    }
}

bool tcp_cwnd_holds_resends(const Socket *socket)
{
    return tcp_of(socket)->loss.lost > tcp_of(socket)->loss.resent && tcp_cwnd_room(socket) <= 0;
}

static void mark_oldest_lost(Socket *socket)
{
    TcpLoss *loss = &tcp_of(socket)->loss;
    Segment *oldest = tcp_segment(socket, 0);
    mark_lost(loss, oldest);
    loss->judged_to = greatest(loss->judged_to, oldest->start + oldest->length);
}

/* Without SACK each duplicate ACK stands for a segment that has left the network. */
static int32_t count_duplicates(Socket *socket, const AckNews *news)
{
    TcpLoss *loss = &tcp_of(socket)->loss;
    if (news->advanced && loss->phase == LOSS_FAST_RECOVERY)
        loss->sacked = (int32_t)greatest(0, loss->sacked - (news->acknowledged.segments - 1));
    else if (news->advanced)
        loss->sacked = 0;
    else if (news->duplicate && loss->phase != LOSS_TIMEOUT)
        loss->sacked++;
    int64_t most = (int64_t)tcp_of(socket)->send.flight.count - greatest(loss->lost, 1);
    loss->sacked = (int32_t)within(loss->sacked, 0, greatest(most, 0));
    return news->advanced || news->duplicate ? 1 : 0;
}

static void end_recovery(Socket *socket)
{
    TcpLoss *loss = &tcp_of(socket)->loss;
    if (loss->phase == LOSS_FAST_RECOVERY)
        tcp_cwnd_after_recovery(socket);
    loss->phase = LOSS_NONE;
    if (!tcp_of(socket)->sack)
        loss->sacked = 0;
}

/* RFC 8985 judges by time, so one SACK is enough. RFC 5681 waits for three duplicates. */
static bool loss_is_evident(const Socket *socket)
{
    bool by_time = tcp_of(socket)->sack && socket->kernel->retransmit.rack;
    return tcp_of(socket)->loss.sacked >= (by_time ? 1 : DUPLICATE_THRESHOLD);
}

/* RFC 8985 7.4: if a resent probe was not reported as a duplicate, it repaired a loss. */
static void judge_tail_probe(Socket *socket, const AckNews *news)
{
    TcpLoss *loss = &tcp_of(socket)->loss;
    int64_t una = tcp_of(socket)->send.una;
    if (loss->probe_end == 0 || una < loss->probe_end)
        return;
    bool needless = !loss->probe_was_resend || news->reports_duplicate || !news->advanced;
    if (!needless && una > loss->probe_end) {
        tcp_cwnd_on_loss(socket);
        tcp_cwnd_after_recovery(socket);
    }
    if (needless || una > loss->probe_end)
        loss->probe_end = 0;
}

void tcp_recover(Socket *socket, const AckNews *news)
{
    Tcp *tcp = tcp_of(socket);
    TcpLoss *loss = &tcp->loss;
    judge_tail_probe(socket, news);
    int32_t delivered = tcp->sack ? news->acknowledged.segments -
                                        news->acknowledged.already_sacked + news->newly_sacked
                                  : count_duplicates(socket, news);
    bool partial = news->advanced && loss->phase == LOSS_FAST_RECOVERY && !tcp->sack;
    if (loss->phase != LOSS_NONE &&
        (tcp->send.una >= loss->recover ||
         (partial && socket->kernel->retransmit.recovery == RECOVERY_RENO)))
        end_recovery(socket);
    bool begins = loss->phase == LOSS_NONE && loss_is_evident(socket);
    if (begins) {
        loss->phase = LOSS_FAST_RECOVERY;
        loss->recover = tcp->send.nxt;
        loss->probe_end = 0;
        tcp_cwnd_on_loss(socket);
    }
    if (loss->phase == LOSS_NONE)
        return;
    if (tcp->sack) {
        mark_holes_lost(socket);
        mark_lost_resends(socket);
    } else if (begins || partial) {
        mark_oldest_lost(socket);
    }
    if (loss->phase == LOSS_FAST_RECOVERY)
        tcp_cwnd_in_recovery(socket, delivered);
    resend_lost(socket, begins || partial);
}

/* RFC 2018 8: the receiver may have thrown SACKed data away, so a timeout forgets it all. */
void tcp_enter_timeout(Socket *socket)
{
    Tcp *tcp = tcp_of(socket);
    TcpLoss *loss = &tcp->loss;
    tcp_cwnd_on_timeout(socket, loss->phase == LOSS_NONE ||
                                    (loss->phase == LOSS_TIMEOUT && tcp->send.backoff == 0));
    for (uint32_t i = 0; i < tcp->send.flight.count; i++) {
        Segment *segment = tcp_segment(socket, i);
        segment->flags = (segment->flags | SEGMENT_LOST) & ~(SEGMENT_SACKED | SEGMENT_RESENT);
    }
    loss->phase = LOSS_TIMEOUT;
    loss->sacked = loss->resent = loss->scoreboard.count = 0;
    loss->lost = (int32_t)tcp->send.flight.count;
    loss->recover = loss->judged_to = tcp->send.nxt;
    loss->resend_from = tcp->send.una;
    loss->probe_end = 0;
    tcp_resend(socket, 0, REASON_SEND_TIMEOUT);
}
