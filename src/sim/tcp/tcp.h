/* The parts of the one TCP that serves every kernel model. Each function works on a socket that
 * a CPU has entered, unless it takes a const one. */
#pragma once

#include "sim/socket/socket.h"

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
    const TcpSender *send = &socket->tcp.send;
    return send->fin_sent ? 0 : send->written - send->nxt;
}

/* Why unsent data waits. */
static inline Reason tcp_hold(const Socket *socket)
{
    return tcp_unsent(socket) > 0 ? socket->tcp.send.hold : REASON_NONE;
}

/* How much more the peer's window takes. It is negative after the peer has withdrawn it. */
static inline int64_t tcp_window_room(const Socket *socket)
{
    const TcpSender *send = &socket->tcp.send;
    return send->una + send->window - send->nxt;
}

/* Segments believed to be in the network (RFC 6675 calls it the pipe). */
static inline int64_t tcp_in_flight(const Socket *socket)
{
    const TcpLoss *loss = &socket->tcp.loss;
    return (int64_t)socket->tcp.send.flight.count - loss->sacked - loss->lost + loss->resent;
}

/* What is left of the last window offered. */
static inline int64_t tcp_offered(const Socket *socket)
{
    const TcpReceiver *receive = &socket->tcp.receive;
    return greatest(0, receive->offer_seq + receive->window - receive->nxt);
}

/* Bytes received since the last recorded offer. */
static inline int64_t tcp_unacknowledged(const Socket *socket)
{
    return socket->tcp.receive.nxt - socket->tcp.receive.offer_seq;
}

static inline bool tcp_counts_bytes(const Socket *socket)
{
    return socket->kernel->memory.accounting == ACCOUNTING_BYTES;
}

/* handshake.c */
void tcp_connect(Socket *client);
/* Returns whether the connection is now up and the packet may carry more. */
bool tcp_handshake_input(Socket *socket, const Packet *packet);
void tcp_resend_syn(Socket *socket);

/* close.c */
void tcp_shutdown(Socket *socket);
void tcp_receive_fin(Socket *socket);
/* Ends the connection at once. */
void tcp_abort(Socket *socket);
void tcp_send_reset(Socket *socket);
bool tcp_is_finished(const Socket *socket);

/* mss.c */
void tcp_settle_mss(Socket *socket, int32_t peer_option);
int32_t tcp_own_mss_option(const Socket *socket);
/* After the peer's largest window has grown. */
void tcp_update_mss(Socket *socket);

/* write.c */
Progress tcp_write(Socket *socket, Transfer *write);
Progress tcp_drain(Socket *socket);

/* send_buffer.c */
SendBuffer *tcp_add_buffer(Socket *socket, int32_t charge, int32_t room);
/* Copies bytes from the process into the last buffer. */
void tcp_fill_buffer(Socket *socket, SendBuffer *buffer, int64_t length);
void tcp_store_chunk(Socket *socket, int64_t length);
int32_t tcp_mbuf_storage(const KernelModel *kernel, int64_t length);
/* Moves up to `length` bytes in all into the first unsent buffer from the second. */
void tcp_top_up_first_buffer(Socket *socket, int64_t length);
/* Takes the next bytes out of the unsent data. Returns their charge, and whether they have PSH. */
int32_t tcp_take_unsent(Socket *socket, int64_t length, bool *push);
void tcp_free_acknowledged_storage(Socket *socket);
/* Under byte accounting. */
int64_t tcp_send_space(const Socket *socket);
int64_t tcp_send_buffer_use(const Socket *socket);
/* After an ACK, which may have freed memory. */
void tcp_offer_room(Socket *socket, bool freed);
void tcp_release_clone(Socket *socket, int32_t charge, Cpu *cpu);

/* send.c */
typedef enum {
    PUSH_PLAIN = 0,
    PUSH_SKIP_NAGLE = 1 << 0,
    PUSH_CORKED = 1 << 1,       /* MSG_MORE */
    PUSH_ONE = 1 << 2,          /* one packet, from the middle of a write */
    PUSH_MORE_TO_COME = 1 << 3, /* the same write will add more at once */
    PUSH_PROBE = 1 << 4,        /* one packet, whatever Nagle and cwnd say */
} PushFlag;

/* Sends what the rules allow. Returns whether anything went. */
bool tcp_push(Socket *socket, unsigned flags);
/* Sends the next `length` unsent bytes as one packet, with the FIN if that follows them. */
void tcp_send_data(Socket *socket, int64_t length, Reason reason);
void tcp_note_hold(Socket *socket, Reason reason);

