/* The scenario's hosts, routers and links, built from network namespaces. */
#pragma once

#include <glib.h>

#include "model/scenario.h"

/* Returns the descriptor of each namespace, the hosts' first, or NULL with the reason. They have
 * their loopback MTUs and their routes, but not yet the hosts' sysctls.
 *
 * The calling process must have one thread, and leaves the machine's network for good. Where the
 * system allows no namespace, the machine's own loopback serves a host that needs nothing else;
 * its descriptor is NO_NAMESPACE. */
int *real_network_build(const Scenario *scenario, GError **error);
