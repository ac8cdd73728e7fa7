/* One side of a connection over all its copies: which sockets are open, and what they have done. */
#pragma once

#include <stdatomic.h>

#include "sim/record/summary.h"

enum {
    NO_SOCKET = -1
};

typedef struct SocketCounts {
    int64_t bytes_read; /* after the warm-up */
    int64_t segments_out;
    int64_t segments_in;
    int64_t retransmits;
    int64_t drops_in;
    int64_t acknowledged; /* bytes */
} SocketCounts;

typedef struct EndTotals {
    SocketCounts counts;
    EndSummary sizes; /* of the latest opening in the first copy that had one */
    int sized_copy;
} EndTotals;

/* A socket while it is open. Any thread may ask the kernel about it, under its end's lock. */
typedef struct Opened {
    GList link;
    int descriptor;
    int copy; /* of its process */
    atomic_int_least64_t bytes_read;
    atomic_int_least64_t datagrams_sent;
} Opened;

typedef struct RealEnd {
    const ConnectionSpec *spec;
    Side side;
    Congestion congestion;            /* the host's default */
    atomic_int_least64_t established; /* connects that completed, or accepts */
    GMutex lock;
    GQueue open; /* of Opened */
    EndTotals closed;
} RealEnd;

/* What a deadlock is judged by. */
typedef struct SocketState {
    int client_port;
    int server_port;
    int64_t unacknowledged; /* bytes written, whether sent or not */
    int64_t unread;
    bool has_flight;   /* so its retransmission timer runs */
    bool expects_data; /* the end of the stream has not come */
} SocketState;

void real_end_init(RealEnd *end, const Scenario *scenario, int connection, Side side);

void real_end_adopt(RealEnd *end, Opened *opened, int descriptor);
/* Keeps its counts, and closes it. */
void real_end_close(RealEnd *end, Opened *opened);

EndTotals real_end_totals(RealEnd *end);
/* For TCP: the SocketState of each open socket that is connected. */
GArray *real_end_states(RealEnd *end);

/* In bytes; 0 for a socket that is not open. */
int64_t count_unread(int descriptor);
int64_t count_unacknowledged(int descriptor);
