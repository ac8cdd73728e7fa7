/* What can be said about stalls only once the run is over. */
#pragma once

#include "sim/program/process.h"

/* Counts a deadlock if nothing can wake any process. Call it only if no packet is under way. */
void stall_judge_deadlock(const ProcessTable *table, const Flow *flows, int flow_count);

/* CAUSE_NONE unless stalls take 1% of the time of some connection, on average over its copies. */
StallCause stall_main_cause(const Scenario *scenario, const Summary *summary);
