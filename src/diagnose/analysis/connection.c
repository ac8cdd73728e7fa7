#include "diagnose/analysis/connection.h"

CapturedConnection *captured_connection_new(const SocketAddress *client,
                                            const SocketAddress *server)
{
    CapturedConnection *connection = g_new(CapturedConnection, 1);
    *connection = (CapturedConnection){
        .ends = {*client, *server},
        .on_loopback = socket_addresses_share_host(client, server),
        .stalls = g_array_new(false, false, sizeof(CapturedStall)),
        .glimpse = g_array_new(false, false, sizeof(GlimpsedPacket)),
        .excerpt.writes = g_array_new(false, false, sizeof(CapturedWrite)),
    };
    return connection;
}

void captured_connection_free(CapturedConnection *connection)
{
    g_array_unref(connection->stalls);
    g_array_unref(connection->glimpse);
    g_array_unref(connection->excerpt.writes);
    g_free(connection);
}

SimTime captured_round_trip(const CapturedConnection *connection)
{
    return connection->path[SIDE_CLIENT].echo + connection->path[SIDE_SERVER].echo;
}

bool captured_near(const CapturedConnection *connection, Side side)
{
    const PathEnd *end = &connection->path[side];
    return connection->on_loopback ||
           (end->echo_known && end->echo < captured_round_trip(connection) / 5);
}

SynOptions captured_free_options(const CapturedConnection *connection, Side side)
{
    const Greeting *offer = &connection->greetings[SIDE_CLIENT];
    bool all = side == SIDE_CLIENT || !offer->seen;
    return (SynOptions){.timestamps = all || offer->timestamps,
                        .sack_permitted = all || offer->sack_permitted,
                        .window_scale = all || offer->window_scale != NO_WINDOW_SCALE};
}

int captured_header_bytes(const CapturedConnection *connection)
{
    return connection->ends->ip_version == 6 ? 60 : 40;
}

double captured_repair_share(const CapturedConnection *connection)
{
    const Habits *habits = connection->habits;
    return (double)(habits[SIDE_CLIENT].repairs + habits[SIDE_SERVER].repairs) /
           (double)MAX(habits[SIDE_CLIENT].data_packets + habits[SIDE_SERVER].data_packets, 1);
}

bool captured_one_way(const CapturedConnection *connection)
{
    const Habits *habits = connection->habits;
    return !connection->is_traced && (!habits[SIDE_CLIENT].packets || !habits[SIDE_SERVER].packets);
}

Verdict captured_verdict(const CapturedConnection *connection, const Tally *tally)
{
    Verdict verdict = tally_verdict(tally, connection->on_loopback);
    if ((connection->is_traced || captured_one_way(connection)) &&
        verdict.limit != BOTTLENECK_STALLS) {
        verdict.limit = BOTTLENECK_OTHER;
        verdict.held_by = SEND_LIMIT_NONE;
    }
    return verdict;
}

char *captured_filter(const CapturedConnection *connection)
{
    const SocketAddress *ends = connection->ends;
    const char *field = ends->ip_version == 6 ? "ipv6.addr" : "ip.addr";
    g_autofree char *client = socket_address_ip(&ends[SIDE_CLIENT]);
    return g_strdup_printf("%s == %s && tcp.port == %u && tcp.port == %u", field, client,
                           ends[SIDE_CLIENT].port, ends[SIDE_SERVER].port);
}
