/* Follows a connection packet by packet. For each piece of new data it asks what the sender had
 * heard by then and so what it had been waiting for, and books the time since the last data under
 * that. holds.c and repairs.c have the rules. */
#pragma once

#include "diagnose/analysis/packet.h"
#include "diagnose/analysis/tracker.h"

enum {
    MOST_HOLES = 4,
    PAUSES_COMPARED = 6,
};

/* What an end knows from its peer's packets. */
typedef struct PeerNews {
    int64_t acked;
    int64_t edge; /* of the window */
    int64_t window;
} PeerNews;

/* Pauses that are as long as a retransmission timer. One alone could be anything. */
typedef struct TimerPauses {
    int64_t tails;   /* came between a write's full segments and its last one */
    int64_t on_tick; /* ended a whole number of clock ticks after those before */
    SimTime last_end;
    SimTime ends[PAUSES_COMPARED]; /* a ring of the latest */
    StallCause cause;              /* what they are taken for; CAUSE_NONE for the program's own */
} TimerPauses;

/* Data that was skipped, and the packet that skipped it. */
typedef struct Hole {
    SeqRange range;
    SimTime opened;
    uint32_t ts_value;
} Hole;

/* One direction of the connection. */
typedef struct Sender {
    /* As the capture sees it: */
    int64_t next;
    int64_t acked;
    SimTime acked_at;
    int covered; /* the index of the oldest packet that may be unacknowledged */
    int hole_count;
    SimTime covered_time; /* when the newest acknowledged data passed */
    int64_t brief_delays; /* of ACKs, too short for today's timers */
    SimTime late_ack_at;
    int off_tick_acks; /* brief ones in a row that came no whole number of ticks apart */
    int64_t largest_offer;
    int64_t repaired_to;    /* the end of the latest resend that a loss called for */
    Hole holes[MOST_HOLES]; /* the latest */
    TracePacket last;       /* its latest new data; a length of 0 if there was none */
    int64_t short_end;      /* of its latest short segment */
    SimTime sent_at;        /* of any data */
    SimTime probed_at;      /* of its latest window probe */
    bool last_is_short;
    /* As the sender sees it, an echo later: */
    int unheard; /* the index of the first packet that it has not heard */
    PeerNews news;
    SimTime heard_at; /* of the peer's latest packet, as the time at which an answer would pass */
    SimTime data_heard_at; /* the same for the peer's new data */
    int64_t data_heard;
    int64_t data_due; /* the end of what should have reached it, and its ACKs do not show yet */
    bool has_unanswered_data;
    /* The peer's first packet whose window reaches the latest data. */
    int permit_search;
    TracePacket permit;
    PeerNews before_permit;
    /* Since it last began to send: */
    int64_t turn_peak; /* bytes in flight */
    SimTime turn_peak_at;
    int flights;         /* that an ACK released since the start, a loss or a long pause */
    SimTime reopened_at; /* by the peer's reader; 0 if not in this turn */
    int64_t reopened_seq;
    /* The last time that the program paused between two writes with nothing in flight. */
    SimTime own_pause;
    int32_t own_pause_after; /* the length of the first */
    int open_write;          /* the index in the excerpt of its latest write, or -1 */
    TimerPauses timer_pauses;
} Sender;

typedef struct Follower {
    CapturedConnection *connection;
    ExcerptBudget *budget;
    TracePacket *packets; /* during follower_run */
    int count;
    int next;
    Sender senders[2];
    bool begun;             /* data has passed, or a stall */
    SimTime booked;         /* the time up to which the tally goes */
    int64_t progress_frame; /* of the latest data */
    SimTime last_time;
    int64_t last_frame;
    bool excerpt_closed;
    SimTime glimpsed_stall; /* the length of the stall that the glimpse is of */
    Tally before_excerpt;
} Follower;

void follower_init(Follower *follower, CapturedConnection *connection, ExcerptBudget *budget);

/* Follows the packets from `follower->next` up to `end`. The rest may be looked at. */
void follower_run(Follower *follower, TracePacket *packets, int count, int end);

/* Returns how many packets to remove from the start, so that at most `history` followed ones stay.
 */
int follower_forget(Follower *follower, int history);

void follower_finish(Follower *follower);
