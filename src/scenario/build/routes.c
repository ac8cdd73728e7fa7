#include "scenario/build/routes.h"

#include <string.h>

enum {
    NO_HOST = -1,
    UNREACHED = 0
};

struct RouteMap {
    const Scenario *scenario;
    GHashTable *links; /* from a pair of nodes to their link's index plus 1 */
    GArray **exits;    /* by node: its Hops that lead to a router. Thus a star's size is no cost */
    int destination;
    int *distances; /* by router: the links between it and the destination, or UNREACHED */
    int *reached;   /* the search's queue of nodes */
};

static int node_count(const Scenario *scenario)
{
    return scenario->host_count + scenario->router_count;
}

RouteMap *route_map_new(const Scenario *scenario)
{
    RouteMap *map = g_new(RouteMap, 1);
    *map = (RouteMap){.scenario = scenario,
                      .links = g_hash_table_new(NULL, NULL),
                      .exits = g_new(GArray *, node_count(scenario)),
                      .destination = NO_HOST,
                      .distances = g_new(int, scenario->router_count),
                      .reached = g_new(int, scenario->router_count + 1)};
    for (int i = 0; i < node_count(scenario); i++)
        map->exits[i] = g_array_new(FALSE, FALSE, sizeof(Hop));
    return map;
}

void route_map_free(RouteMap *map)
{
    if (!map)
        return;
    for (int i = 0; i < node_count(map->scenario); i++)
        g_array_unref(map->exits[i]);
    g_hash_table_unref(map->links);
    g_free(map->exits);
    g_free(map->distances);
    g_free(map->reached);
    g_free(map);
}

static void *pair_key(const RouteMap *map, int node, int other_node)
{
    return GINT_TO_POINTER(MIN(node, other_node) * node_count(map->scenario) +
                           MAX(node, other_node));
}

void route_map_add(RouteMap *map, int link)
{
    const int *nodes = map->scenario->links[link].nodes;
    g_hash_table_insert(map->links, pair_key(map, nodes[0], nodes[1]), GINT_TO_POINTER(link + 1));
    for (int from = 0; from < 2; from++) {
        Hop hop = {link, from};
        if (scenario_is_router(map->scenario, nodes[1 - from]))
            g_array_append_val(map->exits[nodes[from]], hop);
    }
}

int route_map_link(const RouteMap *map, int node, int other_node)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(map->links, pair_key(map, node, other_node))) - 1;
}

static int *distance_of(const RouteMap *map, int router_node)
{
    return &map->distances[router_node - map->scenario->host_count];
}

/* A breadth-first search. Many connections lead to one server, so its result is kept. */
static void measure_distances(RouteMap *map, int destination)
{
    if (map->destination == destination)
        return;
    map->destination = destination;
    memset(map->distances, UNREACHED, map->scenario->router_count * sizeof(int));
    map->reached[0] = destination;
    for (int done = 0, count = 1; done < count; done++) {
        int node = map->reached[done];
        int distance = node == destination ? 0 : *distance_of(map, node);
        for (guint i = 0; i < map->exits[node]->len; i++) {
            int next = scenario_hop_target(map->scenario, g_array_index(map->exits[node], Hop, i));
            if (*distance_of(map, next) == UNREACHED) {
                *distance_of(map, next) = distance + 1;
                map->reached[count++] = next;
            }
        }
    }
}

/* Returns how many links are left from `node`, this hop included, or 0 if it has no way on. */
static int next_hop(RouteMap *map, int node, int destination, Hop *hop)
{
    int direct = route_map_link(map, node, destination);
    if (direct != NO_LINK) {
        *hop = (Hop){direct, map->scenario->links[direct].nodes[1] == node};
        return 1;
    }
    if (map->exits[node]->len == 0)
        return 0;
    measure_distances(map, destination);
    int left = 0;
    for (guint i = 0; i < map->exits[node]->len; i++) {
        Hop exit = g_array_index(map->exits[node], Hop, i);
        int distance = *distance_of(map, scenario_hop_target(map->scenario, exit));
        if (distance != UNREACHED && (left == 0 || distance + 1 < left)) {
            left = distance + 1;
            *hop = exit;
        }
    }
    return left;
}

Hop *route_map_find(RouteMap *map, int from, int to, int *hop_count)
{
    Hop first = {0};
    *hop_count = next_hop(map, from, to, &first);
    if (*hop_count == 0)
        return NULL;
    Hop *route = g_new0(Hop, *hop_count);
    route[0] = first;
    for (int i = 1; i < *hop_count; i++)
        next_hop(map, scenario_hop_target(map->scenario, route[i - 1]), to, &route[i]);
    return route;
}
