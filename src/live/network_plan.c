#include "live/network_plan.h"

#include <inttypes.h>

enum {
    /* Preamble, checksum and gap: what a wire carries besides the frame that tc sees. */
    FRAMING = 24,
    /* The bucket holds one frame of the full MTU with its headers, so it never sends a burst. */
    BUCKET_BEYOND_MTU = 100,
    FRAMES_IN_FLIGHT = 1000000,
};

/* Every device has it, so each is its neighbour's too and no ARP is needed. */
#define MAC_ADDRESS "02:00:00:00:00:01"

typedef struct Planner {
    const Scenario *scenario;
    const int *descriptors;
    NetworkPlan *plan;
    int *first_stages; /* by link: its first stage's namespace */
} Planner;

/* One for the cable, one for each switch, and one that reorders. */
int link_stage_count(const LinkSpec *link)
{
    return 1 + (int)link->switches + (link->reorder > 0 && link->reorder_delay > 0);
}

int64_t network_namespace_count(const Scenario *scenario)
{
    int64_t count = scenario->host_count + scenario->router_count;
    for (int i = 0; i < scenario->link_count; i++)
        count += link_stage_count(&scenario->links[i]);
    return count;
}

/* Each end has an address of its own, so that its packets can take exactly the model's route. */
char *network_address(const Scenario *scenario, int connection, Side side)
{
    const ConnectionSpec *spec = &scenario->connections[connection];
    if (spec->hop_count == 0)
        return g_strdup(spec->ipv6 ? "::1" : "127.0.0.1");
    unsigned number = 2 * connection + side + 1;
    if (spec->ipv6)
        return g_strdup_printf("fd00::%x:%x", number >> 16, number & 0xffff);
    return g_strdup_printf("10.%u.%u.%u", number >> 16, number >> 8 & 0xff, number & 0xff);
}

/* A link is a row of namespaces: its first node at position 0, its stages, and its second node. */
static int namespace_at(const Planner *planner, int link, int position)
{
    const LinkSpec *spec = &planner->scenario->links[link];
    if (position == 0 || position > link_stage_count(spec))
        return spec->nodes[position > 0];
    return planner->first_stages[link] + position - 1;
}

/* A pair of veth devices joins two neighbours in that row, and has the same name in both. */
static char *device_name(int link, int position, int other_position)
{
    return g_strdup_printf("l%dv%d", link, MIN(position, other_position));
}

static int64_t microseconds(SimTime time)
{
    return (time + TIME_US / 2) / TIME_US;
}

/* The queue is on the sender's own device, so that TCP Small Queues sees it. */
static void plan_queue(GString *tc, const LinkSpec *link, const char *device)
{
    g_string_append_printf(tc,
                           "qdisc add dev %s root handle 1: tbf rate %" PRId64 "bit burst %" PRId64
                           " overhead %d limit 100000\n"
                           "qdisc add dev %s parent 1:1 ",
                           device, link->bits_per_s, link->mtu + BUCKET_BEYOND_MTU, FRAMING,
                           device);
    switch (link->discipline) {
    case DISCIPLINE_FIFO:
        g_string_append(tc, "pfifo");
        break;
    case DISCIPLINE_FQ_CODEL:
        g_string_append_printf(tc, "fq_codel target %" PRId64 "us interval %" PRId64 "us",
                               microseconds(link->codel_target),
                               microseconds(link->codel_interval));
        break;
    }
    g_string_append_printf(tc, " limit %" PRId64 "\n", link->queue);
}

