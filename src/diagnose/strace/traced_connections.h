/* Joins traced sockets to connections. */
#pragma once

#include "diagnose/analysis/connection.h"
#include "diagnose/strace/sockets.h"

/* For straces without a capture: a CapturedConnection, with no packets, for each of the `sockets`
 * or each pair of them. With a `port` other than 0, only those to or from it. The array frees its
 * elements. */
GPtrArray *traced_connections(const GPtrArray *sockets, int port);

/* The socket that was that end of the connection, or NULL. */
const TracedSocket *traced_end(const GPtrArray *sockets, const CapturedConnection *connection,
                               Side side);

/* How long the program had been waiting when this read returned. `last` may be NULL. */
SimTime traced_wait(const SocketCall *read, const SocketCall *last);
