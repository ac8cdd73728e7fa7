/* The kernel's sockets and listeners. */
#pragma once

#include <stdatomic.h>
#include <sys/socket.h>

#include "live/real_end.h"

typedef struct RealListener {
    RealEnd *end;   /* the server's; its lock is held to close `descriptor` */
    int descriptor; /* a UDP server's socket, until it is accepted */
    int holders;    /* the server's copies that may still accept from it */
    struct sockaddr_storage address;
    struct sockaddr_storage udp_client;
    socklen_t address_size;
} RealListener;

/* One thread uses it, for one opening after another. */
typedef struct RealSocket {
    RealEnd *end;
    RealListener *listener; /* that it connects to or accepts from */
    Opened opened;
    bool connecting;
    bool is_shut;        /* for writing */
    SocketOptions early; /* set while no socket was open, and kept for the next */
} RealSocket;

/* Listens at an IP address of the calling thread's namespace, on a port that the kernel picks. */
bool real_listener_open(RealListener *listener, const char *address, GError **error);
/* The last holder to do so closes it. */
void real_listener_release(RealListener *listener);
/* For TCP: how many connections wait to be accepted. */
int64_t real_listener_queued(RealListener *listener);

/* `copy` is its process's. */
RealSocket real_socket_unopened(RealEnd *end, RealListener *listener, int copy);

static inline int real_socket_descriptor(const RealSocket *socket)
{
    return socket->opened.descriptor;
}

static inline bool real_socket_is_open(const RealSocket *socket)
{
    return socket->opened.descriptor != NO_SOCKET;
}

typedef enum {
    OPENING_DONE,
    OPENING_PENDING, /* wait until the socket is writable, and then finish connecting */
    OPENING_REFUSED, /* the server has ended */
    OPENING_NO_PORT, /* earlier openings still hold every port */
    OPENING_NOT_YET, /* a UNIX listener's queue is full, or a non-blocking listener's is empty */
    OPENING_FAILED,  /* `error` is set */
} Opening;

/* Connects or accepts, as the side demands, after closing any earlier opening. */
Opening real_socket_open(RealSocket *socket, GError **error);
Opening real_socket_finish_connecting(RealSocket *client, GError **error);
bool real_socket_set(RealSocket *socket, const SocketOptions *options, GError **error);
void real_socket_shut(RealSocket *socket);
void real_socket_close(RealSocket *socket);
