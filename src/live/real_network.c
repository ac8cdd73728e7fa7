#include "live/real_network.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "live/live.h"
#include "live/namespace.h"
#include "live/network_plan.h"

/* Debian keeps tc outside an ordinary user's PATH. */
static char *find_tool(const char *name, GError **error)
{
    static const char *const prefixes[] = {"", "/usr/sbin/", "/sbin/"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        g_autofree char *wanted = g_strconcat(prefixes[i], name, NULL);
        char *found = g_find_program_in_path(wanted);
        if (found)
            return found;
    }
    g_set_error(error, LIVE_ERROR, LIVE_ERROR_SYSTEM,
                "links and route options need the program %s, which is missing; install iproute2",
                name);
    return NULL;
}

/* Runs `lines` in the calling thread's namespace. */
static bool run_batch(const char *tool, const char *lines, GError **error)
{
    if (!*lines)
        return true;
    g_autofree char *program = find_tool(tool, error);
    if (!program)
        return false;
    int batch = memfd_create("batch", 0);
    if (batch < 0 || dprintf(batch, "%s", lines) < 0)
        return live_system_error(error, "cannot write the commands for %s", tool);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", batch);
    g_autofree char *said = NULL;
    int status = 0;
    bool ran = g_spawn_sync(NULL, (char *[]){program, "-batch", path, NULL}, NULL,
                            G_SPAWN_LEAVE_DESCRIPTORS_OPEN | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL,
                            NULL, &said, &status, error);
    close(batch);
    if (ran && status != 0)
        g_set_error(error, LIVE_ERROR, LIVE_ERROR_SYSTEM, "cannot build the network; %s says: %s",
                    tool, g_strdelimit(g_strstrip(said), "\n", ' '));
    return ran && status == 0;
}

static bool uses_fq_codel(const Scenario *scenario)
{
    for (int i = 0; i < scenario->link_count; i++) {
        if (scenario->links[i].discipline == DISCIPLINE_FQ_CODEL)
            return true;
    }
    return false;
}

/* After a failure, tries each part of the kernel alone, and names all that are missing. */
static void name_missing_parts(const Scenario *scenario, GError **error)
{
    const struct {
        const char *name;
        const char *tool;
        const char *trial;
        bool needed;
    } parts[] = {
        {"veth (CONFIG_VETH)", "ip", "link add type veth", true},
        {"tbf (CONFIG_NET_SCH_TBF)", "tc",
         "qdisc replace dev lo root tbf rate 1mbit burst 2000 limit 2000", true},
        {"netem (CONFIG_NET_SCH_NETEM)", "tc", "qdisc replace dev lo root netem", true},
        {"fq_codel (CONFIG_NET_SCH_FQ_CODEL)", "tc", "qdisc replace dev lo root fq_codel",
         uses_fq_codel(scenario)},
    };
    /* If the tools fail even at these, the kernel's parts are not the cause. */
    if (namespace_new(NULL) == NO_NAMESPACE || !run_batch("ip", "link set lo up", NULL) ||
        !run_batch("tc", "qdisc show", NULL))
        return;
    g_autoptr(GString) missing = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (parts[i].needed && !run_batch(parts[i].tool, parts[i].trial, NULL))
            g_string_append_printf(missing, "%s%s", missing->len ? " and " : "", parts[i].name);
    }
    if (missing->len == 0)
        return;
    g_clear_error(error);
    g_set_error(error, LIVE_ERROR, LIVE_ERROR_SYSTEM,
                "links need %s, which this kernel lacks or cannot load; in stallsim's source, "
                "`./dev lab` runs live on a kernel that has all it needs",
                missing->str);
}

static bool links_carry_ipv6(const Scenario *scenario)
{
    for (int i = 0; i < scenario->connection_count; i++) {
        if (scenario->connections[i].ipv6 && scenario->connections[i].hop_count > 0)
            return true;
    }
    return false;
}

