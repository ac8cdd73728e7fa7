#include "sim/socket/listener.h"

/* The traditional SOMAXCONN. */
enum {
    LISTEN_BACKLOG = 128
};

bool listener_has_room(const Listener *listener)
{
    return listener->queued < LISTEN_BACKLOG;
}

void listener_add(Listener *listener, Socket *socket, Cpu *cpu)
{
    socket->next_queued = NULL;
    if (listener->queued++ == 0)
        listener->first_queued = socket;
    else
        listener->last_queued->next_queued = socket;
    listener->last_queued = socket;
    if (listener->awaited)
        task_wake(listener->binding.owner, cpu);
    listener->awaited = false;
}

Socket *listener_take(Listener *listener)
{
    listener->awaited = listener->queued == 0;
    if (listener->awaited)
        return NULL;
    Socket *socket = listener->first_queued;
    listener->first_queued = socket->next_queued;
    listener->queued--;
    return socket;
}
