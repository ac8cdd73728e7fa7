/* The shortest paths through a scenario's links. Only routers forward. */
#pragma once

#include <glib.h>

#include "model/scenario.h"

typedef struct RouteMap RouteMap;

/* It starts without links. The scenario must outlive it. */
RouteMap *route_map_new(const Scenario *scenario);
void route_map_free(RouteMap *map);

/* Links are added in the scenario's order. */
void route_map_add(RouteMap *map, int link);

/* The link that joins two nodes, or NO_LINK. */
int route_map_link(const RouteMap *map, int node, int other_node);

/* The route with the fewest links between two hosts. Where several are as short, each node takes
 * the link that the scenario lists first. NULL if there is none; else the caller frees it. */
Hop *route_map_find(RouteMap *map, int from, int to, int *hop_count);
