/* Whether an ACK goes now: when data arrives, and when the program reads it. */
#include "sim/tcp/ack.h"
#include "sim/tcp/receiver.h"
#include "sim/tcp/sender.h"

/* FreeBSD 4 (DELAY_ACK): every second segment, of any size. */
static Reason second_segment(const Socket *socket)
{
    return tcp_of(socket)->ack.segments >= 2 ? REASON_ACK_SECOND_SEGMENT
                                             : REASON_DELAY_FIRST_SEGMENT;
}

/* RFC 9293 3.8.6.3: every second full-sized segment. */
static Reason second_full_segment(const Socket *socket)
{
    const Tcp *tcp = tcp_of(socket);
    return tcp->receive.nxt - tcp->receive.acked >= 2 * tcp->ack.peer_mss
               ? REASON_ACK_SECOND_SEGMENT
               : REASON_DELAY_UNDER_TWO_MSS;
}

/* Linux 2.1 and 2.2 (__tcp_ack_snd_check): two segments' worth of bytes, a window that would more
 * than double, or quick mode. */
static Reason two_mss_or_window(Socket *socket)
{
    if (tcp_unacknowledged(socket) >= 2 * tcp_of(socket)->ack.peer_mss)
        return REASON_ACK_ENOUGH_DATA;
    if (tcp_choose_window(socket) > 2 * tcp_offered(socket))
        return REASON_ACK_WINDOW_UPDATE;
    return tcp_of(socket)->ack.quick ? REASON_ACK_QUICK : REASON_DELAY_UNDER_TWO_MSS;
}

static bool reader_is_held_asleep(const Socket *socket)
{
    return socket->kernel->read.wake_at_low_water && socket_unread(socket) < socket->rcvlowat;
}

static Reason why_interactive(const Socket *socket)
{
    return tcp_of(socket)->ack.by_option ? REASON_DELAY_QUICKACK_OFF : REASON_DELAY_PINGPONG;
}

/* Linux 2.4 and later (__tcp_ack_snd_check): strictly more than one full segment, if the window
 * has not shrunk; or quick-ACK credit, unless the connection is interactive. */
static Reason over_one_mss(Socket *socket, bool copied_directly)
{
    const TcpAckState *ack = &tcp_of(socket)->ack;
    Reason delay = tcp_is_interactive(socket) ? why_interactive(socket) : REASON_DELAY_NO_CREDIT;
    if (tcp_unacknowledged(socket) > ack->peer_mss) {
        if (copied_directly && socket->kernel->ack.direct_copy_waits)
            delay = REASON_DELAY_LEFT_TO_READ;
        else if (reader_is_held_asleep(socket) ||
                 tcp_choose_window(socket) >= tcp_of(socket)->receive.window)
            return REASON_ACK_ENOUGH_DATA;
        else
            delay = REASON_DELAY_WINDOW_SHRUNK;
    }
    return ack->credit > 0 && !tcp_is_interactive(socket) ? REASON_ACK_QUICK : delay;
}

static Reason judge_arrival(Socket *socket, bool copied_directly)
{
    if (tcp_of(socket)->receive.zero_window_sent && socket->kernel->ack.after_zero_window)
        return REASON_ACK_AFTER_ZERO_WINDOW;
    switch (socket->kernel->ack.on_arrival) {
    case ARRIVAL_ALWAYS:
        return REASON_ACK_ALWAYS;
    case ARRIVAL_TIMER_ONLY:
        return REASON_DELAY_TIMER_ONLY;
    case ARRIVAL_SECOND_SEGMENT:
        return second_segment(socket);
    case ARRIVAL_SECOND_FULL_SEGMENT:
        return second_full_segment(socket);
    case ARRIVAL_TWO_MSS_OR_WINDOW:
        return two_mss_or_window(socket);
    case ARRIVAL_OVER_ONE_MSS:
        return over_one_mss(socket, copied_directly);
    }
    g_assert_not_reached();
}

/* Only an ACK that the usual rule would have delayed is compressed, and only while a gap is open.
 */
static void send_due_ack(Socket *socket)
{
    Tcp *tcp = tcp_of(socket);
    if (tcp->ack.due == REASON_ACK_OUT_OF_ORDER && socket->kernel->ack.compress_max > 0 &&
        tcp->sack && !range_set_is_empty(&tcp->receive.out_of_order) &&
        reason_delays_ack(judge_arrival(socket, false)) && tcp_compress_ack(socket))
        tcp->ack.due = REASON_NONE;
    else
        tcp_send_ack(socket, tcp->ack.due);
}

