/* Data in flight: its round trip, its loss, and the congestion window. */
#pragma once

#include "sim/tcp/tcp.h"

typedef struct Acknowledged {
    int32_t segments;
    int32_t already_sacked;
    SimTime first_sent;
    SimTime last_sent;
    bool any_resent;
} Acknowledged;

/* What one ACK has told the sender. */
typedef struct AckNews {
    int64_t una_before;
    int64_t flight_before;
    SimTime echo;
    SimTime rtt; /* of the newest segment that it timed, or NO_RTT */
    Acknowledged acknowledged;
    int32_t newly_sacked;
    int32_t delivered; /* segments that it shows to have left the network */
    bool had_flight;
    bool advanced;
    bool duplicate;
    bool is_bare;           /* no data, and no larger window */
    bool reports_duplicate; /* D-SACK */
    bool reports_probe;     /* and that is of the tail-loss probe */
    bool found_loss;
    bool restarts_timer; /* although it does not advance */
    bool keeps_timer;    /* judging it has set the sender's timer */
} AckNews;

/* flight.c */
void tcp_add_to_flight(Socket *socket, int64_t length, int32_t charge, unsigned flags);
/* The index of the first segment that ends after `seq`. */
uint32_t tcp_flight_find(const Socket *socket, int64_t seq);
void tcp_flight_split(Socket *socket, uint32_t index, int32_t length);
/* Moves `una` up to `ack`. */
Acknowledged tcp_flight_acknowledge(Socket *socket, int64_t ack);

/* scoreboard.c */
/* The socket's TcpRepair, which the first call makes. */
TcpRepair *tcp_repair_of(Socket *socket);
void tcp_free_repair(Socket *socket);
/* Looks at each segment that the packet acknowledges or SACKs for the first time. It comes before
 * the flight is acknowledged, and is needed only near a loss or under pacing. */
void tcp_take_deliveries(Socket *socket, const Packet *packet, AckNews *news);
void tcp_forget_acknowledged_marks(Socket *socket);
void tcp_mark_lost(Socket *socket, Segment *segment);
/* Without a reordering window: every hole below SACKed data, and every overtaken resend. */
void tcp_mark_holes_lost(Socket *socket);
void tcp_mark_lost_at_timeout(Socket *socket);
void tcp_unmark_lost(Socket *socket);
/* The end of the highest SACK block; `una` if there is none. */
int64_t tcp_highest_sacked(const Socket *socket);

/* rack.c */
static inline bool tcp_allows_for_reordering(const Socket *socket)
{
    return tcp_of(socket)->sack && socket->kernel->retransmit.rack &&
           socket->kernel->retransmit.reordering_window;
}

void tcp_rack_note_delivered(Socket *socket, const Segment *segment);
void tcp_rack_note_resent(Socket *socket, const Segment *segment);
/* The segment at `seq` has arrived after later ones. */
void tcp_rack_note_reordering(Socket *socket, int64_t seq);
void tcp_rack_note_duplicate(Socket *socket);
void tcp_rack_note_real_recovery(Socket *socket);
/* The first copies that a timeout had marked lost are to be judged by their time after all. */
void tcp_rack_note_needless_timeout(Socket *socket);
/* Marks what is overdue. Returns the time until the rest will be, or 0 if nothing is in doubt. */
SimTime tcp_rack_mark_lost(Socket *socket);

/* undo.c */
/* Comes before cwnd is cut. */
void tcp_prepare_undo(Socket *socket);
void tcp_undo_note_resent(Socket *socket);
/* Returns how many segments the D-SACK block stands for. */
int32_t tcp_undo_note_duplicate(Socket *socket, SeqRange block);
/* Whether the timestamp `echo` is older than one made at `sent`. */
bool tcp_echo_predates(const Socket *socket, SimTime echo, SimTime sent);
bool tcp_first_copy_arrived(const Socket *socket, const AckNews *news);
bool tcp_all_resends_were_duplicates(const Socket *socket);
void tcp_undo(Socket *socket);
/* Whether a resent segment is still unacknowledged, as far as Linux looks. */
bool tcp_resend_is_out(const Socket *socket);

/* recovery.c */
/* Judges an ACK for loss, sets cwnd if that is due now, and resends. */
void tcp_recover(Socket *socket, AckNews *news);
void tcp_reordering_time_is_up(Socket *socket);
void tcp_enter_timeout(Socket *socket);

/* resend.c */
/* Resends one segment, or several short ones as one. False if the window forbids it. */
bool tcp_resend(Socket *socket, uint32_t index, Reason reason);
void tcp_resend_lost(Socket *socket, bool one_whatever_cwnd);

/* cwnd.c */
void tcp_choose_congestion_control(Socket *socket, Congestion choice);
void tcp_init_cwnd(Socket *socket, bool after_loss);
int64_t tcp_cwnd_bytes(const Socket *socket);
/* How many more bytes cwnd lets out. */
int64_t tcp_cwnd_room(const Socket *socket);
/* The bytes that the pacing rate comes to in a millisecond. */
int64_t tcp_paced_millisecond(const Socket *socket);
/* An ACK changes cwnd at one of two points: before it is judged for loss, or after. */
void tcp_cwnd_before_judging(Socket *socket, const AckNews *news);
void tcp_cwnd_after_judging(Socket *socket, const AckNews *news);
void tcp_note_cwnd_use(Socket *socket, bool sent);
/* A segment is about to go with nothing in flight. */
void tcp_note_first_send(Socket *socket);
void tcp_restart_after_idle(Socket *socket);
void tcp_cwnd_on_loss(Socket *socket);
void tcp_cwnd_after_recovery(Socket *socket);
void tcp_cwnd_on_timeout(Socket *socket, bool first);
void tcp_cwnd_on_undo(Socket *socket);

/* rtt.c */
void tcp_sample_rtt(Socket *socket, SimTime sent);
/* Takes what sample the ACK gives, and sets `news->rtt`. */
void tcp_time_ack(Socket *socket, AckNews *news);
void tcp_set_rto(Socket *socket);
/* The smoothed round trip; 0 before the first sample. */
Ticks tcp_srtt_ticks(const Socket *socket);
/* The smoothed round trip plus twice its deviation. */
Ticks tcp_srtt_and_deviation_ticks(const Socket *socket);
SimTime tcp_srtt(const Socket *socket);
SimTime tcp_least_rtt(const Socket *socket);
Ticks tcp_ticks_since(const Socket *socket, SimTime sent);
