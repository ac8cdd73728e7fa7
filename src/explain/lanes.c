#include "explain/lanes.h"

#include <glib.h>

Lanes lanes_of(const Scenario *scenario)
{
    Lanes lanes = {.first = g_new0(int, scenario->connection_count + 1)};
    for (int i = 0; i < scenario->connection_count; i++) {
        int copies = scenario->processes[scenario->connections[i].ends[0].process].copies;
        lanes.count += MIN(copies, MAX_FOLLOWED_COPIES);
        lanes.first[i + 1] = lanes.count;
    }
    return lanes;
}

void lanes_clear(Lanes *lanes)
{
    g_clear_pointer(&lanes->first, g_free);
}
