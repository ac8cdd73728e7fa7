/* What the packets of one TCP connection show. Its size is bounded, however many there were.
 * Arrays of two are by Side, and times count from the start of the capture. */
#pragma once

#include "diagnose/analysis/tally.h"
#include "diagnose/capture/segment.h"

enum {
    TIMESTAMP_BYTES = 12,
    EXCERPT_PACKETS = 20000,
};

/* What an end said in its SYN. */
typedef struct Greeting {
    bool seen;
    bool options_cut;
    bool timestamps;
    bool sack_permitted;
    int window_scale; /* or NO_WINDOW_SCALE */
    int window;
    int mss; /* 0 if it gave none */
    char order[ORDERED_OPTIONS + 1];
} Greeting;

typedef struct SynOptions {
    bool timestamps;
    bool sack_permitted;
    bool window_scale;
} SynOptions;

/* The way between the capture and one end, and how that end uses it. */
typedef struct PathEnd {
    /* The least time from a packet that passes towards this end to the answer that passes back. It
     * is next to nothing at the end where the capture was taken. */
    SimTime echo;
    bool echo_known;
    double byte_time; /* nanoseconds that a byte from this end takes on the slowest link, or 0 */
    int mss;          /* the payload of this end's full segments */
    int window_shift; /* of the windows that it offers */
    bool window_shift_known;
    bool timestamps;
} PathEnd;

/* How one end behaved. */
typedef struct Habits {
    int64_t packets;
    int64_t data_packets;
    int64_t retransmits;
    int64_t repeated_syns; /* among those */
    int64_t repairs;       /* the retransmits that were needed */
    int64_t reordered;     /* packets that later ones passed */
    SimTime lateness;      /* of those, added up */
    int64_t crossings;     /* short segments sent before it had heard all of its peer's data */
    int64_t turns;         /* times that it began to send after its peer had, or after a pause */
    int64_t overtakes; /* short segments sent with an earlier one unacknowledged: Nagle is off */
    int64_t
        short_behind_full; /* sent with only full ones unacknowledged, as Minshall's rule lets */
    int64_t nagle_holds;   /* short segments that left as the last one's ACK came */
    int64_t most_in_flight;
    int64_t largest_window; /* that it offered after its SYN */
    int64_t last_window;
    /* From each time that its program's reading reopened the window to the next. */
    int64_t reopenings;
    int64_t reopened_bytes;
    SimTime reopened_time;
    /* Pauses as long as a retransmission timer, which may be TCP_CORK's or the program's. */
    int64_t timer_pauses;
    SimTime queued;    /* how late the ACKs were that came with more of its data on the way */
    bool reports_gaps; /* by SACK */
    bool closes_first;
    bool has_closed;
} Habits;

/* A sender may switch TCP_NODELAY on and off, so the commoner sign decides. */
static inline bool habits_show_nodelay(const Habits *habits)
{
    return habits->overtakes > 0 && habits->nagle_holds <= 3 * habits->overtakes;
}

typedef struct CapturedStall {
    StallCause cause;
    Side side;
    SimTime start;
    SimTime length;
    int64_t bytes;       /* that waited */
    int64_t first_frame; /* the last data before it */
    int64_t ack_frame;   /* the ACK that ended it, or 0 if the sender's own timer did */
    int64_t last_frame;  /* the data that waited */
} CapturedStall;

/* Bytes that a program handed over together, as far as packets can show. */
typedef struct CapturedWrite {
    SimTime time;
    SimTime pause; /* the program's own, since its last write or the data that it answers */
    SimTime lead;  /* how long TCP took over the last write, in which the pause may have begun */
    int64_t bytes;
    int64_t received; /* how much of the peer's data in the excerpt had arrived by then */
    Side side;
    bool answers;           /* the peer has sent data since this end's last write */
    bool may_continue;      /* a buffer or a window may have cut it off from the last write */
    bool after_timer_pause; /* its pause is as long as a cork's */
} CapturedWrite;

/* A stretch of the connection that is short enough to rebuild: its start, or where it began to
 * stall. */
typedef struct CapturedExcerpt {
    GArray *writes; /* of CapturedWrite, in order of time */
    Tally tally;
    int64_t largest_window[2];
    int64_t most_in_flight[2];
    bool starts_late;
    bool ends_in_a_write;
} CapturedExcerpt;

/* A packet that is kept for a ladder diagram. */
typedef struct GlimpsedPacket {
    SimTime time;
    SimTime stalled; /* the length of the stall that it ends, or 0 */
    int64_t frame;
    int32_t length;
    int32_t window;
    uint8_t side;
    uint8_t flags;
    uint8_t cause;
} GlimpsedPacket;

typedef struct CapturedConnection {
    int id;   /* from 0, in order of the first packets */
    int file; /* which of the captures it is in */
    SocketAddress ends[2];
    bool on_loopback;
    bool is_traced; /* it is known from an strace, and has no packets */
    int64_t first_frame;
    SimTime first_data;
    Greeting greetings[2];
    PathEnd path[2];
    Habits habits[2];
    int64_t missed_bytes; /* that were acknowledged, but are not in the capture */
    Tally tally;
    SimTime longest_stall;
    GArray *stalls; /* of CapturedStall: the first few of each cause */
    CapturedExcerpt excerpt;
    GArray *glimpse; /* of GlimpsedPacket: some around its first stall, or else its first */
} CapturedConnection;

CapturedConnection *captured_connection_new(const SocketAddress *client,
                                            const SocketAddress *server);
void captured_connection_free(CapturedConnection *connection);

/* 0 if the capture does not show it. */
SimTime captured_round_trip(const CapturedConnection *connection);

/* Whether the capture was taken on that end's host, or next to it. */
bool captured_near(const CapturedConnection *connection, Side side);

/* Those that this end was free to name in its SYN: a server leaves out what the client did not
 * offer. */
SynOptions captured_free_options(const CapturedConnection *connection, Side side);

/* Of IP and TCP, without options. */
int captured_header_bytes(const CapturedConnection *connection);

/* The share of its data packets that repaired a loss. */
double captured_repair_share(const CapturedConnection *connection);

bool captured_one_way(const CapturedConnection *connection);

/* Without packets or without the ACKs, the limit is BOTTLENECK_OTHER. */
Verdict captured_verdict(const CapturedConnection *connection, const Tally *tally);

/* A display filter for Wireshark. The caller frees it. */
char *captured_filter(const CapturedConnection *connection);
