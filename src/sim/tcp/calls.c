/* TCP as a type of socket: its options, and the table of its calls. */
#include "sim/stall/stall.h"
#include "sim/tcp/tcp.h"

/* Linux (tcp_setsockopt): TCP_QUICKACK is an action, not a mode. The next prompt reply undoes it.
 */
static void set_quickack(Socket *socket, bool on)
{
    TcpAckState *ack = &socket->tcp.ack;
    ack->pingpong = on ? 0 : (int)socket->kernel->ack.pingpong_threshold;
    if (on && ack->owed) {
        ack->pushed = true;
        tcp_acknowledge_read(socket, 1);
    }
}

static void options_changed(Socket *socket, const SocketOptions *changed)
{
    if (changed->given & OPTION_RCVLOWAT)
        tcp_apply_rcvlowat(socket);
    if (changed->given & OPTION_QUICKACK)
        set_quickack(socket, changed->quickack);
    if (socket->tcp.phase != TCP_ESTABLISHED)
        return;
    bool nodelay_on = (changed->given & OPTION_NODELAY) && changed->nodelay && socket->nodelay;
    bool cork_off = (changed->given & OPTION_CORK) && !changed->cork;
    if (!nodelay_on && !cork_off)
        return;
    /* Setting TCP_NODELAY flushes what is there, even under a cork. */
    socket->tcp.send.skip_nagle_once = socket->nodelay;
    tcp_push(socket, PUSH_PLAIN);
}

static void note_loss(Endpoint *endpoint, const Packet *packet, Reason reason)
{
    stall_note_drop(socket_of(endpoint), packet, reason);
}

static void release_clone(Endpoint *endpoint, int32_t charge, Cpu *cpu)
{
    tcp_release_clone(socket_of(endpoint), charge, cpu);
}

/* Probing a window that nobody will open is no progress. */
static bool can_progress(const Socket *socket)
{
    const Socket *peer = socket_peer(socket);
    const TcpSender *send = &socket->tcp.send;
    if (!timer_running(&send->timer))
        return false;
    if (socket->tcp.phase != TCP_ESTABLISHED || peer->tcp.phase != TCP_ESTABLISHED)
        return channel_has_room_to_listen(socket->channel);
    return peer->closed || peer->tcp.receive.nxt > send->una || tcp_would_take_data(peer);
}

const TransportCalls tcp_calls = {
    .connect = tcp_connect,
    .write = tcp_write,
    .read = tcp_read,
    .drain = tcp_drain,
    .shutdown = tcp_shutdown,
    .options_changed = options_changed,
    .is_finished = tcp_is_finished,
    .can_progress = can_progress,
    .hooks = {.input = tcp_input, .release = release_clone, .lost = note_loss},
};
