/* The evidence that a recovery or a timeout was needless, as Linux 6.12 weighs it (tcp_may_undo):
 * timestamps (RFC 3522) and D-SACKs (RFC 3708). */
#include "sim/tcp/recovery.h"

bool tcp_resend_is_out(const Socket *socket)
{
    const Tcp *tcp = tcp_of(socket);
    return tcp->loss.resent > 0 ||
           (tcp->send.flight.count > 0 && (tcp_segment(socket, 0)->flags & SEGMENT_EVER_RESENT));
}

/* Resends that are still out, a probe's too, will draw D-SACKs like those to come. */
void tcp_prepare_undo(Socket *socket)
{
    const Tcp *tcp = tcp_of(socket);
    const CongestionWindow *window = &tcp->congestion.window;
    TcpUndo *undo = &tcp_repair_of(socket)->undo;
    bool probe_is_uncounted = tcp->loss.probe_end > 0 && tcp->loss.probe_was_resend &&
                              socket->kernel->retransmit.probe_uncounted;
    undo->possible = true;
    undo->from = tcp->send.una;
    undo->ssthresh = greatest(window->ssthresh, window->cwnd / 2 + window->cwnd / 4);
    undo->unexplained = tcp->loss.resent + probe_is_uncounted;
    undo->any_resent = undo->unexplained > 0;
}

void tcp_undo_note_resent(Socket *socket)
{
    TcpUndo *undo = &tcp_repair_of(socket)->undo;
    undo->any_resent = true;
    undo->unexplained++;
    if (undo->first_resent == 0)
        undo->first_resent = socket_now(socket);
}

int32_t tcp_undo_note_duplicate(Socket *socket, SeqRange block)
{
    TcpUndo *undo = &tcp_repair_of(socket)->undo;
    int64_t segments = divide_up(block.end - block.start, tcp_of(socket)->send.mss);
    if (block.end > undo->from)
        undo->unexplained = greatest(undo->unexplained - segments, 0);
    return (int32_t)segments;
}

bool tcp_echo_predates(const Socket *socket, SimTime echo, SimTime sent)
{
    return tcp_of(socket)->timestamps && tcp_timestamp(socket, echo) < tcp_timestamp(socket, sent);
}

static const TcpUndo *open_undo(const Socket *socket)
{
    const TcpRepair *repair = tcp_of(socket)->loss.repair;
    return socket->kernel->retransmit.undo && repair && repair->undo.possible ? &repair->undo
                                                                              : NULL;
}

/* The ACK echoes a time before the first resend, or there has been none. */
bool tcp_first_copy_arrived(const Socket *socket, const AckNews *news)
{
    const TcpUndo *undo = open_undo(socket);
    return undo &&
           (undo->first_resent == 0 || tcp_echo_predates(socket, news->echo, undo->first_resent));
}

bool tcp_all_resends_were_duplicates(const Socket *socket)
{
    const TcpUndo *undo = open_undo(socket);
    return undo && undo->any_resent && undo->unexplained == 0;
}

void tcp_undo(Socket *socket)
{
    TcpRepair *repair = tcp_repair_of(socket);
    tcp_cwnd_on_undo(socket);
    repair->undo.possible = false;
    repair->rack.has_news = true;
}
