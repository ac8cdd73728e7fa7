/* From an arriving packet to a read, and the window that results. */
#pragma once

#include "sim/tcp/tcp.h"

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
bool tcp_repacking_would_make_room(const Socket *socket);
void tcp_store_received(Socket *socket, int64_t length, int32_t charge);
int32_t tcp_out_of_order_charge(const Socket *socket, const Packet *packet);
/* Under byte accounting. */
int64_t tcp_receive_space(const Socket *socket);

/* window.c */
/* The payload that the window rule expects `memory` bytes to hold. */
int64_t tcp_window_from_memory(const Socket *socket, int64_t memory);
/* What the socket's scale can express. */
int64_t tcp_largest_window(const Socket *socket);
/* How many segments of `mss` the first window may hold; 0 for any number. */
int64_t tcp_first_segments(const KernelModel *kernel, int32_t mss);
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

/* tuning.c */
/* Both keep to the kernel's ceiling. The second returns whether the buffer grew. */
void tcp_raise_sndbuf(Socket *socket, int64_t size);
bool tcp_raise_rcvbuf(Socket *socket, int64_t size);
void tcp_tune_at_connect(Socket *socket);
void tcp_tune_sndbuf(Socket *socket);
void tcp_measure_arrivals(Socket *socket, const Packet *packet);
void tcp_tune_rcvbuf(Socket *socket);
void tcp_apply_rcvlowat(Socket *socket);
/* Whether the receive buffer follows how much is read. */
bool tcp_tunes_by_reads(const Socket *socket);

/* tuning_by_traffic.c */
void tcp_step_sndbuf(Socket *socket);
void tcp_tune_by_arrivals(Socket *socket);

/* Linux (tcp_rcv_established): a timestamp that a bare ACK has echoed is not timed when data
 * echoes it again, since the peer may have paused in between. */
static inline void tcp_note_bare_echo(Socket *socket, const Packet *packet)
{
    if (socket->kernel->buffers.receiver_clock == RECEIVER_CLOCK_FINE)
        tcp_of(socket)->tuning.last_echo = packet->echo;
}

/* read.c */
Progress tcp_read(Socket *socket, Transfer *read);