/* Sets up IP in the new namespace that the calling thread is in, before it has links. */
static bool prepare_for_links(bool forwards, bool ipv6, GError **error)
{
    const char *ttl = G_STRINGIFY(NETWORK_TTL);
    const char *forwarding = forwards ? "1" : "0";
    /* A new namespace copies the machine's filter, which stages without addresses would trip. */
    bool ready = kernel_file_write("/proc/sys/net/ipv4/conf/all/rp_filter", "0") &&
                 kernel_file_write("/proc/sys/net/ipv4/conf/default/rp_filter", "0") &&
                 kernel_file_write("/proc/sys/net/ipv4/ip_forward", forwarding) &&
                 kernel_file_write("/proc/sys/net/ipv4/ip_default_ttl", ttl);
    if (!ready)
        return live_system_error(error, "links need to write to /proc/sys/net in a namespace");
    if (!ipv6) {
        /* Its announcements would share the links. This fails only on a kernel without it. */
        kernel_file_write("/proc/sys/net/ipv6/conf/default/disable_ipv6", "1");
        return true;
    }
    return (kernel_file_write("/proc/sys/net/ipv6/conf/all/forwarding", forwarding) &&
            kernel_file_write("/proc/sys/net/ipv6/conf/default/router_solicitations", "0") &&
            kernel_file_write("/proc/sys/net/ipv6/conf/default/hop_limit", ttl)) ||
           live_system_error(error, "cannot set up IPv6 on the links");
}

static bool make_namespaces(const Scenario *scenario, int *descriptors, int count, GError **error)
{
    bool ipv6 = links_carry_ipv6(scenario);
    for (int i = 0; i < count; i++) {
        bool is_host = i < scenario->host_count;
        descriptors[i] = namespace_new(error);
        if (descriptors[i] == NO_NAMESPACE ||
            (scenario->link_count > 0 && !prepare_for_links(!is_host, ipv6, error)))
            return false;
        if (is_host && !loopback_raise(scenario->hosts[i].kernel.loopback.mtu))
            return live_system_error(error, "hosts.%s: cannot set up its loopback",
                                     scenario->hosts[i].name);
    }
    return true;
}

static bool follow_plan(const Scenario *scenario, const int *descriptors, GError **error)
{
    g_autoptr(NetworkPlan) plan = network_plan_new(scenario, descriptors);
    bool built = run_batch("ip", plan->devices->str, error);
    for (int i = 0; built && i < plan->namespace_count; i++)
        built = namespace_enter(descriptors[i], error) &&
                run_batch("tc", plan->namespaces[i].tc->str, error) &&
                run_batch("ip", plan->namespaces[i].ip->str, error);
    if (!built && scenario->link_count > 0)
        name_missing_parts(scenario, error);
    return built;
}

/* NULL if the scenario has nothing of the kind. */
static const char *what_needs_a_namespace(const Scenario *scenario)
{
    if (scenario->link_count > 0)
        return "a link";
    if (scenario->host_count + scenario->router_count > 1)
        return "a second host or a router";
    if (scenario->hosts[0].sysctl_count > 0)
        return "a sysctl";
    return host_has_route_options(&scenario->hosts[0]) ? "a route option" : NULL;
}

static bool machine_will_do(const Scenario *scenario, const char *refusal, GError **error)
{
    const char *need = what_needs_a_namespace(scenario);
    if (need) {
        g_set_error(error, LIVE_ERROR, LIVE_ERROR_SYSTEM,
                    "%s needs a network namespace, which this system refuses (%s)", need, refusal);
        return false;
    }
    int64_t wanted = scenario->hosts[0].kernel.loopback.mtu;
    int mtu = loopback_mtu();
    if (mtu == 0)
        return live_system_error(error, "cannot find the loopback device");
    if (mtu != wanted)
        g_set_error(error, LIVE_ERROR, LIVE_ERROR_SYSTEM,
                    "a loopback MTU of %" G_GINT64_FORMAT " needs a network namespace, which this "
                    "system refuses (%s); to use the machine's own loopback, add "
                    "--set 'hosts.*.loopback_mtu=%d'",
                    wanted, refusal, mtu);
    return mtu == wanted;
}

int *real_network_build(const Scenario *scenario, GError **error)
{
    int count = (int)network_namespace_count(scenario);
    g_autofree int *descriptors = g_new0(int, count);
    descriptors[0] = NO_NAMESPACE;
    const char *refusal = namespace_refusal();
    bool built = refusal ? machine_will_do(scenario, refusal, error)
                         : namespace_enter_first(error) &&
                               make_namespaces(scenario, descriptors, count, error) &&
                               follow_plan(scenario, descriptors, error);
    return built ? g_steal_pointer(&descriptors) : NULL;
}
