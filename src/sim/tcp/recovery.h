/* Data in flight: its round trip, its loss, and the congestion window. */
#pragma once

#include "sim/tcp/tcp.h"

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
/* Resends one segment, or several short ones as one. False if the window forbids it. */
bool tcp_resend(Socket *socket, uint32_t index, Reason reason);

/* cwnd.c */
void tcp_choose_congestion_control(Socket *socket, Congestion choice);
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

/* rtt.c */
void tcp_sample_rtt(Socket *socket, SimTime sent);
void tcp_set_rto(Socket *socket);
/* The smoothed round trip; 0 before the first sample. */
Ticks tcp_srtt_ticks(const Socket *socket);
/* The smoothed round trip plus twice its deviation. */
Ticks tcp_srtt_and_deviation_ticks(const Socket *socket);
SimTime tcp_srtt(const Socket *socket);
Ticks tcp_ticks_since(const Socket *socket, SimTime sent);
