#include "live/real_socket.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/sock_diag.h>
#include <linux/sockios.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "live/live.h"
#include "model/fields.h"

/* The C library's header that names these has an older tcp_info, and clashes with the kernel's. */
enum {
    STATE_ESTABLISHED = 1,
    STATE_FIN_WAIT_1 = 4,
    STATE_FIN_WAIT_2 = 5,
};

static bool fail(const RealSocket *end, const char *action, GError **error)
{
    return live_system_error(error, "connections.%s.%s: cannot %s", end->spec->name,
                             side_name(end->side), action);
}

static bool set_congestion(const RealSocket *end, int descriptor, Congestion congestion,
                           GError **error)
{
    /* The model's names are Linux's. */
    const char *name = field_find(&kernel_fields, "congestion", "algorithm")->choices[congestion];
    if (setsockopt(descriptor, IPPROTO_TCP, TCP_CONGESTION, name, strlen(name)) == 0)
        return true;
    return live_system_error(error, "connections.%s.%s: this kernel does not offer %s",
                             end->spec->name, side_name(end->side), name);
}

static bool set_options(const RealSocket *end, int descriptor, const SocketOptions *options,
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

bool real_socket_set(RealSocket *end, const SocketOptions *options, GError **error)
{
    if (end->descriptor != NO_SOCKET)
        return set_options(end, end->descriptor, options, error);
    options_add(&end->early, options);
    return true;
}

static const SocketOptions *own_options(const RealSocket *end)
{
    return &end->spec->ends[end->side].options;
}

static int address_family(const ConnectionSpec *spec)
{
    if (spec->transport == TRANSPORT_UNIX)
        return AF_UNIX;
    return spec->ipv6 ? AF_INET6 : AF_INET;
}

static int new_socket(const RealSocket *end, GError **error)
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
static bool bind_to(const RealSocket *server, const char *address)
{
    struct sockaddr_in four = {.sin_family = AF_INET};
    struct sockaddr_in6 six = {.sin6_family = AF_INET6};
    struct sockaddr unnamed = {.sa_family = AF_UNIX};
    switch (address_family(server->spec)) {
    case AF_INET:
        inet_pton(AF_INET, address, &four.sin_addr);
        return bind(server->listener, (struct sockaddr *)&four, sizeof four) == 0;
    case AF_INET6:
        inet_pton(AF_INET6, address, &six.sin6_addr);
        return bind(server->listener, (struct sockaddr *)&six, sizeof six) == 0;
    default:
        return bind(server->listener, &unnamed, sizeof unnamed.sa_family) == 0;
    }
}

static bool note_address(RealSocket *end, int descriptor)
{
    end->address_size = sizeof end->address;
    return getsockname(descriptor, (struct sockaddr *)&end->address, &end->address_size) == 0;
}

void real_socket_init(RealSocket ends[2], const Scenario *scenario, int connection)
{
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
        const HostSpec *host = &scenario->hosts[scenario_end_host(scenario, connection, side)];
        ends[side] = (RealSocket){.spec = &scenario->connections[connection],
                                  .side = side,
                                  .congestion = host->kernel.congestion.algorithm,
                                  .peer = &ends[side_other(side)],
                                  .descriptor = NO_SOCKET,
                                  .listener = NO_SOCKET};
        g_mutex_init(&ends[side].lock);
    }
}

/* The options come last, because listen() forgets TCP_QUICKACK (inet_csk_listen_start). */
bool real_socket_listen(RealSocket *server, const char *address, GError **error)
{
    const ConnectionSpec *spec = server->spec;
    server->listener = new_socket(server, error);
    if (server->listener == NO_SOCKET)
        return false;
    if (!bind_to(server, address) || !note_address(server, server->listener))
        return fail(server, spec->ipv6 ? "bind to an IPv6 address" : "bind", error);
    if (spec->transport != TRANSPORT_UDP && listen(server->listener, SOMAXCONN) != 0)
        return fail(server, "listen", error);
    return set_options(server, server->listener, &spec->listener, error) &&
           set_options(server, server->listener, own_options(server), error);
}

void real_socket_stop_listening(RealSocket *end)
{
    if (end->listener != NO_SOCKET)
        close(end->listener);
    end->listener = NO_SOCKET;
}

static void adopt(RealSocket *end, int descriptor)
{
    g_mutex_lock(&end->lock);
    end->descriptor = descriptor;
    g_mutex_unlock(&end->lock);
}

static bool connect_to_peer(const RealSocket *end)
{
    const struct sockaddr *address = (const struct sockaddr *)&end->peer->address;
    return TEMP_FAILURE_RETRY(connect(end->descriptor, address, end->peer->address_size)) == 0;
}

static Opening connect_failure(const RealSocket *client, GError **error)
{
    if (errno == ECONNREFUSED || errno == ECONNRESET || errno == ETIMEDOUT)
        return OPENING_REFUSED;
    if (errno == EADDRNOTAVAIL)
        return OPENING_NO_PORT;
    fail(client, "connect", error);
    return OPENING_FAILED;
}

