/* Finding stalls. A timer that fires while a sender has work to do raises a suspicion, with the
 * cause that the rules' reasons give. If what the timer sent then moves data, the quiet stretch
 * before it was a stall. If data moves in another way first, it was not. */
#pragma once

#include "sim/socket/connection.h"

/* What is known about a possible stall of the data that one end sends. */
typedef struct StallWatch {
    SimTime quiet_since; /* the last packet, or the start of the work that waits */
    SimTime last_read;   /* by this end */
    StallCause suspected;
    TimerKind last_timer;
    Reason drop;
    bool answering_timer; /* the packet being processed was caused by a timer */
    bool sending_by_timer;
    bool probe_accepted : 1;
    bool has_deferred_wait : 1;
    bool writer_waited; /* this and the next two: when the present input began */
    int64_t una_before;
    int64_t nxt_before;
    int64_t nxt_at_timer; /* this and the next: when the delayed-ACK timer fired */
    SimTime quiet_since_at_timer;
    SimTime tick_sleep_since;
    SimTime start;
    SimTime last_fired;
    int64_t dropped_seq;
    int64_t dropped_ack;        /* the highest that was lost on its way to this end */
    StallRecord *details;       /* kept only for an observer */
    StallRecord *deferred_wait; /* this end's latest wait for the CPU during a suspicion */
} StallWatch;

/* Something has happened on the connection, or the sender has just got work to do. */
static inline void stall_note_activity(Socket *sender, SimTime time)
{
    sender->watch->quiet_since = greatest(sender->watch->quiet_since, time);
}

/* They are under way, though no time is known for them that could count as activity. */
static inline bool stall_has_queued_packets(const Socket *sender)
{
    return sender->endpoint.card && sender->endpoint.in_fair_queues > 0;
}

static inline bool stall_is_suspected(const Socket *sender)
{
    return sender->watch->suspected != CAUSE_NONE;
}

/* A timer is about to act. A delayed-ACK timer may be the sender's peer's. */
void stall_note_timer(Socket *sender, TimerKind timer, StallCause cause, SimTime now);

/* These two are for a sender that is under suspicion. */
void stall_data_moved(Socket *sender, bool by_timer, SimTime now);
void stall_end_suspicion(Socket *sender, SimTime now);

/* A wait of the socket's process: for the CPU, which `rival` had, for its quota or for a tick. */
void stall_count_wait(Socket *socket, StallCause cause, SimTime from, SimTime to, int rival);

/* Counts the stalls that the end of the run cuts short. */
void stall_count_unfinished(Flow *flow, SimTime end);
void stall_free_watches(Flow *flow);
