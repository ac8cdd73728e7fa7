#include "explain/observe/flow_index.h"

#include <glib.h>

FlowIndex flow_index_of(const Scenario *scenario)
{
    FlowIndex flows = {.first = g_new0(int, scenario->connection_count + 1)};
    for (int i = 0; i < scenario->connection_count; i++) {
        int copies = scenario->processes[scenario->connections[i].ends[0].process].copies;
        flows.count += MIN(copies, MAX_FOLLOWED_COPIES);
        flows.first[i + 1] = flows.count;
    }
    return flows;
}

void flow_index_clear(FlowIndex *flows)
{
    g_clear_pointer(&flows->first, g_free);
}
