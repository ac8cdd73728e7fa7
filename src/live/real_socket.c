#include "live/real_socket.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <string.h>
#include <unistd.h>

#include "live/live.h"
#include "model/fields.h"

static bool fail(const RealEnd *end, const char *action, GError **error)
{
    return live_system_error(error, "connections.%s.%s: cannot %s", end->spec->name,
                             side_name(end->side), action);
}

static bool set_congestion(const RealEnd *end, int descriptor, Congestion congestion,
                           GError **error)
{
    /* The model's names are Linux's. */
    const char *name = field_find(&kernel_fields, "congestion", "algorithm")->choices[congestion];
    if (setsockopt(descriptor, IPPROTO_TCP, TCP_CONGESTION, name, strlen(name)) == 0)
        return true;
    return live_system_error(error, "connections.%s.%s: this kernel does not offer %s",
                             end->spec->name, side_name(end->side), name);
}

static bool set_options(const RealEnd *end, int descriptor, const SocketOptions *options,
                        GError **error)
{
    const struct {
        OptionBit bit;
        int level;
        int name;
        int value;
        const char *action;
    } rows[] = {
        {OPTION_SNDBUF, SOL_SOCKET, SO_SNDBUF, (int)options->sndbuf, "set sndbuf"},
        {OPTION_RCVBUF, SOL_SOCKET, SO_RCVBUF, (int)options->rcvbuf, "set rcvbuf"},
        {OPTION_RCVLOWAT, SOL_SOCKET, SO_RCVLOWAT, (int)options->rcvlowat, "set rcvlowat"},
        {OPTION_NOTSENT_LOWAT, IPPROTO_TCP, TCP_NOTSENT_LOWAT, (int)options->notsent_lowat,
         "set notsent_lowat"},
        {OPTION_NODELAY, IPPROTO_TCP, TCP_NODELAY, options->nodelay, "set nodelay"},
        {OPTION_CORK, IPPROTO_TCP, TCP_CORK, options->cork, "set cork"},
        {OPTION_QUICKACK, IPPROTO_TCP, TCP_QUICKACK, options->quickack, "set quickack"},
    };
    bool tcp = end->spec->transport == TRANSPORT_TCP;
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        if (!(options->given & rows[i].bit) || (rows[i].level == IPPROTO_TCP && !tcp))
            continue;
        if (setsockopt(descriptor, rows[i].level, rows[i].name, &rows[i].value, sizeof(int)) != 0)
            return fail(end, rows[i].action, error);
    }
    return !tcp || !(options->given & OPTION_CONGESTION) ||
           set_congestion(end, descriptor, options->congestion, error);
}

bool real_socket_set(RealSocket *socket, const SocketOptions *options, GError **error)
{
    if (real_socket_is_open(socket))
        return set_options(socket->end, real_socket_descriptor(socket), options, error);
    options_add(&socket->early, options);
    return true;
}

static const SocketOptions *own_options(const RealEnd *end)
{
    return &end->spec->ends[end->side].options;
}

static int address_family(const ConnectionSpec *spec)
{
    if (spec->transport == TRANSPORT_UNIX)
        return AF_UNIX;
    return spec->ipv6 ? AF_INET6 : AF_INET;
}

static int new_socket(const RealEnd *end, GError **error)
{
    int type = end->spec->transport == TRANSPORT_UDP ? SOCK_DGRAM : SOCK_STREAM;
    int descriptor = socket(address_family(end->spec), type | SOCK_CLOEXEC, 0);
    if (descriptor < 0) {
        fail(end, "make a socket", error);
        return NO_SOCKET;
    }
    /* The machine's default congestion control may be any, so the model's is always set. */
    if (end->spec->transport != TRANSPORT_TCP ||
        set_congestion(end, descriptor, end->congestion, error))
        return descriptor;
    close(descriptor);
    return NO_SOCKET;
}

/* Port 0 asks for any free port. An empty UNIX address asks for a free name, which is no file. */
static bool bind_to(const RealListener *listener, const char *address)
{
    struct sockaddr_in four = {.sin_family = AF_INET};
    struct sockaddr_in6 six = {.sin6_family = AF_INET6};
    struct sockaddr unnamed = {.sa_family = AF_UNIX};
    switch (address_family(listener->end->spec)) {
    case AF_INET:
        inet_pton(AF_INET, address, &four.sin_addr);
        return bind(listener->descriptor, (struct sockaddr *)&four, sizeof four) == 0;
    case AF_INET6:
        inet_pton(AF_INET6, address, &six.sin6_addr);
        return bind(listener->descriptor, (struct sockaddr *)&six, sizeof six) == 0;
    default:
        return bind(listener->descriptor, &unnamed, sizeof unnamed.sa_family) == 0;
    }
}

static bool note_address(RealListener *listener, int descriptor, struct sockaddr_storage *address)
{
    listener->address_size = sizeof *address;
    return getsockname(descriptor, (struct sockaddr *)address, &listener->address_size) == 0;
}

