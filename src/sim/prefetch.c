/* With thousands of connections, nearly every packet meets a socket and a process that have left
 * the processor's cache. A link knows which come next, so they are fetched ahead. No result
 * depends on this. */
#include "sim/stall/watch.h"
#include "sim/tcp/tcp.h"
#include "sim/world.h"

enum {
    CACHE_LINE = 64,
    /* Fewer fit in a second-level cache. */
    CONNECTIONS_WORTH_IT = 256,
};

/* These are always inlined, because GCC drops a call to a function that only prefetches. */
G_ALWAYS_INLINE static inline void fetch(const void *start, size_t size)
{
#pragma GCC unroll 32
    for (size_t offset = 0; offset < size; offset += CACHE_LINE)
        __builtin_prefetch((const char *)start + offset);
    __builtin_prefetch((const char *)start + size - 1);
}

G_ALWAYS_INLINE static inline void fetch_ends_of(const Ring *ring, size_t item_size)
{
    if (ring->capacity == 0)
        return;
    __builtin_prefetch(ring_at(ring, 0, item_size));
    __builtin_prefetch(ring_at(ring, 2, item_size));
    __builtin_prefetch(ring_at(ring, ring->count, item_size));
}

G_ALWAYS_INLINE static inline void fetch_place_of(const KernelTimer *timer, const Host *host)
{
    if (heap_holds(&timer->node))
        __builtin_prefetch(&host->timers.entries[timer->node.slot]);
}

G_ALWAYS_INLINE static inline void fetch_what_socket_points_to(const Socket *socket)
{
    fetch(process_of(socket->owner), sizeof(Process));
    __builtin_prefetch(socket->watch);
    __builtin_prefetch(&socket_peer(socket)->watch);
    __builtin_prefetch(&socket_peer(socket)->endpoint.sent);
    fetch_ends_of(&socket->receive_queue, sizeof(ReceiveBuffer));
    if (socket->calls != &tcp_calls)
        return;
    fetch_ends_of(&tcp_of(socket)->send.buffers, sizeof(SendBuffer));
    fetch_ends_of(&tcp_of(socket)->send.flight, sizeof(Segment));
    fetch_place_of(&tcp_of(socket)->send.timer, socket->endpoint.host);
    fetch_place_of(&tcp_of(socket)->ack.timer, socket->endpoint.host);
}

G_ALWAYS_INLINE static inline void fetch_what_process_points_to(const Socket *socket)
{
    const Process *process = process_of(socket->owner);
    __builtin_prefetch(socket_peer(socket)->watch);
    __builtin_prefetch(&process->descriptors->socket);
    __builtin_prefetch(process->at.walker.loops);
}

/* Each stage reads only what the one after it fetched when the previous frame arrived. */
static void look_ahead(const Packet *next)
{
    fetch_what_process_points_to(socket_of(next->to));
    const Packet *second = next->next;
    if (!second)
        return;
    fetch_what_socket_points_to(socket_of(second->to));
    const Packet *third = second->next;
    if (!third)
        return;
    fetch(socket_of(third->to), sizeof(TcpSocket));
    packet_prefetch(third->next);
}

void world_plan_prefetching(World *world)
{
    if (world->flow_count >= CONNECTIONS_WORTH_IT)
        world->network.look_ahead = look_ahead;
}
