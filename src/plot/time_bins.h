/* Samples over time, kept at the resolution of a printed figure in constant memory. The end of a
 * run is not known beforehand, so the bins start a nanosecond wide and merge in pairs as needed. */
#pragma once

#include <stdbool.h>

#include "base/sim_time.h"

enum {
    TIME_BIN_COUNT = 1024
};

typedef struct TimeBin {
    int64_t count;
    double sum;
    double least;
    double most;
    double last;
    SimTime first_time;
    SimTime last_time;
} TimeBin;

/* All zeros but the origin is empty. */
typedef struct TimeBins {
    SimTime origin;
    int shift; /* a bin is 2^shift nanoseconds wide */
    int used;  /* the bins after these are empty */
    bool has_earlier;
    double earlier; /* the last value before the origin */
    TimeBin *bins;
} TimeBins;

void time_bins_clear(TimeBins *bins);

/* Samples must come in time order. */
void time_bins_add(TimeBins *bins, SimTime time, double value);

/* Adds to each bin's sum the nanoseconds of the stretch that lie in it, times `weight`. */
void time_bins_add_stretch(TimeBins *bins, SimTime from, SimTime to, double weight);

/* Widens the bins until they reach `time`. */
void time_bins_reach(TimeBins *bins, SimTime time);

/* The bins from `first` as one. Any that lie beyond the last are empty. */
TimeBin time_bins_join(const TimeBins *bins, int first, int count);

static inline SimTime time_bins_start(const TimeBins *bins, int index)
{
    return bins->origin + ((SimTime)index << bins->shift);
}
