/* The commands of iproute2 that build a scenario's network. docs/lab.md describes the result.
 *
 * Each node has a network namespace, and so has each stage of a link: a place on the way in which
 * netem delays the frames. Namespaces are numbered as nodes are, and the stages' follow. */
#pragma once

#include <glib.h>

#include "model/scenario.h"

/* Every stage takes one off, as a router does. */
#define NETWORK_TTL 255

/* Lines for `ip -batch` and `tc -batch`. */
typedef struct NamespacePlan {
    GString *ip;
    GString *tc;
} NamespacePlan;

typedef struct NetworkPlan {
    GString *devices; /* for `ip -batch`, before the rest and in any of the namespaces */
    NamespacePlan *namespaces;
    int namespace_count;
} NetworkPlan;

static inline bool host_has_route_options(const HostSpec *host)
{
    return host->route.initcwnd > 0 || host->route.rto_min > 0 || host->route.quickack;
}

int link_stage_count(const LinkSpec *link);
int64_t network_namespace_count(const Scenario *scenario);

/* `descriptors` holds one for each namespace, which `ip` has to inherit. */
NetworkPlan *network_plan_new(const Scenario *scenario, const int *descriptors);
void network_plan_free(NetworkPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NetworkPlan, network_plan_free)

/* The IP address of one end of a connection, as text. The caller frees it. */
char *network_address(const Scenario *scenario, int connection, Side side);
