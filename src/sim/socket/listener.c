#include "sim/socket/listener.h"

enum {
    TRADITIONAL_SOMAXCONN = 128
};

/* Clients that do not connect by a step all do so in the same instant, which no real ones would.
 * So only a backlog that the scenario gives holds them up. */
void listener_listen(Listener *listener, const ConnectionSpec *spec)
{
    int64_t most = listener->binding.stack->host->kernel->handshake.somaxconn;
    if (most == 0)
        most = TRADITIONAL_SOMAXCONN;
    if (spec->has_backlog)
        listener->backlog = (int)least(spec->backlog, most);
    else
        listener->backlog = spec->ends[SIDE_CLIENT].opened_by_program ? (int)most : G_MAXINT;
}

/* Linux (sk_acceptq_is_full) and BSD (sonewconn) refuse only once the limit has been passed. */
bool listener_has_room(const Listener *listener)
{
    switch (listener->binding.stack->host->kernel->handshake.accept_queue) {
    case ACCEPT_QUEUE_BACKLOG:
        return listener->queued < greatest(listener->backlog, 1);
    case ACCEPT_QUEUE_ONE_MORE:
        return listener->queued <= listener->backlog;
    case ACCEPT_QUEUE_HALF_MORE:
        return listener->queued <= 3 * (int64_t)listener->backlog / 2;
    }
    g_assert_not_reached();
}

/* Linux (inet_csk_wait_for_connect, EPOLLEXCLUSIVE) wakes one sleeper for each connection. */
static void wake_one_acceptor(Listener *listener, Cpu *cpu)
{
    for (GList *entry; (entry = g_queue_pop_head_link(&listener->acceptors));) {
        Task *task = g_steal_pointer(&entry->data);
        if (task->state == PROCESS_BLOCKED) {
            task_wake(task, cpu);
            return;
        }
    }
}

void listener_add(Listener *listener, Socket *socket, Cpu *cpu)
{
    socket->next_queued = NULL;
    if (listener->queued++ == 0)
        listener->first_queued = socket;
    else
        listener->last_queued->next_queued = socket;
    listener->last_queued = socket;
    wake_one_acceptor(listener, cpu);
}

Socket *listener_take(Listener *listener)
{
    if (listener->queued == 0)
        return NULL;
    Socket *socket = listener->first_queued;
    listener->first_queued = socket->next_queued;
    listener->queued--;
    return socket;
}

void listener_await(Listener *listener, GList *entry, Task *task)
{
    if (entry->data)
        return;
    entry->data = task;
    g_queue_push_tail_link(&listener->acceptors, entry);
}

void listener_stop_awaiting(Listener *listener, GList *entry)
{
    if (g_steal_pointer(&entry->data))
        g_queue_unlink(&listener->acceptors, entry);
}
