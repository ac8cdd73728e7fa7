/* A listening socket, and its queue of connections that are up and not yet accepted. */
#pragma once

#include "sim/socket/socket.h"

/* The caller sets `binding`, and the rest to zero. */
typedef struct Listener {
    Binding binding;
    Socket *first_queued;
    Socket *last_queued;
    int queued;
    bool closed;
    bool awaited; /* by a task that sleeps in accept */
} Listener;

bool listener_has_room(const Listener *listener);

/* Queues the server's end of a connection that is up. `cpu` is as for task_wake. */
void listener_add(Listener *listener, Socket *socket, Cpu *cpu);

/* The oldest connection. If there is none it returns NULL, and the next will wake the owner. */
Socket *listener_take(Listener *listener);