/* card_queue.c. If either test holds the data, it also sees to the next push. */
bool tcp_autocorks(Socket *socket, int64_t length);
bool tcp_card_has_enough(Socket *socket, int64_t length);
void tcp_note_queued_in_card(Socket *socket, int32_t charge);

/* send_rules.c */
typedef struct Attempt {
    unsigned flags; /* PushFlags */
    bool idle;      /* for Nagle's purposes, as the attempt began */
    int sent;       /* packets so far */
} Attempt;

typedef struct Verdict {
    Reason reason;
    int64_t length; /* 0 if the data is held */
} Verdict;

/* There must be unsent data. */
Verdict tcp_next_packet(Socket *socket, const Attempt *attempt);
/* What the windows let a stream sender put in its next segment. */
int64_t tcp_sendable(const Socket *socket);

/* nagle.c */
/* Judges a piece of `length` bytes that is shorter than the MSS. */
Reason tcp_nagle_test(const Socket *socket, int64_t length, bool is_last, const Attempt *attempt);

/* transmit.c */
/* A packet at `seq` with everything filled in but its ACK and window. */
Packet *tcp_new_packet(Socket *socket, int64_t seq, int64_t length, unsigned flags);
void tcp_transmit(Socket *socket, Packet *packet, Reason reason);
/* For a packet whose header is complete. */
void tcp_hand_down(Socket *socket, Packet *packet, Reason reason);
void tcp_send_ack(Socket *socket, Reason reason);

/* flight.c */
void tcp_add_to_flight(Socket *socket, int64_t length, int32_t charge, unsigned flags);
/* The index of the first segment that ends after `seq`. */
uint32_t tcp_flight_find(const Socket *socket, int64_t seq);
void tcp_flight_split(Socket *socket, uint32_t index, int32_t length);

typedef struct Acknowledged {
    int32_t segments;
    int32_t already_sacked;
    SimTime first_sent;
    bool any_resent;
} Acknowledged;

/* Moves `una` up to `ack`. */
Acknowledged tcp_flight_acknowledge(Socket *socket, int64_t ack);

static inline Segment *tcp_segment(const Socket *socket, uint32_t index)
{
    return RING_AT(&socket->tcp.send.flight, Segment, index);
}

/* recovery.c */
/* Returns how many segments the packet's SACK blocks cover for the first time. */
int32_t tcp_take_sacks(Socket *socket, const Packet *packet);

typedef struct AckNews {
    Acknowledged acknowledged;
    int32_t newly_sacked;
    bool advanced;
    bool duplicate;
    bool reports_duplicate; /* D-SACK */
} AckNews;

void tcp_recover(Socket *socket, const AckNews *news);
void tcp_enter_timeout(Socket *socket);
bool tcp_cwnd_holds_resends(const Socket *socket);
/* Resends one segment, or several short ones as one. False if the window forbids it. */
bool tcp_resend(Socket *socket, uint32_t index, Reason reason);

/* congestion.c */
void tcp_init_cwnd(Socket *socket);
int64_t tcp_cwnd_bytes(const Socket *socket);
/* How many more bytes cwnd lets out. */
int64_t tcp_cwnd_room(const Socket *socket);
/* The bytes that the pacing rate comes to in a millisecond. */
int64_t tcp_paced_millisecond(const Socket *socket);
void tcp_grow_cwnd(Socket *socket, int32_t segments_acked, int64_t flight_before);
void tcp_note_cwnd_use(Socket *socket, bool sent);
void tcp_restart_after_idle(Socket *socket);
void tcp_cwnd_on_loss(Socket *socket);
void tcp_cwnd_in_recovery(Socket *socket, int32_t delivered);
void tcp_cwnd_after_recovery(Socket *socket);
void tcp_cwnd_on_timeout(Socket *socket, bool first);

/* cubic.c */
int64_t cubic_threshold_after_loss(TcpCongestion *congestion);
/* How many acknowledged segments earn one more of cwnd. */
int64_t cubic_acks_a_step(TcpCongestion *congestion, int32_t segments_acked, SimTime now,
                          SimTime rtt);

/* rtt.c */
void tcp_sample_rtt(Socket *socket, SimTime sent);
void tcp_set_rto(Socket *socket);
/* The smoothed round trip; 0 before the first sample. */
Ticks tcp_srtt_ticks(const Socket *socket);
/* The smoothed round trip plus twice its deviation. */
Ticks tcp_srtt_and_deviation_ticks(const Socket *socket);
SimTime tcp_srtt(const Socket *socket);

