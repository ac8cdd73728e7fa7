/* One copy of a scenario's connection: the listener, and the pairs of sockets that its openings
 * make. A finished pair is used again, so opening it for ever takes no more memory. */
#pragma once

#include "sim/socket/socket.h"

typedef struct SocketPair {
    Socket ends[2]; /* by Side */
    struct SocketPair *next_made;
    struct SocketPair *next; /* among the spare or the unaccepted */
    bool in_use;
} SocketPair;

typedef struct ChannelEnd {
    Stack *stack;
    Card *card; /* NULL within one host */
    Task *owner;
    Socket *socket;      /* the one that the program has open, or NULL */
    SocketOptions early; /* set while none was open, and kept for the next */
} ChannelEnd;

/* The caller sets everything above `opener`, and the rest to zero. */
typedef struct Channel {
    const ConnectionSpec *spec;
    int index;
    int copy;
    ChannelEnd ends[2];
    Work opener;
    uint32_t openings;
    bool listener_closed;
    bool server_awaits;
    int unaccepted;
    SocketPair *first_unaccepted;
    SocketPair *last_unaccepted;
    SocketPair *made; /* the latest first */
    SocketPair *spare;
    SimTime stalled_until; /* so that no moment counts twice */
} Channel;

void channel_clear(Channel *channel);

/* Connects from the client's first CPU at time 0, with no call by its program. */
void channel_open_at_start(Channel *channel);

/* Closes the client's socket if it has one, and starts a new opening. */
void channel_connect(Channel *channel, Cpu *cpu);

/* Gives the server the oldest connection that is up. If there is none, it returns false and the
 * server's task will be woken by the next. */
bool channel_accept(Channel *channel, Cpu *cpu);

void channel_close(Channel *channel, Side side, Cpu *cpu);
void channel_close_listener(Channel *channel, Cpu *cpu);

/* For the transports. */
bool channel_has_room_to_listen(const Channel *channel);
void channel_socket_is_up(Socket *socket, Cpu *cpu);
/* Makes the pair spare if both its ends are closed and finished. */
void channel_try_to_retire(Socket *socket);

bool channel_can_progress(const Channel *channel);
void channel_describe_end(const Channel *channel, Side side, EndSummary *end);
