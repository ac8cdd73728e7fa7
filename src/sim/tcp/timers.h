/* A socket's timers. */
#pragma once

#include "sim/tcp/tcp.h"

void tcp_set_timer(Socket *socket, TimerKind kind, Ticks expires);
void tcp_start_timer(Socket *socket, TimerKind kind, Ticks length);
void tcp_restart_rto(Socket *socket);
void tcp_stop_timer(Socket *socket, TimerKind kind);
void tcp_time_new_data(Socket *socket, bool first_in_flight, bool is_probe);
void tcp_time_after_ack(Socket *socket);
/* `wait` is how long RACK has to wait for a segment that is in doubt. */
void tcp_start_reordering_timer(Socket *socket, SimTime wait);
bool tcp_awaits_reordering(const Socket *socket);
void tcp_start_persist(Socket *socket);
/* A packet has come while nothing is in flight. */
void tcp_persist_on_ack(Socket *socket);
void tcp_run_sender_timer(Socket *socket);
void tcp_note_timer_fired(Socket *socket, TimerKind kind);
void tcp_sender_timer_fired(KernelTimer *timer, Cpu *cpu);