/* timers.c */
void tcp_init_timers(Socket *socket);
void tcp_record_timer(Socket *socket, RecordKind what, TimerKind kind, Ticks expires);
void tcp_set_timer(Socket *socket, TimerKind kind, Ticks expires);
void tcp_start_timer(Socket *socket, TimerKind kind, Ticks length);
void tcp_restart_rto(Socket *socket);
void tcp_stop_timer(Socket *socket, TimerKind kind);
void tcp_time_new_data(Socket *socket, bool first_in_flight, bool is_probe);
void tcp_time_after_ack(Socket *socket);
void tcp_start_persist(Socket *socket);
/* A packet has come while nothing is in flight. */
void tcp_persist_on_ack(Socket *socket);
void tcp_run_sender_timer(Socket *socket);

/* lock.c */
void tcp_input(Endpoint *endpoint, Packet *packet, Cpu *cpu);
void tcp_process_prequeue(Socket *socket);
/* Returns whether there was anything in it. */
bool tcp_process_backlog(Socket *socket);
void tcp_unlock(Socket *socket);

static inline void tcp_lock(Socket *socket)
{
    socket->locked = socket->kernel->input.backlog;
}

/* input.c */
/* Takes the packet over. */
void tcp_process(Socket *socket, Packet *packet);

/* receive.c */
/* Returns whether the data was copied straight to the reader. */
bool tcp_receive_data(Socket *socket, Packet *packet, bool predicted);
bool tcp_has_enough_to_read(const Socket *socket);

/* receive_memory.c */
/* How many of the packet's bytes may be kept; it has noted the drop if none. */
int64_t tcp_admit(Socket *socket, const Packet *packet, bool predicted);
void tcp_store_received(Socket *socket, int64_t length, int32_t charge);
/* Under byte accounting. */
int64_t tcp_receive_space(const Socket *socket);

/* window.c */
/* The payload that the window rule expects `memory` bytes to hold. */
int64_t tcp_window_from_memory(const Socket *socket, int64_t memory);
int64_t tcp_first_window(const Socket *socket, int32_t mss);
void tcp_init_window(Socket *socket);
/* The window that the rule would choose now, before the promise not to shrink. */
int64_t tcp_candidate_window(const Socket *socket);
/* The same, for a rule that is about to act on it. */
int64_t tcp_choose_window(Socket *socket);
/* Chooses and records the window for an outgoing packet. */
int64_t tcp_offer_window(Socket *socket);
void tcp_grow_window(Socket *socket, int64_t length, int32_t charge);
void tcp_measure_ratio(Socket *socket, int64_t length, int32_t charge);
bool tcp_would_take_data(const Socket *socket);

/* tuning.c */
void tcp_tune_at_connect(Socket *socket);
void tcp_tune_sndbuf(Socket *socket);
void tcp_measure_receiver_rtt(Socket *socket, const Packet *packet);
void tcp_tune_rcvbuf(Socket *socket);
void tcp_apply_rcvlowat(Socket *socket);

/* ack_state.c */
void tcp_init_ack_state(Socket *socket);
void tcp_note_data_received(Socket *socket, const Packet *packet);
void tcp_note_data_sent(Socket *socket);
void tcp_note_ack_sent(Socket *socket, const Packet *packet);
void tcp_enter_quick_mode(Socket *socket);

static inline bool tcp_is_interactive(const Socket *socket)
{
    return socket->tcp.ack.pingpong >= socket->kernel->ack.pingpong_threshold;
}

/* ack_rules.c */
/* Sends the ACK that is owed, or delays it. */
void tcp_acknowledge_arrival(Socket *socket, bool copied_directly);
/* `copied` is what the read has delivered so far. */
void tcp_acknowledge_read(Socket *socket, int64_t copied);
/* The BSD test, which every output call makes. */
bool tcp_window_gain_is_worth_sending(const Socket *socket);
void tcp_note_silent_read(Socket *socket, Reason reason);

/* ack_timer.c */
void tcp_start_ack_timer(Socket *socket, Ticks length);
void tcp_delay_ack(Socket *socket, Reason why);
void tcp_ack_timer_fired(KernelTimer *timer, Cpu *cpu);

/* read.c */
Progress tcp_read(Socket *socket, Transfer *read);

/* describe.c */
void tcp_describe_buffers(const Socket *socket, BuffersRecord *buffers);
void tcp_describe_hold(const Socket *socket, HeldRecord *held);
/* Adds what waits to be resent to a description of the hold. */
void tcp_describe_held_resends(const Socket *socket, HeldRecord *held);
void tcp_describe_ack(const Socket *socket, AckRecord *ack);
