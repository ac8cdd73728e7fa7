/* A route is sought from both its ends, always from the one that has fewer links to try next. So
 * the search rarely looks at all the links of a large switch, or at the far parts of the network.
 */
#include "scenario/build/routes.h"

enum {
    NO_NODE = -1
};

typedef struct Visit {
    int route;    /* the rest holds only while that route is sought */
    int rank;     /* its place in `reached` */
    int distance; /* in links */
    Hop hop;      /* by which it was reached */
} Visit;

/* A breadth-first search from one end. */
typedef struct Search {
    Visit *visits; /* by node */
    int *reached;  /* nodes */
    int count;
    int frontier; /* the rank of the first of the farthest nodes */
    guint frontier_exits;
} Search;

struct RouteMap {
    const Scenario *scenario;
    GHashTable *links; /* from a pair of nodes to their link's index plus 1 */
    GArray **exits;    /* by node: its Hops that lead to a router. Thus a star's size is no cost */
    int route;         /* counts those sought, so that no search has to be cleared */
    Search from[2];    /* by Side */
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
                      .exits = g_new(GArray *, node_count(scenario))};
    for (int i = 0; i < node_count(scenario); i++)
        map->exits[i] = g_array_new(FALSE, FALSE, sizeof(Hop));
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++)
        map->from[side] = (Search){.visits = g_new0(Visit, node_count(scenario)),
                                   .reached = g_new(int, node_count(scenario))};
    return map;
}

void route_map_free(RouteMap *map)
{
    if (!map)
        return;
    for (int i = 0; i < node_count(map->scenario); i++)
        g_array_unref(map->exits[i]);
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
        g_free(map->from[side].visits);
        g_free(map->from[side].reached);
    }
    g_hash_table_unref(map->links);
    g_free(map->exits);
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

static void reach(const RouteMap *map, Search *search, int node, int distance, Hop hop)
{
    search->visits[node] = (Visit){map->route, search->count, distance, hop};
    search->reached[search->count++] = node;
    search->frontier_exits += map->exits[node]->len;
}

/* Goes one link further. The tie rule looks from the client: that search finds the best way to a
 * node first, and the server's keeps each node's first link towards the server. */
static void advance(RouteMap *map, Side side)
{
    Search *search = &map->from[side];
    search->frontier_exits = 0;
    for (int end = search->count; search->frontier < end; search->frontier++) {
        int node = search->reached[search->frontier];
        int distance = search->visits[node].distance + 1;
        for (guint i = 0; i < map->exits[node]->len; i++) {
            Hop hop = g_array_index(map->exits[node], Hop, i);
            int next = scenario_hop_target(map->scenario, hop);
            Visit *visit = &search->visits[next];
            if (visit->route != map->route)
                reach(map, search, next, distance, hop);
            else if (side == SIDE_SERVER && visit->distance == distance &&
                     hop.link < visit->hop.link)
                visit->hop = hop;
        }
    }
}

/* Of the frontier's nodes that both searches have reached, the client's first; or NO_NODE. */
static int meeting_point(const RouteMap *map, Side side)
{
    const Search *search = &map->from[side];
    const Visit *from_client = map->from[SIDE_CLIENT].visits;
    int best = NO_NODE;
    for (int i = search->frontier; i < search->count; i++) {
        int node = search->reached[i];
        if (map->from[side_other(side)].visits[node].route == map->route &&
            (best == NO_NODE || from_client[node].rank < from_client[best].rank))
            best = node;
    }
    return best;
}

static int search_until_met(RouteMap *map, const int hosts[2])
{
    map->route++;
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
        map->from[side].count = map->from[side].frontier = 0;
        reach(map, &map->from[side], hosts[side], 0, (Hop){0});
        advance(map, side);
    }
    int met = meeting_point(map, SIDE_CLIENT);
    while (met == NO_NODE) {
        Side side = map->from[SIDE_SERVER].frontier_exits < map->from[SIDE_CLIENT].frontier_exits
                        ? SIDE_SERVER
                        : SIDE_CLIENT;
        if (map->from[side].frontier_exits == 0)
            break;
        advance(map, side);
        met = meeting_point(map, side);
    }
    return met;
}

static Hop *route_through(const RouteMap *map, int router, int *hop_count)
{
    *hop_count = map->from[SIDE_CLIENT].visits[router].distance +
                 map->from[SIDE_SERVER].visits[router].distance;
    Hop *route = g_new0(Hop, *hop_count);
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
        const Visit *visits = map->from[side].visits;
        for (const Visit *visit = &visits[router]; visit->distance > 0;) {
            Hop hop = visit->hop;
            if (side == SIDE_CLIENT)
                route[visit->distance - 1] = hop;
            else
                route[*hop_count - visit->distance] = (Hop){hop.link, 1 - hop.from};
            visit = &visits[map->scenario->links[hop.link].nodes[hop.from]];
        }
    }
    return route;
}

Hop *route_map_find(RouteMap *map, int from, int to, int *hop_count)
{
    int direct = route_map_link(map, from, to);
    if (direct != NO_LINK) {
        *hop_count = 1;
        return g_memdup2(&(Hop){direct, map->scenario->links[direct].nodes[1] == from},
                         sizeof(Hop));
    }
    int router = search_until_met(map, (const int[]){from, to});
    return router == NO_NODE ? NULL : route_through(map, router, hop_count);
}
