/* What the follower asks of its rules, and of the files that keep its findings. */
#pragma once

#include "diagnose/analysis/follower.h"

#define LONG_TICK (10 * TIME_MS)
#define LONGEST_QUEUE (10 * TIME_S)
#define LONGEST_ACK_TIMER (600 * TIME_MS) /* RFC 9293 3.8.6.3 allows 500 ms */

/* A packet with data, and what its sender had heard just before. */
typedef struct Sending {
    const Follower *follower;
    const TracePacket *packet;
    Sender *sender;
    const Sender *peer;
    Habits *habits;
    const PathEnd *path;
    bool is_short; /* it ends with less than a full segment, and so ends a write */
    /* The ACK that it follows at once, if there is one, and what the sender knew before. */
    const TracePacket *release;
    PeerNews before_release;
} Sending;

typedef enum {
    WAIT_FOR_WRITER,
    WAIT_FOR_READER,
    WAIT_FOR_ACKS,
    WAIT_FOR_TIMER,
} WaitKind;

/* Why data did not come sooner. */
typedef struct Wait {
    WaitKind kind;
    SimTime length;    /* the writer's or the timer's */
    SendLimit held_by; /* under WAIT_FOR_ACKS */
    StallCause cause;  /* under WAIT_FOR_TIMER */
    int64_t ack_frame; /* likewise, if the timer was the peer's */
} Wait;

/* acks.c */
void note_ack(Follower *follower, TracePacket *ack);

/* excerpt.c */
void record_write(Follower *follower, const Sending *sending, int64_t bytes, const Wait *wait);
void consider_new_excerpt(Follower *follower);
void close_excerpt(Follower *follower);

/* glimpse.c */
void glimpse_packet(CapturedConnection *connection, const TracePacket *packet);
void glimpse_stall(Follower *follower, const CapturedStall *stall);

/* holds.c: for new data. */
Wait wait_of_new_data(const Sending *sending);

/* Whether a packet comes so soon after `trigger` that it is the answer of TCP, or of a program that
 * was blocked. */
bool follows_at_once(const CapturedConnection *connection, const TracePacket *trigger,
                     const TracePacket *packet);

/* A sender keeps its segments to half the largest window that it was offered. */
int64_t full_segment(const Follower *follower, Side side);

/* Whether the peer's window has less than a segment of room. */
bool window_is_used_up(const Sending *sending, const PeerNews *news);

/* What the pauses that are as long as a timer turn out to be, taken together. */
StallCause cause_of_timer_pauses(const Follower *follower, Side side);

/* repairs.c: for data that is sent again, or that fills a hole. */
Wait wait_of_repeated_data(const Sending *sending);

/* Whether it is a first copy that later packets have passed. Its hole is then filled. */
bool take_if_reordered(const Sending *sending);

/* Whether repeated data only drew out an ACK that a slow timer was delaying. */
bool overtakes_delayed_ack(const Sending *sending);

/* For new data that no ACK released. The cause is CAUSE_NONE unless it is a probe for loss. */
StallCause cause_of_probe(const Sending *sending);

/* The peer's first packet that can be an answer to this one, or NULL. */
const TracePacket *answer_to(const Follower *follower, const TracePacket *packet);

/* The next packet with data from either end, or NULL. */
const TracePacket *data_after(const Follower *follower, const TracePacket *packet);

/* A small window with a scale of 0 is how Linux's SYN looks up to 2.4. The packets are judged
 * before any kernel model is chosen, so no model's constant can be asked. */
static inline bool has_small_unscaled_syn(const Sending *sending)
{
    const Greeting *syn = &sending->follower->connection->greetings[sending->packet->side];
    return syn->seen && syn->window_scale == 0 && syn->window < INT16_MAX;
}

/* How long the sender had neither sent nor heard anything. */
static inline SimTime sending_silence(const Sending *sending)
{
    const Sender *sender = sending->sender;
    return sending->packet->time - MAX(sender->sent_at, sender->heard_at);
}

/* The time that so many bytes take on the slowest link. */
static inline SimTime link_time(const PathEnd *path, int64_t bytes)
{
    return (SimTime)MIN(path->byte_time * (double)bytes, (double)(3600 * TIME_S));
}

static inline bool is_multiple_of_tick(SimTime time, SimTime tick)
{
    const SimTime jitter = 200 * TIME_US;
    return (time + jitter) % tick <= 2 * jitter;
}

/* Linux's timers fire on ticks, and at these lengths on multiples of 4 or 10 ms. */
static inline bool is_whole_ticks(SimTime time)
{
    return is_multiple_of_tick(time, 4 * TIME_MS) || is_multiple_of_tick(time, LONG_TICK);
}

static inline Wait wait_for_timer(StallCause cause, SimTime length)
{
    return (Wait){.kind = WAIT_FOR_TIMER, .cause = cause, .length = length};
}
