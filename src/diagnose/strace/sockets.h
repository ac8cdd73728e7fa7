/* Follows a program's descriptors through its calls, and keeps what it did on each TCP socket. */
#pragma once

#include "diagnose/strace/system_call.h"
#include "model/scenario.h"

enum {
    TRACED_MOST_SOCKETS = 10000,
    TRACED_CALLS_OF_A_SOCKET = 2000,
};

/* A read or a write that moved data, or a setsockopt. */
typedef struct SocketCall {
    SimTime start;
    SimTime end;
    /* Since the socket's last call: the time that the thread spent on it, and in waiting for
     * readiness. The rest went to other sockets. */
    SimTime own;
    SimTime waited;
    int64_t bytes;
    SocketOptions options;
    SyscallKind kind;
    bool more;
    bool waitall;
    bool continues; /* the last write fell short, or would have blocked */
} SocketCall;

typedef struct TracedSocket {
    int file;
    Side side;
    SocketAddress ends[2]; /* by Side; parts that are not known are 0 */
    SocketOptions options; /* set before it was connected */
    bool from_start;       /* its connect or accept was seen */
    bool options_complete; /* and so was the call that made it, or its listener */
    bool is_guessed;       /* nothing shows that it is TCP, or which side it is */
    bool is_shared;        /* its thread turned to another such socket between its calls */
    SimTime connect_time;  /* at least a round trip; 0 if not seen */
    int64_t written;
    int64_t read;
    SimTime first; /* of all its data, and not only that in `calls` */
    SimTime last;
    GArray *calls; /* of SocketCall: the first ones, in order */
} TracedSocket;

void traced_socket_free(TracedSocket *socket);

/* Adds to `sockets` each one that moved data. `calls` are those of one run of strace. They get
 * sorted, and timed from the first. Returns false if there were more sockets than the limit. */
bool traced_sockets_find(GArray *calls, int file, GPtrArray *sockets);

/* When a call takes effect: a read as it returns, and any other as it begins. */
static inline SimTime socket_call_time(const SocketCall *call)
{
    return call->kind == SYSCALL_READ ? call->end : call->start;
}