static void append_share(GString *tc, const char *name, double share)
{
    char percent[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(percent, sizeof percent, "%.10g", 100 * share);
    g_string_append_printf(tc, " %s %s%%", name, percent);
}

/* A bucket lets a frame go when its sending starts, so netem's `rate` adds the sending time. It
 * also keeps jittered frames in order. netem's jitter goes both ways from its delay, and its
 * `reorder` is the share of frames that skip the delay. */
static void plan_stage(GString *tc, const LinkSpec *link, int stage, const char *device)
{
    g_string_append_printf(tc, "qdisc add dev %s root netem limit %d", device, FRAMES_IN_FLIGHT);
    if (stage > link->switches) {
        g_string_append_printf(tc, " delay %" PRId64 "us",
                               MAX(microseconds(link->reorder_delay), 1));
        append_share(tc, "reorder", 1 - link->reorder);
    } else {
        g_string_append_printf(tc, " rate %" PRId64 "bit %d", link->bits_per_s, FRAMING);
    }
    if (stage == 0) {
        g_string_append_printf(tc, " delay %" PRId64 "us %" PRId64 "us",
                               microseconds(link->delay + link->jitter / 2),
                               microseconds(link->jitter / 2));
        append_share(tc, "loss", link->loss);
    }
    g_string_append(tc, "\n");
}

static void plan_link(const Planner *planner, int link)
{
    const LinkSpec *spec = &planner->scenario->links[link];
    int stages = link_stage_count(spec);
    for (int pair = 0; pair <= stages; pair++) {
        g_autofree char *device = device_name(link, pair, pair + 1);
        for (int position = pair; position <= pair + 1; position++) {
            int namespace = namespace_at(planner, link, position);
            const NamespacePlan *inside = &planner->plan->namespaces[namespace];
            g_string_append_printf(planner->plan->devices,
                                   "%s name %s address " MAC_ADDRESS " mtu %" PRId64
                                   " netns /proc/self/fd/%d",
                                   position == pair ? "link add" : " type veth peer", device,
                                   spec->mtu, planner->descriptors[namespace]);
            g_string_append_printf(inside->ip, "link set %s arp off up\n", device);
            if (position == 0 || position > stages)
                plan_queue(inside->tc, spec, device);
            else
                plan_stage(inside->tc, spec, position - 1, device);
        }
        g_string_append(planner->plan->devices, "\n");
    }
}

static void append_route_options(GString *ip, const HostSpec *host)
{
    if (host->route.initcwnd > 0)
        g_string_append_printf(ip, " initcwnd %" PRId64, host->route.initcwnd);
    if (host->route.rto_min > 0)
        g_string_append_printf(ip, " rto_min %" PRId64 "ms", host->route.rto_min / TIME_MS);
    if (host->route.quickack)
        g_string_append(ip, " quickack 1");
}

/* The routes by which the packets of `sender` reach the other end. */
static void plan_routes(const Planner *planner, int connection, Side sender)
{
    const Scenario *scenario = planner->scenario;
    const ConnectionSpec *spec = &scenario->connections[connection];
    int host = scenario_end_host(scenario, connection, sender);
    g_autofree char *source = network_address(scenario, connection, sender);
    g_autofree char *target = network_address(scenario, connection, side_other(sender));
    g_string_append_printf(planner->plan->namespaces[host].ip, "address add %s dev lo%s\n", source,
                           spec->ipv6 ? " nodad" : "");
    for (int i = 0; i < spec->hop_count; i++) {
        Hop hop = connection_hop(spec, sender, i);
        int pairs = link_stage_count(&scenario->links[hop.link]) + 1;
        int step = hop.from == 0 ? 1 : -1;
        for (int position = hop.from * pairs; position != (1 - hop.from) * pairs;
             position += step) {
            int namespace = namespace_at(planner, hop.link, position);
            GString *ip = planner->plan->namespaces[namespace].ip;
            g_autofree char *device = device_name(hop.link, position, position + step);
            g_string_append_printf(ip, "route add %s dev %s", target, device);
            if (namespace == host) {
                g_string_append_printf(ip, " src %s", source);
                append_route_options(ip, &scenario->hosts[host]);
            }
            g_string_append(ip, "\n");
        }
    }
}

/* The kernel's own route to the loopback address gives way to one with the host's options. */
static void plan_loopback_route(const Planner *planner, int connection)
{
    const Scenario *scenario = planner->scenario;
    int host = scenario_end_host(scenario, connection, SIDE_CLIENT);
    if (!host_has_route_options(&scenario->hosts[host]))
        return;
    GString *ip = planner->plan->namespaces[host].ip;
    g_autofree char *address = network_address(scenario, connection, SIDE_CLIENT);
    g_string_append_printf(ip, "route delete local %s dev lo\nroute add local %s dev lo", address,
                           address);
    append_route_options(ip, &scenario->hosts[host]);
    g_string_append(ip, "\n");
}

NetworkPlan *network_plan_new(const Scenario *scenario, const int *descriptors)
{
    int count = (int)network_namespace_count(scenario);
    NetworkPlan *plan = g_new(NetworkPlan, 1);
    *plan = (NetworkPlan){g_string_new(NULL), g_new0(NamespacePlan, count), count};
    for (int i = 0; i < count; i++)
        plan->namespaces[i] = (NamespacePlan){g_string_new(NULL), g_string_new(NULL)};

    g_autofree int *first_stages = g_new0(int, scenario->link_count);
    const Planner planner = {scenario, descriptors, plan, first_stages};
    int next_stage = scenario->host_count + scenario->router_count;
    for (int i = 0; i < scenario->link_count; i++) {
        first_stages[i] = next_stage;
        next_stage += link_stage_count(&scenario->links[i]);
        plan_link(&planner, i);
    }
    for (int i = 0; i < scenario->connection_count; i++) {
        if (scenario->connections[i].hop_count > 0) {
            plan_routes(&planner, i, SIDE_CLIENT);
            plan_routes(&planner, i, SIDE_SERVER);
        } else if (scenario->connections[i].transport == TRANSPORT_TCP) {
            plan_loopback_route(&planner, i);
        }
    }
    return plan;
}

void network_plan_free(NetworkPlan *plan)
{
    for (int i = 0; i < plan->namespace_count; i++) {
        g_string_free(plan->namespaces[i].ip, TRUE);
        g_string_free(plan->namespaces[i].tc, TRUE);
    }
    g_string_free(plan->devices, TRUE);
    g_free(plan->namespaces);
    g_free(plan);
}
