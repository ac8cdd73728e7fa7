/* Warnings about socket options. */
#include "base/arithmetic.h"
#include "scenario/warnings/finder.h"

/* One object of options, and the socket that it is for. */
typedef struct OptionSite {
    const Finder *finder;
    const cJSON *object;
    OptionsPlace place;
    const ConnectionSpec *connection;
    Side side;
    const HostSpec *host;
} OptionSite;

static bool is_on(const OptionSite *site, const char *key)
{
    bool flag = false;
    reader_flag(&site->finder->reader, reader_member(site->object, key), &flag);
    return flag;
}

/* -1 if it is not given. */
static int64_t size_of(const OptionSite *site, const char *key)
{
    int64_t size = -1;
    reader_integer(&site->finder->reader, reader_member(site->object, key),
                   (Range){UNIT_SIZE, 0, INT64_MAX}, &size);
    return size;
}

static void warn(const OptionSite *site, const char *key, const char *effect, const char *cause)
{
    finder_warn(site->finder, reader_member(site->object, key), NULL, effect, cause);
}

static void warn_by_kernel(const OptionSite *site, const char *key, const char *effect,
                           const char *winner)
{
    g_autofree char *cause = kernel_describe(&site->host->kernel, winner);
    finder_warn(site->finder, reader_member(site->object, key), site->host, effect, cause);
}

static void warn_clamped(const OptionSite *site, const char *key, int64_t size, const char *cause)
{
    finder_warn_clamped(site->finder, reader_member(site->object, key), site->host,
                        (Quantity){(double)size, UNIT_SIZE}, cause);
}

/* A server's own options are set again on the accepted socket. */
static bool holds_only_until_handshake(const OptionSite *site)
{
    return site->place == OPTIONS_OF_LISTENER ||
           (site->place == OPTIONS_OF_END && site->side == SIDE_CLIENT);
}

static void check_buffer(const OptionSite *site, const char *key, const char *min_path,
                         const char *max_path)
{
    const KernelModel *kernel = &site->host->kernel;
    int64_t asked = size_of(site, key);
    if (asked < 0 || !finder_is_users(site->finder, reader_member(site->object, key)))
        return;
    int64_t factor = kernel->buffers.doubled ? 2 : 1;
    int64_t min = field_get(kernel_field(min_path), kernel) / factor;
    int64_t max = field_get(kernel_field(max_path), kernel);
    if (site->connection->transport == TRANSPORT_TCP && site->connection->link == NO_LINK &&
        kernel->loopback.route_buffer_mtus > 0 && holds_only_until_handshake(site)) {
        warn_by_kernel(site, key, "is replaced at the handshake", "loopback.route_buffer_mtus");
    } else if (asked > max) {
        g_autofree char *cause = kernel_describe(kernel, max_path);
        warn_clamped(site, key, max, cause);
    } else if (asked < min) {
        g_autofree char *least = kernel_describe(kernel, min_path);
        g_autofree char *cause =
            g_strconcat(least, factor > 1 ? " and buffers.doubled is true" : "", NULL);
        warn_clamped(site, key, min, cause);
    }
}

/* Whether nothing can have set the option on the socket before this object does. */
static bool comes_first(const OptionSite *site, OptionBit option)
{
    return holds_only_until_handshake(site) ||
           (site->place == OPTIONS_OF_END && !(site->connection->listener.given & option));
}

static void check_low_water(const OptionSite *site)
{
    const KernelModel *kernel = &site->host->kernel;
    bool is_halved = kernel->read.wake_at_low_water;
    int64_t asked = size_of(site, "rcvbuf");
    int64_t buffer =
        greatest(least(asked, kernel->buffers.receive_max) * (kernel->buffers.doubled ? 2 : 1),
                 kernel->buffers.receive_min);
    const char *winner = "the buffer that rcvbuf gives";
    if (asked < 0) {
        if (!comes_first(site, OPTION_RCVBUF) || (!is_halved && !holds_only_until_handshake(site)))
            return;
        buffer = is_halved ? kernel->buffers.receive_ceiling : kernel->buffers.receive_default;
        winner = is_halved ? "buffers.receive_ceiling" : "buffers.receive_default";
    }
    int64_t most = is_halved ? buffer / 2 : buffer;
    if (most < 1 || size_of(site, "rcvlowat") <= most)
        return;
    g_autofree char *cause =
        g_strconcat("it is limited to ", is_halved ? "half of " : "", winner, NULL);
    warn_clamped(site, "rcvlowat", most, cause);
}

static void check_tcp(const OptionSite *site, const HostUse *host)
{
    const KernelModel *kernel = &site->host->kernel;
    if (!reader_is_word(reader_member(site->object, "congestion"), "reno"))
        finder_warn_unread(site->finder, site->object, "socket", "congestion", host);
    check_low_water(site);
    if (site->place == OPTIONS_OF_LISTENER && !kernel->options.inherit_nodelay) {
        if (is_on(site, "nodelay"))
            warn_by_kernel(site, "nodelay", NO_EFFECT, "options.inherit_nodelay");
        if (is_on(site, "cork"))
            warn_by_kernel(site, "cork", NO_EFFECT, "options.inherit_nodelay");
    } else if (kernel->options.cork_excludes_nodelay && is_on(site, "nodelay") &&
               is_on(site, "cork") && comes_first(site, OPTION_CORK)) {
        warn_by_kernel(site, "cork", NO_EFFECT " beside nodelay", "options.cork_excludes_nodelay");
    }
}

void find_in_options(const Finder *finder, const cJSON *object, EndRef end, OptionsPlace place)
{
    const HostUse *host =
        &finder->hosts[scenario_end_host(finder->scenario, end.connection, end.side)];
    const ConnectionSpec *connection = &finder->scenario->connections[end.connection];
    const OptionSite site = {finder, object, place, connection, end.side, host->spec};
    bool is_udp = connection->transport == TRANSPORT_UDP;

    if (is_udp && connection->link == NO_LINK)
        warn(&site, "sndbuf", "limits nothing", "loopback frees a udp datagram at once");
    else
        check_buffer(&site, "sndbuf", "buffers.send_min", "buffers.send_max");
    if (connection->transport == TRANSPORT_UNIX)
        warn(&site, "rcvbuf", "limits nothing", "a unix socket is limited by its writer's sndbuf");
    else
        check_buffer(&site, "rcvbuf", "buffers.receive_min", "buffers.receive_max");

    if (connection->transport == TRANSPORT_TCP) {
        check_tcp(&site, host);
        return;
    }
    const char *cause = is_udp ? "the connection's type is udp" : "the connection's type is unix";
    if (is_on(&site, "nodelay"))
        warn(&site, "nodelay", NO_EFFECT, cause);
    if (is_on(&site, "quickack"))
        warn(&site, "quickack", NO_EFFECT, cause);
    if (is_udp && size_of(&site, "rcvlowat") > 1)
        warn(&site, "rcvlowat", NO_EFFECT, cause);
}
