/* The one TCP that serves every kernel model, and what can be read of a socket's state.
 *
 * The other headers here are private to this folder. Each of their functions works on a socket that
 * a CPU has entered, unless it takes a const one. */
#pragma once

#include "sim/tcp/state.h"

extern const TransportCalls tcp_calls;

enum {
    TCP_HEADER = 20,
    TIMESTAMP_OPTION = 12,
    DEFAULT_MSS = 536,
    MIN_MSS = 88,
    MAX_UNSCALED_WINDOW = 65535,
    DUPLICATE_THRESHOLD = 3,
};

static inline int64_t tcp_unsent(const Socket *socket)
{
    const TcpSender *send = &tcp_of(socket)->send;
    return send->fin_sent ? 0 : send->written - send->nxt;
}

/* Why unsent data waits. */
static inline Reason tcp_hold(const Socket *socket)
{
    return tcp_unsent(socket) > 0 ? tcp_of(socket)->send.hold : REASON_NONE;
}

/* How much more the peer's window takes. It is negative after the peer has withdrawn it. */
static inline int64_t tcp_window_room(const Socket *socket)
{
    const TcpSender *send = &tcp_of(socket)->send;
    return send->una + send->window - send->nxt;
}

/* Segments believed to be in the network (RFC 6675 calls it the pipe). */
static inline int64_t tcp_in_flight(const Socket *socket)
{
    const TcpLoss *loss = &tcp_of(socket)->loss;
    return (int64_t)tcp_of(socket)->send.flight.count - loss->sacked - loss->lost + loss->resent;
}

/* What is left of the last window offered. */
static inline int64_t tcp_offered(const Socket *socket)
{
    const TcpReceiver *receive = &tcp_of(socket)->receive;
    return greatest(0, receive->offer_seq + receive->window - receive->nxt);
}

/* Bytes received since the last recorded offer. */
static inline int64_t tcp_unacknowledged(const Socket *socket)
{
    return tcp_of(socket)->receive.nxt - tcp_of(socket)->receive.offer_seq;
}

static inline bool tcp_counts_bytes(const Socket *socket)
{
    return socket->kernel->memory.accounting == ACCOUNTING_BYTES;
}

static inline Segment *tcp_segment(const Socket *socket, uint32_t index)
{
    return RING_AT(&tcp_of(socket)->send.flight, Segment, index);
}

/* The value of a timestamp option made at `time`, less its offset. */
static inline int64_t tcp_timestamp(const Socket *socket, SimTime time)
{
    return socket->kernel->options.millisecond_timestamps
               ? time / TIME_MS
               : clock_ticks_at(&socket->stack->host->clock, time);
}

/* Whether the pacing timer is about to send data. */
bool tcp_awaits_pacing(const Socket *socket);
bool tcp_cwnd_holds_resends(const Socket *socket);
int64_t tcp_send_buffer_use(const Socket *socket);
/* How much held data would go with an ACK that was sent now. */
int64_t tcp_data_for_ack(const Socket *socket);
/* Whether a segment that came now would be kept. */
bool tcp_would_take_data(const Socket *socket);
/* Whether an ACK for data out of order waits for its own short timer. */
bool tcp_holds_compressed_ack(const Socket *socket);

/* Its state as records show it. */
void tcp_describe_buffers(const Socket *socket, BuffersRecord *buffers);
void tcp_describe_hold(const Socket *socket, HeldRecord *held);
/* Adds what waits to be resent to a description of the hold. */
void tcp_describe_held_resends(const Socket *socket, HeldRecord *held);
void tcp_describe_ack(const Socket *socket, AckRecord *ack);
