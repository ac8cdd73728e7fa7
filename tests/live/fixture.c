#include "fixture.h"

#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

static int machine_mtu(void)
{
    struct ifreq device = {.ifr_name = "lo"};
    int handle = socket(AF_INET, SOCK_DGRAM, 0);
    g_assert_no_errno(ioctl(handle, SIOCGIFMTU, &device));
    close(handle);
    return device.ifr_mtu;
}

char *scenario_on_box(const char *members)
{
    char *text =
        g_strdup_printf("{'hosts': {'box': {'kernel': 'linux-7.3', 'loopback_mtu': %d}}, %s}",
                        machine_mtu(), members);
    return g_strdelimit(text, "'", '"');
}

const char *or_nothing(const char *text)
{
    return text ? text : "";
}

char *pair_scenario(const Pair *pair)
{
    g_autofree char *members =
        g_strdup_printf("%s 'connections': {'c': {%s 'client': {%s 'process': 'a'}, 'server': {%s "
                        "'process': 'b'}}},"
                        "'processes': {'a': {%s 'host': 'box', 'program': [%s]},"
                        "              'b': {%s 'host': 'box', 'program': [%s]}}",
                        or_nothing(pair->top), or_nothing(pair->connection),
                        or_nothing(pair->client), or_nothing(pair->server),
                        or_nothing(pair->process), pair->a, or_nothing(pair->process), pair->b);
    return scenario_on_box(members);
}

Outcome *run_pair(const Pair *pair)
{
    g_autofree char *scenario = pair_scenario(pair);
    return STALLSIM_FED(scenario, "live", "-", "--json");
}
