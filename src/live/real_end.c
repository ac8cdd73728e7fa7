#include "live/real_end.h"

#include <linux/sock_diag.h>
#include <linux/sockios.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* The C library's header that names these has an older tcp_info, and clashes with the kernel's. */
enum {
    STATE_ESTABLISHED = 1,
    STATE_FIN_WAIT_1 = 4,
    STATE_FIN_WAIT_2 = 5,
};

void real_end_init(RealEnd *end, const Scenario *scenario, int connection, Side side)
{
    const HostSpec *host = &scenario->hosts[scenario_end_host(scenario, connection, side)];
    *end = (RealEnd){.spec = &scenario->connections[connection],
                     .side = side,
                     .congestion = host->kernel.congestion.algorithm,
                     .closed.sized_copy = G_MAXINT};
    g_mutex_init(&end->lock);
}

void real_end_adopt(RealEnd *end, Opened *opened, int descriptor)
{
    *opened = (Opened){.link.data = opened, .descriptor = descriptor, .copy = opened->copy};
    g_mutex_lock(&end->lock);
    g_queue_push_tail_link(&end->open, &opened->link);
    g_mutex_unlock(&end->lock);
}

static int64_t queue_length(int descriptor, unsigned long question)
{
    int bytes = 0;
    return ioctl(descriptor, question, &bytes) == 0 ? bytes : 0;
}

int64_t count_unread(int descriptor)
{
    return queue_length(descriptor, SIOCINQ);
}

int64_t count_unacknowledged(int descriptor)
{
    return queue_length(descriptor, SIOCOUTQ);
}

/* All zeros for a socket that is not TCP. */
static struct tcp_info ask_tcp(int descriptor)
{
    struct tcp_info info = {0};
    getsockopt(descriptor, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info});
    return info;
}

static EndTotals read_totals(const Opened *opened)
{
    uint32_t memory[SK_MEMINFO_VARS] = {0};
    getsockopt(opened->descriptor, SOL_SOCKET, SO_MEMINFO, memory, &(socklen_t){sizeof memory});
    struct tcp_info info = ask_tcp(opened->descriptor);
    return (EndTotals){
        .counts = {.bytes_read = opened->bytes_read,
                   .segments_out = info.tcpi_segs_out + opened->datagrams_sent,
                   .segments_in = info.tcpi_segs_in,
                   .retransmits = info.tcpi_total_retrans,
                   .drops_in = memory[SK_MEMINFO_DROPS],
                   .acknowledged = (int64_t)info.tcpi_bytes_acked},
        .sizes = {.sndbuf = memory[SK_MEMINFO_SNDBUF],
                  .rcvbuf = memory[SK_MEMINFO_RCVBUF],
                  .mss = info.tcpi_snd_mss},
        .sized_copy = opened->copy,
    };
}

static void add_totals(EndTotals *sum, EndTotals later)
{
    sum->counts.bytes_read += later.counts.bytes_read;
    sum->counts.segments_out += later.counts.segments_out;
    sum->counts.segments_in += later.counts.segments_in;
    sum->counts.retransmits += later.counts.retransmits;
    sum->counts.drops_in += later.counts.drops_in;
    sum->counts.acknowledged += later.counts.acknowledged;
    if (later.sized_copy <= sum->sized_copy) {
        sum->sizes = later.sizes;
        sum->sized_copy = later.sized_copy;
    }
}

/* The system calls are outside the lock, which all the copies share. */
void real_end_close(RealEnd *end, Opened *opened)
{
    EndTotals last = read_totals(opened);
    g_mutex_lock(&end->lock);
    add_totals(&end->closed, last);
    g_queue_unlink(&end->open, &opened->link);
    g_mutex_unlock(&end->lock);
    close(opened->descriptor);
    opened->descriptor = NO_SOCKET;
}

EndTotals real_end_totals(RealEnd *end)
{
    g_mutex_lock(&end->lock);
    EndTotals totals = end->closed;
    for (const GList *link = end->open.head; link; link = link->next)
        add_totals(&totals, read_totals(link->data));
    g_mutex_unlock(&end->lock);
    return totals;
}

/* IPv4 and IPv6 keep the port in the same place. It is 0 if the socket has no such address. */
static int port_of(int descriptor, bool own)
{
    struct sockaddr_in6 address = {0};
    socklen_t size = sizeof address;
    if (own)
        getsockname(descriptor, (struct sockaddr *)&address, &size);
    else
        getpeername(descriptor, (struct sockaddr *)&address, &size);
    return address.sin6_port;
}

static SocketState read_state(int descriptor, Side side)
{
    struct tcp_info info = ask_tcp(descriptor);
    return (SocketState){
        .client_port = port_of(descriptor, side == SIDE_CLIENT),
        .server_port = port_of(descriptor, side == SIDE_SERVER),
        .unacknowledged = count_unacknowledged(descriptor),
        .unread = count_unread(descriptor),
        .has_flight = info.tcpi_unacked > 0,
        .expects_data = info.tcpi_state == STATE_ESTABLISHED ||
                        info.tcpi_state == STATE_FIN_WAIT_1 || info.tcpi_state == STATE_FIN_WAIT_2,
    };
}

GArray *real_end_states(RealEnd *end)
{
    GArray *states = g_array_new(FALSE, FALSE, sizeof(SocketState));
    g_mutex_lock(&end->lock);
    for (const GList *link = end->open.head; link; link = link->next) {
        SocketState state = read_state(((const Opened *)link->data)->descriptor, end->side);
        if (state.client_port != 0 && state.server_port != 0)
            g_array_append_val(states, state);
    }
    g_mutex_unlock(&end->lock);
    return states;
}
