/* What TCP, the network and the hosts report as they work. src/sim/stall receives these facts and
 * finds the stalls in them. No fact returns anything, so none can change what a run does. */
#pragma once

#include "sim/record/record.h"

struct Cpu;
struct Packet;
struct Socket;
struct Task;

/* Sockets of any type. */
void fact_socket_opened(struct Socket *socket);
void fact_data_read(struct Socket *socket);

/* TCP's calls. */
void fact_handshake_begun(struct Socket *socket);
void fact_established(struct Socket *socket);
void fact_aborted(struct Socket *socket);
/* A write or a drain has found nothing unsent. */
void fact_sender_got_work(struct Socket *socket);
void fact_sleeps_until_tick(struct Socket *socket);
void fact_write_runs(struct Socket *socket);

/* TCP's output: just before and just after a packet goes to the device. */
void fact_packet_leaving(struct Socket *socket, struct Packet *packet, Reason reason);
void fact_packet_left(struct Socket *socket);
/* The network: a packet has gone onto another link, or was dropped. */
void fact_packet_travels(const struct Packet *packet);
void fact_packet_dropped(const struct Packet *packet, Reason reason);

/* TCP's input. A packet is `accepted` if it was processed as one of an open connection. */
void fact_input_begins(struct Socket *socket, const struct Packet *packet);
void fact_input_ends(struct Socket *socket, const struct Packet *packet, bool accepted);
/* Its data or its FIN was the next in order. */
void fact_data_accepted(struct Socket *socket, const struct Packet *packet);
/* The receiver has thrown away what it had queued from `seq` on. */
void fact_data_discarded(struct Socket *socket, int64_t seq);

/* TCP's timers. Both come before the timer acts. */
void fact_timer_fired(struct Socket *socket, TimerKind timer);
void fact_delayed_ack_due(struct Socket *socket);
/* A wait for the pacing timer is over. */
void fact_pacing_due(struct Socket *socket);

/* The scheduler. */
void fact_task_ran(struct Cpu *cpu, SimTime until);
void fact_task_runnable(struct Task *task);
void fact_task_gets_cpu(struct Task *task, struct Cpu *cpu);
void fact_task_leaves_cpu(struct Task *task);
/* Both come before the task's state changes. */
void fact_task_throttled(struct Task *task, SimTime now);
void fact_task_unthrottled(struct Task *task, SimTime now);
