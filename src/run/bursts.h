/* Finds a scenario's pauses and bursts among the marks of a run, in bounded memory. */
#pragma once

#include "sim/record/summary.h"

typedef struct BurstCounter BurstCounter;

/* `scenario` must outlive the result. */
BurstCounter *burst_counter_new(const Scenario *scenario);
void burst_counter_free(BurstCounter *counter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurstCounter, burst_counter_free)

Observer *burst_counter_observer(BurstCounter *counter);

/* Fills in `summary->bursts`. */
void burst_counter_finish(const BurstCounter *counter, Summary *summary);
