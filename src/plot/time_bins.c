#include "plot/time_bins.h"

#include <glib.h>

void time_bins_clear(TimeBins *bins)
{
    g_clear_pointer(&bins->bins, g_free);
}

static void append(TimeBin *bin, const TimeBin *later)
{
    bin->sum += later->sum;
    if (later->count == 0)
        return;
    if (bin->count == 0) {
        bin->least = later->least;
        bin->most = later->most;
        bin->first_time = later->first_time;
    }
    bin->count += later->count;
    bin->least = MIN(bin->least, later->least);
    bin->most = MAX(bin->most, later->most);
    bin->last = later->last;
    bin->last_time = later->last_time;
}

TimeBin time_bins_join(const TimeBins *bins, int first, int count)
{
    TimeBin joined = {0};
    for (int i = first; i < first + count && i < bins->used; i++)
        append(&joined, &bins->bins[i]);
    return joined;
}

static SimTime index_of(const TimeBins *bins, SimTime time)
{
    return (time - bins->origin) >> bins->shift;
}

void time_bins_reach(TimeBins *bins, SimTime time)
{
    if (!bins->bins)
        bins->bins = g_new0(TimeBin, TIME_BIN_COUNT);
    for (; index_of(bins, time) >= TIME_BIN_COUNT; bins->shift++) {
        for (int i = 0; i < bins->used; i++)
            bins->bins[i] = time_bins_join(bins, 2 * i, 2);
        bins->used = (bins->used + 1) / 2;
    }
    bins->used = MAX(bins->used, (int)index_of(bins, time) + 1);
}

void time_bins_add(TimeBins *bins, SimTime time, double value)
{
    if (time < bins->origin) {
        bins->has_earlier = true;
        bins->earlier = value;
        return;
    }
    if (index_of(bins, time) >= bins->used)
        time_bins_reach(bins, time);
    append(&bins->bins[index_of(bins, time)],
           &(TimeBin){1, value, value, value, value, time, time});
}

void time_bins_add_stretch(TimeBins *bins, SimTime from, SimTime to, double weight)
{
    from = MAX(from, bins->origin);
    if (from >= to)
        return;
    time_bins_reach(bins, to);
    for (int i = (int)index_of(bins, from); from < to; i++) {
        SimTime until = MIN(to, time_bins_start(bins, i + 1));
        bins->bins[i].sum += weight * (double)(until - from);
        from = until;
    }
}
