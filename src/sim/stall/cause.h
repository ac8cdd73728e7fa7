/* What a sender is waiting for, judged by where both ends of its connection stand. */
#pragma once

#include "sim/socket/socket.h"

/* CAUSE_NONE if nothing waits for this timer. A delayed-ACK timer is the sender's peer's. */
StallCause stall_cause_for(const Socket *sender, TimerKind timer);

/* Whether the link lost what a timer with that cause has to make up for. */
bool stall_timer_repairs_loss(const Socket *sender, StallCause cause);

/* The running timer that would move the sender's data, or TIMER_NONE. */
TimerKind stall_pending_timer(const Socket *sender);

/* The same when the run ends, unless something else may yet move the data. */
TimerKind stall_awaited_timer(const Socket *sender, SimTime end);

/* Fills in all but the cause and the times. */
void stall_describe(const Socket *sender, StallRecord *stall);
