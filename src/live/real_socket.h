/* The kernel's sockets behind one copy of a connection. */
#pragma once

#include <stdatomic.h>
#include <sys/socket.h>

#include "sim/record/summary.h"

enum {
    NO_SOCKET = -1
};

/* Totals over all of an end's openings. */
typedef struct SocketCounts {
    int64_t segments_out;
    int64_t segments_in;
    int64_t retransmits;
    int64_t drops_in;
    int64_t acknowledged; /* bytes */
} SocketCounts;

typedef struct SocketReading {
    SocketCounts counts;
    EndSummary sizes;       /* of the last opening */
    int64_t unacknowledged; /* TCP: bytes written, whether sent or not; if closed, as of then */
    int64_t unread;
    bool expects_data; /* TCP: it is open, and the end of the stream has not come */
} SocketReading;

/* One thread uses an end; any thread may take a reading of it. */
typedef struct RealSocket {
    const ConnectionSpec *spec;
    Side side;
    Congestion congestion; /* the host's default */
    struct RealSocket *peer;
    GMutex lock; /* held to change `descriptor` or `closed` */
    int descriptor;
    bool connecting;
    SocketOptions early;  /* set while no socket was open, and kept for the next */
    SocketReading closed; /* what earlier openings left */
    int listener;         /* the server's; a UDP server's socket until it is accepted */
    struct sockaddr_storage address;
    socklen_t address_size;
    atomic_int_least64_t bytes_read; /* after the warm-up */
    atomic_int_least64_t datagrams_sent;
} RealSocket;

/* Sets up both ends of one copy of a connection, by Side. */
void real_socket_init(RealSocket ends[2], const Scenario *scenario, int connection);

/* Listens at an IP address of the calling thread's namespace, on a port that the kernel picks. */
bool real_socket_listen(RealSocket *server, const char *address, GError **error);
void real_socket_stop_listening(RealSocket *end);

typedef enum {
    OPENING_DONE,
    OPENING_PENDING, /* wait until the socket is writable, and then finish connecting */
    OPENING_REFUSED, /* the server has ended */
    OPENING_NO_PORT, /* earlier openings still hold every port */
    OPENING_FAILED,  /* `error` is set */
} Opening;

/* Connects or accepts, as the side demands, after closing any earlier opening. */
Opening real_socket_open(RealSocket *end, GError **error);
Opening real_socket_finish_connecting(RealSocket *client, GError **error);
bool real_socket_set(RealSocket *end, const SocketOptions *options, GError **error);
void real_socket_close(RealSocket *end);

SocketReading real_socket_reading(RealSocket *end);
