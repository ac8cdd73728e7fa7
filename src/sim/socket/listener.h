/* A listening socket, with its queues of connections that are half open and that are up and not yet
 * accepted. Several processes may accept from one. */
#pragma once

#include "sim/socket/socket.h"

/* The caller sets `binding` and `holders`, calls listener_listen, and sets the rest to zero. */
typedef struct Listener {
    Binding binding;
    Socket *first_queued;
    Socket *last_queued;
    GQueue acceptors; /* of the Tasks that wait for a connection, the longest first */
    int backlog;
    int queued;
    int half_open;
    int young;   /* those half open whose SYN-ACK has not timed out */
    int holders; /* the processes that have it open */
    bool closed;
} Listener;

void listener_listen(Listener *listener, const ConnectionSpec *spec);

bool listener_has_room(const Listener *listener);

/* Queues the server's end of a connection that is up. `cpu` is as for task_wake. */
void listener_add(Listener *listener, Socket *socket, Cpu *cpu);

/* The oldest connection, or NULL. */
Socket *listener_take(Listener *listener);

/* A coming connection may wake the task. `entry` is the caller's, and all zeros at first. */
void listener_await(Listener *listener, GList *entry, Task *task);
void listener_stop_awaiting(Listener *listener, GList *entry);
