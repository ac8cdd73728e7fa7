/* Finding stalls. A timer that fires while a sender has work to do raises a suspicion, with the
 * cause that the rules' reasons give. If what the timer sent then moves data, the quiet stretch
 * before it was a stall. If data moves in another way first, it was not. */
#pragma once

#include "sim/socket/channel.h"

/* Something has happened on the connection, or the sender has just got work to do. */
static inline void stall_note_activity(Socket *sender, SimTime time)
{
    sender->watch.quiet_since = greatest(sender->watch.quiet_since, time);
}

static inline bool stall_is_suspected(const Socket *sender)
{
    return sender->watch.suspected != CAUSE_NONE;
}

/* Call it before the timer acts. A delayed-ACK timer is the sender's peer's. */
void stall_timer_fired(Socket *sender, TimerKind timer, SimTime now);
/* The sender's own delayed-ACK timer is about to send data that was held. */
void stall_own_ack_takes_data(Socket *sender, SimTime now);

/* These three are for a sender that is under suspicion. */
void stall_data_moved(Socket *sender, bool by_timer, SimTime now);
void stall_probe_accepted(Socket *sender);
/* An ACK that a timer caused has released nothing. */
void stall_ack_was_useless(Socket *sender);

void stall_note_drop(Socket *sender, const Packet *packet, Reason reason);
/* Data from `seq` on will have to be sent again. */
void stall_note_lost_data(Socket *sender, int64_t seq, Reason reason);
void stall_end_tick_sleep(Socket *sender);
void stall_note_cpu_wait(Socket *socket, SimTime from, SimTime to, int rival);

/* Counts the stalls that the end of the run cuts short. */
void stall_close_channel(Channel *channel, SimTime end);