/* The options come last, because listen() forgets TCP_QUICKACK (inet_csk_listen_start). */
bool real_listener_open(RealListener *listener, const char *address, GError **error)
{
    const RealEnd *end = listener->end;
    const ConnectionSpec *spec = end->spec;
    int descriptor = listener->descriptor = new_socket(end, error);
    if (descriptor == NO_SOCKET)
        return false;
    if (!bind_to(listener, address) || !note_address(listener, descriptor, &listener->address))
        return fail(end, spec->ipv6 ? "bind to an IPv6 address" : "bind", error);
    int backlog = spec->has_backlog ? spec->backlog : G_MAXINT; /* somaxconn caps it */
    if (spec->transport != TRANSPORT_UDP && listen(descriptor, backlog) != 0)
        return fail(end, "listen", error);
    return set_options(end, descriptor, &spec->listener, error) &&
           set_options(end, descriptor, own_options(end), error);
}

void real_listener_release(RealListener *listener)
{
    g_mutex_lock(&listener->end->lock);
    if (--listener->holders == 0 && listener->descriptor != NO_SOCKET) {
        close(listener->descriptor);
        listener->descriptor = NO_SOCKET;
    }
    g_mutex_unlock(&listener->end->lock);
}

/* A listener has its queue's length in place of this count (tcp_get_info). */
int64_t real_listener_queued(RealListener *listener)
{
    struct tcp_info info = {0};
    g_mutex_lock(&listener->end->lock);
    getsockopt(listener->descriptor, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info});
    g_mutex_unlock(&listener->end->lock);
    return info.tcpi_unacked;
}

RealSocket real_socket_unopened(RealEnd *end, RealListener *listener, int copy)
{
    return (RealSocket){end, listener, .opened = {.descriptor = NO_SOCKET, .copy = copy}};
}

static bool connect_to(const RealSocket *socket, const struct sockaddr_storage *address)
{
    return connect(real_socket_descriptor(socket), (const struct sockaddr *)address,
                   socket->listener->address_size) == 0;
}

static Opening failure(const RealSocket *socket, const char *action, GError **error)
{
    if (errno == ECONNREFUSED || errno == ECONNRESET || errno == ETIMEDOUT)
        return OPENING_REFUSED;
    if (errno == EADDRNOTAVAIL)
        return OPENING_NO_PORT;
    if (errno == EAGAIN || errno == ECONNABORTED)
        return OPENING_NOT_YET;
    fail(socket->end, action, error);
    return OPENING_FAILED;
}

Opening real_socket_finish_connecting(RealSocket *client, GError **error)
{
    int descriptor = real_socket_descriptor(client);
    int cause = 0;
    getsockopt(descriptor, SOL_SOCKET, SO_ERROR, &cause, &(socklen_t){sizeof cause});
    fcntl(descriptor, F_SETFL, 0);
    client->connecting = false;
    client->end->established += cause == 0;
    errno = cause;
    return cause == 0 ? OPENING_DONE : failure(client, "connect", error);
}

static bool take_up(RealSocket *socket, int descriptor, GError **error)
{
    real_end_adopt(socket->end, &socket->opened, descriptor);
    return real_socket_set(socket, own_options(socket->end), error) &&
           real_socket_set(socket, &socket->early, error);
}

static Opening open_client(RealSocket *client, GError **error)
{
    RealListener *listener = client->listener;
    Transport transport = client->end->spec->transport;
    int descriptor = new_socket(client->end, error);
    if (descriptor == NO_SOCKET || !take_up(client, descriptor, error))
        return OPENING_FAILED;
    fcntl(descriptor, F_SETFL, O_NONBLOCK);
    if ((!connect_to(client, &listener->address) && errno != EINPROGRESS) ||
        (transport == TRANSPORT_UDP && !note_address(listener, descriptor, &listener->udp_client)))
        return failure(client, "connect", error);
    client->connecting = true;
    return transport == TRANSPORT_TCP ? OPENING_PENDING
                                      : real_socket_finish_connecting(client, error);
}

static Opening open_server(RealSocket *server, GError **error)
{
    RealListener *listener = server->listener;
    if (server->end->spec->transport == TRANSPORT_UDP) {
        real_end_adopt(server->end, &server->opened, listener->descriptor);
        listener->descriptor = NO_SOCKET;
        return connect_to(server, &listener->udp_client) ? OPENING_DONE
                                                         : failure(server, "connect", error);
    }
    int descriptor =
        (int)TEMP_FAILURE_RETRY(accept4(listener->descriptor, NULL, NULL, SOCK_CLOEXEC));
    if (descriptor < 0)
        return failure(server, "accept", error);
    server->end->established++;
    return take_up(server, descriptor, error) ? OPENING_DONE : OPENING_FAILED;
}

Opening real_socket_open(RealSocket *socket, GError **error)
{
    real_socket_close(socket);
    Opening opening =
        socket->end->side == SIDE_CLIENT ? open_client(socket, error) : open_server(socket, error);
    if (opening == OPENING_DONE || opening == OPENING_PENDING)
        socket->early.given = 0;
    else
        real_socket_close(socket);
    return opening;
}

void real_socket_shut(RealSocket *socket)
{
    shutdown(real_socket_descriptor(socket), SHUT_WR);
    socket->is_shut = true;
}

void real_socket_close(RealSocket *socket)
{
    if (real_socket_is_open(socket))
        real_end_close(socket->end, &socket->opened);
    socket->connecting = socket->is_shut = false;
}
