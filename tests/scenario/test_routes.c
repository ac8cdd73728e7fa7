/* The search for routes, beside a trial of every path in drawn networks. */
#include "scenario/build/routes.h"
#include "support/test.h"

enum {
    HOSTS = 4,
    ROUTERS = 12,
    MOST_LINKS = 30,
    LONGEST_TRIED = 7,
    NETWORKS = 300
};

/* Tries the links in their order, so the first path found is the one that the tie rule wants. */
static bool find_path(const Scenario *scenario, int node, int to, int length, Hop *path)
{
    if (length == 0)
        return node == to;
    for (int i = 0; i < 2 * scenario->link_count; i++) {
        *path = (Hop){i / 2, i % 2};
        int next = scenario_hop_target(scenario, *path);
        if (scenario->links[i / 2].nodes[i % 2] == node &&
            (length == 1 || scenario_is_router(scenario, next)) &&
            find_path(scenario, next, to, length - 1, path + 1))
            return true;
    }
    return false;
}

static void draw_links(GRand *random, Scenario *scenario, RouteMap *map)
{
    for (int tries = g_rand_int_range(random, 10, MOST_LINKS); tries > 0; tries--) {
        int *nodes = scenario->links[scenario->link_count].nodes;
        nodes[0] = g_rand_int_range(random, 0, HOSTS + ROUTERS);
        nodes[1] = g_rand_int_range(random, 0, HOSTS + ROUTERS);
        if (nodes[0] != nodes[1] && route_map_link(map, nodes[0], nodes[1]) == NO_LINK)
            route_map_add(map, scenario->link_count++);
    }
}

/* Returns the route's length, or 0 if there is none. */
static int check_route(const Scenario *scenario, RouteMap *map, int from, int to)
{
    Hop path[LONGEST_TRIED];
    int length = 1;
    while (length <= LONGEST_TRIED && !find_path(scenario, from, to, length, path))
        length++;
    int count = 0;
    g_autofree Hop *route = route_map_find(map, from, to, &count);
    if (length > LONGEST_TRIED) {
        g_assert_true(!route || count > LONGEST_TRIED);
        return 0;
    }
    g_assert_nonnull(route);
    g_assert_cmpint(count, ==, length);
    for (int i = 0; i < length; i++) {
        g_assert_cmpint(route[i].link, ==, path[i].link);
        g_assert_cmpint(route[i].from, ==, path[i].from);
    }
    return length;
}

TEST(routes, are_the_first_of_the_shortest)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int long_routes = 0;
    for (int network = 0; network < NETWORKS; network++) {
        LinkSpec links[MOST_LINKS] = {0};
        Scenario scenario = {.host_count = HOSTS, .router_count = ROUTERS, .links = links};
        RouteMap *map = route_map_new(&scenario);
        draw_links(random, &scenario, map);
        for (int pair = 0; pair < HOSTS * HOSTS; pair++) {
            if (pair / HOSTS != pair % HOSTS)
                long_routes += check_route(&scenario, map, pair / HOSTS, pair % HOSTS) >= 4;
        }
        route_map_free(map);
    }
    g_assert_cmpint(long_routes, >, NETWORKS);
}
