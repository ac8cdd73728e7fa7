/* Chooses the intervals over which a throughput plot takes its means.
 *
 * With even intervals, one holds two deliveries and the next none, and a steady rate looks like a
 * comb. So each interval ends with a delivery, and takes in the whole of a short burst. */
#pragma once

#include <glib.h>

#include "plot/time_bins.h"

typedef struct RateInterval {
    SimTime from;
    SimTime to;
    double amount;
} RateInterval;

/* Returns adjoining RateIntervals from the origin of `bins`, at least `width` long if `end` allows.
 * They stop at the last delivery, unless the silence from there to `end` is unusually long. */
GArray *rate_intervals(const TimeBins *bins, SimTime end, SimTime width);
