/* One real run: a thread for each copy of each process, and the caller's thread to watch them. */
#pragma once

#include "live/control_groups.h"
#include "sim/record/summary.h"

typedef struct RunSetting {
    const Scenario *scenario;
    const int *namespaces; /* by host */
    const ControlGroups *groups;
    SimTime max_cpu; /* for all the threads together, or TIME_NEVER */
} RunSetting;

/* Call it in a process that ends afterwards: it leaves its threads and sockets as they are.
 * Appends a line to `warnings` for each departure from the scenario. */
Summary *supervise_run(const RunSetting *setting, GString *warnings, GError **error);
