#include "diagnose/capture/segment.h"

#include <arpa/inet.h>
#include <glib.h>
#include <string.h>

char *socket_address_ip(const SocketAddress *address)
{
    char text[INET6_ADDRSTRLEN];
    int family = address->ip_version == 6 ? AF_INET6 : AF_INET;
    return g_strdup(inet_ntop(family, address->ip, text, sizeof text));
}

char *socket_address_text(const SocketAddress *address)
{
    if (address->ip_version == 0)
        return g_strdup("unknown");
    g_autofree char *ip = socket_address_ip(address);
    return g_strdup_printf(address->ip_version == 6 ? "[%s]:%u" : "%s:%u", ip, address->port);
}

bool socket_address_equal(const SocketAddress *first, const SocketAddress *second)
{
    return memcmp(first, second, sizeof *first) == 0;
}

bool socket_address_is_loopback(const SocketAddress *address)
{
    return address->ip_version == 4
               ? address->ip[0] == IN_LOOPBACKNET
               : memcmp(address->ip, &in6addr_loopback, sizeof address->ip) == 0;
}

bool socket_addresses_share_host(const SocketAddress *first, const SocketAddress *second)
{
    return memcmp(first->ip, second->ip, sizeof first->ip) == 0 ||
           socket_address_is_loopback(first);
}
