/* When a recovery begins and ends: fast retransmit (RFC 5681), NewReno (RFC 6582), SACK (RFC 6675),
 * RACK (RFC 8985) and timeouts. For Linux the order follows tcp_fastretrans_alert. */
#include "sim/tcp/recovery.h"
#include "sim/tcp/sender.h"
#include "sim/tcp/timers.h"

#define LEAST_WAIT_AFTER_RENEGING (10 * TIME_MS)

/* What an ACK lets the sender do about the segments that are marked lost. */
typedef enum {
    RESEND_AS_CWND_ALLOWS,
    RESEND_ONE_AT_LEAST,
    RESEND_NOTHING,
    RESEND_UNLESS_NEW_DATA_GOES,
} ResendOrder;

/* Without SACK each duplicate ACK stands for a segment that has left the network. */
static int32_t count_duplicates(Socket *socket, const AckNews *news)
{
    TcpLoss *loss = &tcp_of(socket)->loss;
    int64_t delivered = greatest(news->acknowledged.segments - loss->sacked, 1);
    if (news->advanced && loss->phase == LOSS_FAST_RECOVERY)
        loss->sacked = (int32_t)greatest(0, loss->sacked - (news->acknowledged.segments - 1));
    else if (news->advanced)
        loss->sacked = 0;
    else if (news->duplicate && loss->phase != LOSS_TIMEOUT)
        loss->sacked++;
    int64_t most = (int64_t)tcp_of(socket)->send.flight.count - greatest(loss->lost, 1);
    loss->sacked = (int32_t)within(loss->sacked, 0, greatest(most, 0));
    if (!news->advanced && !news->duplicate)
        return 0;
    return socket->kernel->congestion.by_delivery ? (int32_t)delivered : 1;
}

/* Linux 6.12 (tcp_process_tlp_ack). Data from the peer proves nothing, so in an exchange of
 * requests the probe stays out until the next one is acknowledged. */
static bool probe_was_needless(const Socket *socket, const AckNews *news)
{
    if (!tcp_of(socket)->loss.probe_was_resend)
        return true;
    if (socket->kernel->retransmit.probe_needs_proof)
        return news->reports_probe || (!news->advanced && news->is_bare && news->newly_sacked == 0);
    return news->reports_duplicate || !news->advanced;
}

/* RFC 8985 7.4: if a resent probe was not reported as a duplicate, it repaired a loss. */
static void judge_tail_probe(Socket *socket, const AckNews *news)
{
    TcpLoss *loss = &tcp_of(socket)->loss;
    int64_t una = tcp_of(socket)->send.una;
    if (loss->probe_end == 0 || una < loss->probe_end)
        return;
    bool needless = probe_was_needless(socket, news);
    if (!needless && una > loss->probe_end) {
        tcp_cwnd_on_loss(socket);
        tcp_cwnd_after_recovery(socket);
    }
    if (needless || una > loss->probe_end)
        loss->probe_end = 0;
}

/* Linux (tcp_check_sack_reneging): the ACK stops at data that was SACKed, so the peer has thrown
 * that away. Unless the next ACKs say otherwise, a timeout soon forgets the marks. */
static bool peer_has_reneged(Socket *socket, AckNews *news)
{
    if (!socket->kernel->retransmit.keep_sacks || !news->advanced ||
        tcp_of(socket)->send.flight.count == 0 || !(tcp_segment(socket, 0)->flags & SEGMENT_SACKED))
        return false;
    SimTime wait = greatest(tcp_srtt(socket) / 2, LEAST_WAIT_AFTER_RENEGING);
    tcp_start_timer(socket, TIMER_RETRANSMIT,
                    clock_ticks_covering(&socket->stack->host->clock, wait));
    news->keeps_timer = true;
    return true;
}

static void begin_recovery(Socket *socket)
{
    TcpLoss *loss = &tcp_of(socket)->loss;
    tcp_prepare_undo(socket);
    loss->phase = LOSS_FAST_RECOVERY;
    loss->recover = tcp_of(socket)->send.nxt;
    loss->probe_end = 0;
    tcp_cwnd_on_loss(socket);
}

static void leave_recovery(Socket *socket)
{
    tcp_of(socket)->loss.phase = LOSS_NONE;
    if (!tcp_of(socket)->sack)
        tcp_of(socket)->loss.sacked = 0;
}

