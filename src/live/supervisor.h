/* One real run: a thread for each copy of each process, and the caller's thread to watch them. */
#pragma once

#include "sim/record/summary.h"

/* Call it in a process that ends afterwards: it leaves its threads and sockets as they are.
 * Appends a line to `warnings` for each departure from the scenario. */
Summary *supervise_run(const Scenario *scenario, GString *warnings, GError **error);
