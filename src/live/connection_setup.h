/* The listeners of a real run, and the connections that are open before its time 0. */
#pragma once

#include "live/real_run.h"

/* For threads that wait at the gate. Appends a line to `warnings` for each departure. */
bool connections_set_up(RealRun *run, GString *warnings, GError **error);