static bool loss_was_mistaken(const Socket *socket, const AckNews *news)
{
    return tcp_all_resends_were_duplicates(socket) || tcp_first_copy_arrived(socket, news);
}

static void complete_recovery(Socket *socket, const AckNews *news)
{
    if (loss_was_mistaken(socket, news)) {
        tcp_undo(socket);
    } else {
        tcp_rack_note_real_recovery(socket);
        if (tcp_of(socket)->loss.phase == LOSS_FAST_RECOVERY)
            tcp_cwnd_after_recovery(socket);
    }
    leave_recovery(socket);
}

static void abandon_recovery(Socket *socket)
{
    tcp_unmark_lost(socket);
    tcp_undo(socket);
    leave_recovery(socket);
}

/* F-RTO (RFC 5682) answers the first ACK after a timeout with new data. If a segment that was not
 * resent is then acknowledged, nothing was lost; if a hole shows, something was. */
static ResendOrder follow_timeout(Socket *socket, const AckNews *news)
{
    Tcp *tcp = tcp_of(socket);
    TcpRepair *repair = tcp_repair_of(socket);
    /* Without SACK the resend may have filled the only hole below that segment. */
    bool first_copy_covered =
        repair->first_copy_covered && (tcp->sack || !news->acknowledged.any_resent);
    if ((news->advanced && loss_was_mistaken(socket, news)) ||
        (repair->tests_timeout && first_copy_covered)) {
        abandon_recovery(socket);
        tcp_rack_note_needless_timeout(socket);
    } else if (tcp->send.una >= tcp->loss.recover) {
        complete_recovery(socket, news);
    } else if (repair->tests_timeout && tcp->send.nxt > tcp->loss.recover) {
        repair->tests_timeout = news->newly_sacked == 0 && !news->duplicate;
    } else if (repair->tests_timeout && news->advanced) {
        return RESEND_UNLESS_NEW_DATA_GOES;
    }
    return RESEND_AS_CWND_ALLOWS;
}

static ResendOrder follow_fast_recovery(Socket *socket, const AckNews *news)
{
    Tcp *tcp = tcp_of(socket);
    bool partial = news->advanced && !tcp->sack;
    if (tcp->send.una >= tcp->loss.recover ||
        (partial && socket->kernel->retransmit.recovery == RECOVERY_RENO)) {
        complete_recovery(socket, news);
    } else if (news->advanced && tcp_first_copy_arrived(socket, news)) {
        /* Linux (tcp_try_undo_partial): the hole was reordering, and the others may be too. */
        tcp_rack_note_reordering(socket, news->una_before);
        if (tcp->loss.resent > 0)
            return RESEND_NOTHING;
        abandon_recovery(socket);
    } else if (tcp_all_resends_were_duplicates(socket)) {
        tcp_undo(socket);
        leave_recovery(socket);
    } else if (partial) {
        tcp_mark_lost(socket, tcp_segment(socket, 0));
        return RESEND_ONE_AT_LEAST;
    }
    return RESEND_AS_CWND_ALLOWS;
}

/* Returns whether a recovery has to begin. A lost resend turns a timeout's repair into one. */
static bool find_losses_by_time(Socket *socket, AckNews *news)
{
    TcpLoss *loss = &tcp_of(socket)->loss;
    int32_t resent = loss->resent;
    if (loss->repair && loss->repair->rack.has_news) {
        SimTime wait = tcp_rack_mark_lost(socket);
        if (wait > 0) {
            tcp_start_reordering_timer(socket, wait);
            news->keeps_timer = true;
        }
    }
    return loss->phase == LOSS_NONE ? loss->lost > 0
                                    : loss->phase == LOSS_TIMEOUT && loss->resent < resent;
}

/* The same, on a path that is taken to keep its order. Under RACK one SACK is then enough, where
 * RFC 5681 waits for three duplicates. */
static bool find_losses_by_count(Socket *socket)
{
    const Tcp *tcp = tcp_of(socket);
    int enough = tcp->sack && socket->kernel->retransmit.rack ? 1 : DUPLICATE_THRESHOLD;
    bool begins = tcp->loss.phase == LOSS_NONE && tcp->loss.sacked >= enough;
    if (tcp->sack && (begins || tcp->loss.phase != LOSS_NONE))
        tcp_mark_holes_lost(socket);
    else if (begins)
        tcp_mark_lost(socket, tcp_segment(socket, 0));
    return begins;
}

