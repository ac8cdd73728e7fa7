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

static void warn(const OptionSite *site, const char *key, Finding finding)
{
    bool names_kernel = finding.terms || !finding.effect;
    finder_warn(site->finder, reader_member(site->object, key), names_kernel ? site->host : NULL,
                finding);
}

static void warn_if_on(const OptionSite *site, const char *key, Finding finding)
{
    if (is_on(site, key))
        warn(site, key, finding);
}

/* False for a server's own options, which are set again on the accepted socket. */
static bool is_set_only_before_handshake(const OptionSite *site)
{
    return site->place == OPTIONS_OF_LISTENER ||
           (site->place == OPTIONS_OF_END && site->side == SIDE_CLIENT);
}

static void check_buffer(const OptionSite *site, const char *key, const char *min_path,
                         const char *max_path)
{
    const KernelModel *kernel = &site->host->kernel;
    int64_t asked = size_of(site, key);
    if (asked < 0)
        return;
    int64_t min = field_get(kernel_field(min_path), kernel) / (kernel->buffers.doubled ? 2 : 1);
    int64_t max = field_get(kernel_field(max_path), kernel);
    g_autofree char *min_terms =
        g_strconcat(min_path, kernel->buffers.doubled ? " buffers.doubled" : "", NULL);
    if (site->connection->transport == TRANSPORT_TCP && site->connection->link == NO_LINK &&
        kernel->loopback.route_buffer_mtus > 0 && is_set_only_before_handshake(site))
        warn(site, key,
             (Finding){"is replaced at the handshake", .terms = "loopback.route_buffer_mtus"});
    else if (asked > max)
        warn(site, key, (Finding){.acts_as = {(double)max, UNIT_SIZE}, .terms = max_path});
    else if (asked < min)
        warn(site, key, (Finding){.acts_as = {(double)min, UNIT_SIZE}, .terms = min_terms});
}

/* Whether nothing can have set the option on the socket before this object does. */
static bool comes_first(const OptionSite *site, OptionBit option)
{
    return is_set_only_before_handshake(site) ||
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
        if (!comes_first(site, OPTION_RCVBUF) ||
            (!is_halved && !is_set_only_before_handshake(site)))
            return;
        buffer = is_halved ? kernel->buffers.receive_ceiling : kernel->buffers.receive_default;
        winner = is_halved ? "buffers.receive_ceiling" : "buffers.receive_default";
    }
    int64_t most = is_halved ? buffer / 2 : buffer;
    if (most < 1 || size_of(site, "rcvlowat") <= most)
        return;
    g_autofree char *cause =
        g_strconcat("it is limited to ", is_halved ? "half of " : "", winner, NULL);
    warn(site, "rcvlowat", (Finding){.acts_as = {(double)most, UNIT_SIZE}, .reason = cause});
}

static void check_tcp(const OptionSite *site, const HostUse *host)
{
    const KernelModel *kernel = &site->host->kernel;
    if (!reader_is_word(reader_member(site->object, "congestion"), "reno"))
        finder_warn_unread(site->finder, site->object, "socket", "congestion", host);
    check_low_water(site);
    if (site->place == OPTIONS_OF_LISTENER && !kernel->options.inherit_nodelay) {
        const Finding not_inherited = {NO_EFFECT, .terms = "options.inherit_nodelay"};
        warn_if_on(site, "nodelay", not_inherited);
        warn_if_on(site, "cork", not_inherited);
    } else if (kernel->options.cork_excludes_nodelay && is_on(site, "nodelay") &&
               comes_first(site, OPTION_CORK)) {
        warn_if_on(
            site, "cork",
            (Finding){NO_EFFECT " beside nodelay", .terms = "options.cork_excludes_nodelay"});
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
        warn(&site, "sndbuf",
             (Finding){"limits nothing", .reason = "loopback frees a udp datagram at once"});
    else
        check_buffer(&site, "sndbuf", "buffers.send_min", "buffers.send_max");
    if (connection->transport == TRANSPORT_UNIX)
        warn(&site, "rcvbuf",
             (Finding){"limits nothing",
                       .reason = "a unix socket is limited by its writer's sndbuf"});
    else
        check_buffer(&site, "rcvbuf", "buffers.receive_min", "buffers.receive_max");

    if (connection->transport == TRANSPORT_TCP) {
        check_tcp(&site, host);
        return;
    }
    const Finding not_tcp = {NO_EFFECT, .reason = is_udp ? "the connection's type is udp"
                                                         : "the connection's type is unix"};
    warn_if_on(&site, "nodelay", not_tcp);
    warn_if_on(&site, "quickack", not_tcp);
    if (is_udp && size_of(&site, "rcvlowat") > 1)
        warn(&site, "rcvlowat", not_tcp);
}