void tcp_acknowledge_arrival(Socket *socket, bool copied_directly)
{
    TcpAckState *ack = &tcp_of(socket)->ack;
    if (G_UNLIKELY(ack->due != REASON_NONE)) {
        send_due_ack(socket);
        return;
    }
    Reason reason = judge_arrival(socket, copied_directly);
    if (reason_delays_ack(reason))
        tcp_delay_ack(socket, reason);
    else if (ack->deferring)
        ack->deferred = reason;
    else
        tcp_send_ack(socket, reason);
}

bool tcp_window_gain_is_worth_sending(const Socket *socket)
{
    const KernelModel *kernel = socket->kernel;
    if (kernel->read.ack_rule != READ_ACK_WINDOW_GAIN || socket->at_end)
        return false;
    int64_t gain = tcp_candidate_window(socket) - tcp_offered(socket);
    return gain > 0 && (gain >= kernel->read.gain_segments * tcp_of(socket)->send.mss ||
                        gain * 100 >= kernel->read.gain_percent * socket->rcvbuf);
}

static bool a_segment_fits_under_clamp(const Socket *socket)
{
    return tcp_offered(socket) + tcp_of(socket)->send.mss <= tcp_of(socket)->receive.clamp;
}

/* Linux 2.1.117 (cleanup_rbuf): a read of at least what is left of the window. */
static bool read_exceeds_window(const Socket *socket, int64_t copied)
{
    return copied > 0 && copied >= tcp_offered(socket) && a_segment_fits_under_clamp(socket);
}

/* Linux 2.2 and later (cleanup_rbuf): the window would at least double. */
static bool window_doubles(Socket *socket, int64_t copied)
{
    int64_t twice = 2 * tcp_offered(socket);
    if (copied == 0 || socket->at_end || twice > tcp_of(socket)->receive.clamp)
        return false;
    int64_t window = tcp_choose_window(socket);
    return window > 0 && window >= twice;
}

/* Linux 2.4 and later (tcp_cleanup_rbuf): an ACK that is owed goes if more than a segment waits
 * for it, or if the read has emptied the queue of what looked like a whole message. */
static Reason drained(const Socket *socket, int64_t copied)
{
    const TcpAckState *ack = &tcp_of(socket)->ack;
    if (!ack->owed)
        return REASON_DELAY_SMALL_GAIN;
    if (ack->blocked)
        return REASON_ACK_TIMER_NEAR;
    if (tcp_unacknowledged(socket) > ack->peer_mss)
        return REASON_ACK_ENOUGH_DATA;
    if (copied == 0)
        return REASON_NONE;
    if (tcp_is_interactive(socket) &&
        !(ack->pushed_twice && socket->kernel->ack.second_push_counts))
        return why_interactive(socket);
    if (!ack->pushed)
        return REASON_DELAY_NOT_PUSHED;
    return socket->receive_charge > 0 ? REASON_DELAY_UNREAD_DATA : REASON_ACK_DRAINED;
}

static Reason judge_read(Socket *socket, int64_t copied)
{
    Reason reason = REASON_DELAY_SMALL_GAIN;
    bool update = false;
    switch (socket->kernel->read.ack_rule) {
    case READ_ACK_WINDOW_GAIN:
        update = tcp_window_gain_is_worth_sending(socket);
        break;
    case READ_ACK_READ_EXCEEDS_WINDOW:
        update = read_exceeds_window(socket, copied);
        break;
    case READ_ACK_DRAINED:
        reason = drained(socket, copied);
        if (reason != REASON_NONE && !reason_delays_ack(reason))
            return reason;
        G_GNUC_FALLTHROUGH;
    case READ_ACK_WINDOW_DOUBLES:
        update = window_doubles(socket, copied);
        break;
    }
    return update ? REASON_ACK_WINDOW_UPDATE : reason;
}

void tcp_note_silent_read(Socket *socket, Reason reason)
{
    if (!tcp_of(socket)->ack.owed && tcp_offered(socket) >= tcp_of(socket)->ack.peer_mss)
        return;
    tcp_of(socket)->ack.not_on_read = reason;
    if (socket_records(socket, RECORD_READ_NO_ACK))
        tcp_describe_ack(socket, &socket_record(socket, RECORD_READ_NO_ACK, reason)->ack);
}

void tcp_acknowledge_read(Socket *socket, int64_t copied)
{
    if (tcp_of(socket)->phase != TCP_ESTABLISHED)
        return;
    Reason reason = judge_read(socket, copied);
    if (reason != REASON_NONE && !reason_delays_ack(reason))
        tcp_send_ack(socket, reason);
    else if (copied > 0)
        tcp_note_silent_read(socket, reason);
}