static ResendOrder judge_ack(Socket *socket, AckNews *news)
{
    TcpLoss *loss = &tcp_of(socket)->loss;
    if (peer_has_reneged(socket, news))
        return RESEND_NOTHING;
    ResendOrder order = RESEND_AS_CWND_ALLOWS;
    if (loss->phase == LOSS_TIMEOUT)
        order = follow_timeout(socket, news);
    else if (loss->phase == LOSS_FAST_RECOVERY)
        order = follow_fast_recovery(socket, news);
    else if (tcp_all_resends_were_duplicates(socket))
        tcp_undo(socket);
    if (order == RESEND_NOTHING)
        return order;
    int64_t flight = tcp_in_flight(socket);
    bool begins = tcp_allows_for_reordering(socket) ? find_losses_by_time(socket, news)
                                                    : find_losses_by_count(socket);
    news->found_loss = tcp_in_flight(socket) < flight;
    if (!begins)
        return order;
    begin_recovery(socket);
    return RESEND_ONE_AT_LEAST;
}

static void resend(Socket *socket, ResendOrder order)
{
    Tcp *tcp = tcp_of(socket);
    if (order == RESEND_NOTHING || tcp->loss.phase == LOSS_NONE)
        return;
    if (order == RESEND_UNLESS_NEW_DATA_GOES) {
        if (tcp_unsent(socket) > 0 && tcp_push(socket, PUSH_SKIP_NAGLE))
            return;
        tcp->loss.repair->tests_timeout = false;
    }
    tcp_resend_lost(socket, order == RESEND_ONE_AT_LEAST);
}

void tcp_recover(Socket *socket, AckNews *news)
{
    Tcp *tcp = tcp_of(socket);
    TcpLoss *loss = &tcp->loss;
    judge_tail_probe(socket, news);
    if (!tcp->sack)
        news->delivered = count_duplicates(socket, news);
    bool is_unusual = loss->in_disorder || news->reports_duplicate || news->newly_sacked > 0 ||
                      news->duplicate || loss->phase != LOSS_NONE;
    ResendOrder order = judge_ack(socket, news);
    loss->in_disorder = is_unusual && (loss->sacked > 0 || tcp_resend_is_out(socket));
    if (loss->repair && loss->phase == LOSS_NONE && !tcp_resend_is_out(socket))
        loss->repair->undo.first_resent = 0;
    tcp_cwnd_after_judging(socket, news);
    resend(socket, order);
}

/* Linux (tcp_rack_reo_timeout). */
void tcp_reordering_time_is_up(Socket *socket)
{
    int64_t flight = tcp_in_flight(socket);
    tcp_rack_mark_lost(socket);
    if (tcp_in_flight(socket) == flight)
        return;
    bool begins = tcp_of(socket)->loss.phase != LOSS_FAST_RECOVERY;
    if (begins) {
        begin_recovery(socket);
        if (!tcp_of(socket)->paced)
            tcp_cwnd_after_judging(socket, &(AckNews){.delivered = 1, .found_loss = true});
    }
    tcp_resend_lost(socket, begins);
}

void tcp_enter_timeout(Socket *socket)
{
    Tcp *tcp = tcp_of(socket);
    TcpLoss *loss = &tcp->loss;
    bool repeats = tcp->send.backoff > 0;
    bool first = loss->phase == LOSS_NONE || (loss->phase == LOSS_TIMEOUT && !repeats);
    /* RFC 5682 3.1: in a recovery under way, ACKs for its resends would mislead the test. */
    tcp_repair_of(socket)->tests_timeout =
        socket->kernel->retransmit.frto && (loss->phase == LOSS_NONE || repeats);
    tcp_mark_lost_at_timeout(socket);
    if (first)
        tcp_prepare_undo(socket);
    loss->phase = LOSS_TIMEOUT;
    loss->recover = tcp->send.nxt;
    loss->probe_end = 0;
    tcp_cwnd_on_timeout(socket, first);
    tcp_resend(socket, 0, REASON_SEND_TIMEOUT);
}