Opening real_socket_finish_connecting(RealSocket *client, GError **error)
{
    int cause = 0;
    getsockopt(client->descriptor, SOL_SOCKET, SO_ERROR, &cause, &(socklen_t){sizeof cause});
    fcntl(client->descriptor, F_SETFL, 0);
    client->connecting = false;
    errno = cause;
    return cause == 0 ? OPENING_DONE : connect_failure(client, error);
}

static Opening open_client(RealSocket *client, GError **error)
{
    adopt(client, new_socket(client, error));
    if (client->descriptor == NO_SOCKET || !real_socket_set(client, own_options(client), error) ||
        !real_socket_set(client, &client->early, error))
        return OPENING_FAILED;
    bool has_handshake = client->spec->transport == TRANSPORT_TCP;
    if (has_handshake)
        fcntl(client->descriptor, F_SETFL, O_NONBLOCK);
    if (!connect_to_peer(client) && errno != EINPROGRESS)
        return connect_failure(client, error);
    if (client->spec->transport == TRANSPORT_UDP && !note_address(client, client->descriptor))
        return connect_failure(client, error);
    client->connecting = has_handshake;
    return has_handshake ? OPENING_PENDING : OPENING_DONE;
}

static bool open_server(RealSocket *server, GError **error)
{
    if (server->spec->transport == TRANSPORT_UDP) {
        adopt(server, server->listener);
        server->listener = NO_SOCKET;
        return connect_to_peer(server) || fail(server, "connect", error);
    }
    int descriptor = (int)TEMP_FAILURE_RETRY(accept4(server->listener, NULL, NULL, SOCK_CLOEXEC));
    if (descriptor < 0)
        return fail(server, "accept", error);
    adopt(server, descriptor);
    return real_socket_set(server, own_options(server), error) &&
           real_socket_set(server, &server->early, error);
}

Opening real_socket_open(RealSocket *end, GError **error)
{
    real_socket_close(end);
    Opening opening = OPENING_FAILED;
    if (end->side == SIDE_CLIENT)
        opening = open_client(end, error);
    else if (open_server(end, error))
        opening = OPENING_DONE;
    if (opening == OPENING_DONE || opening == OPENING_PENDING)
        end->early.given = 0;
    return opening;
}

static int64_t queue_length(int descriptor, unsigned long question)
{
    int bytes = 0;
    return ioctl(descriptor, question, &bytes) == 0 ? bytes : 0;
}

static void read_tcp(int descriptor, SocketReading *reading)
{
    struct tcp_info info = {0};
    socklen_t size = sizeof info;
    getsockopt(descriptor, IPPROTO_TCP, TCP_INFO, &info, &size);
    reading->counts.segments_out += info.tcpi_segs_out;
    reading->counts.segments_in += info.tcpi_segs_in;
    reading->counts.retransmits += info.tcpi_total_retrans;
    reading->counts.acknowledged += (int64_t)info.tcpi_bytes_acked;
    reading->expects_data = info.tcpi_state == STATE_ESTABLISHED ||
                            info.tcpi_state == STATE_FIN_WAIT_1 ||
                            info.tcpi_state == STATE_FIN_WAIT_2;
    reading->sizes.mss = info.tcpi_snd_mss;
    reading->unacknowledged = queue_length(descriptor, SIOCOUTQ);
}

/* The caller holds the lock. */
static SocketReading read_socket(const RealSocket *end)
{
    SocketReading reading = end->closed;
    if (end->descriptor == NO_SOCKET)
        return reading;
    uint32_t memory[SK_MEMINFO_VARS] = {0};
    socklen_t size = sizeof memory;
    getsockopt(end->descriptor, SOL_SOCKET, SO_MEMINFO, memory, &size);
    reading.sizes.sndbuf = memory[SK_MEMINFO_SNDBUF];
    reading.sizes.rcvbuf = memory[SK_MEMINFO_RCVBUF];
    reading.counts.drops_in += memory[SK_MEMINFO_DROPS];
    reading.unread = queue_length(end->descriptor, SIOCINQ);
    if (end->spec->transport == TRANSPORT_TCP)
        read_tcp(end->descriptor, &reading);
    return reading;
}

SocketReading real_socket_reading(RealSocket *end)
{
    g_mutex_lock(&end->lock);
    SocketReading reading = read_socket(end);
    g_mutex_unlock(&end->lock);
    reading.counts.segments_out += end->datagrams_sent;
    return reading;
}

void real_socket_close(RealSocket *end)
{
    if (end->descriptor == NO_SOCKET)
        return;
    g_mutex_lock(&end->lock);
    end->closed = read_socket(end);
    end->closed.expects_data = false;
    close(end->descriptor);
    end->descriptor = NO_SOCKET;
    g_mutex_unlock(&end->lock);
}
