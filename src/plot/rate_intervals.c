#include "plot/rate_intervals.h"

enum {
    MAX_BURST_WIDTHS = 3 /* a longer burst is wide enough to be drawn apart from its pauses */
};

static SimTime pause_after(const TimeBin *bin)
{
    return bin[1].first_time - bin->last_time;
}

/* The first bin from `bin` on that is followed by a pause at least half as long as `pause`. If none
 * comes soon, that pause was an outage and should show as a dip, so the result is `bin` itself. */
static const TimeBin *end_of_burst(const TimeBin *bin, const TimeBin *last, SimTime pause,
                                   SimTime width)
{
    for (const TimeBin *end = bin; end->last_time - bin->last_time <= MAX_BURST_WIDTHS * width;
         end++) {
        if (end == last || pause_after(end) >= pause / 2)
            return end;
    }
    return bin;
}

/* If the traffic stops within `width` after `bin`, its last bin, so that the remainder is not
 * averaged with the silence. Otherwise `bin` itself. */
static const TimeBin *end_of_traffic(const TimeBin *bin, const TimeBin *last, SimTime silence,
                                     SimTime width)
{
    for (const TimeBin *end = bin; end->last_time - bin->last_time < width; end++) {
        if (end == last || pause_after(end) > silence)
            return end;
    }
    return bin;
}

GArray *rate_intervals(const TimeBins *bins, SimTime end, SimTime width)
{
    g_autofree TimeBin *filled = g_new(TimeBin, TIME_BIN_COUNT);
    int count = 0;
    for (int i = 0; i < bins->used; i++) {
        if (bins->bins[i].count > 0)
            filled[count++] = bins->bins[i];
    }

    GArray *intervals = g_array_new(FALSE, FALSE, sizeof(RateInterval));
    SimTime from = bins->origin;
    SimTime silence = 0; /* a longer pause is unusual, judged by the latest interval */
    for (const TimeBin *next = filled; next < filled + count;) {
        const TimeBin *last = &filled[count - 1];
        const TimeBin *final = next;
        SimTime longest_pause = next->first_time - from;
        for (; final < last && final->last_time - from < width; final++)
            longest_pause = MAX(longest_pause, pause_after(final));
        final = end_of_burst(final, last, longest_pause, width);
        silence = MAX(width, 2 * longest_pause);
        final = end_of_traffic(final, last, silence, width);
        RateInterval interval = {from, MAX(final->last_time, MIN(from + width, end)), 0};
        for (; next <= final; next++)
            interval.amount += next->sum;
        g_array_append_val(intervals, interval);
        from = interval.to;
    }
    if (end - from > silence)
        g_array_append_vals(intervals, &(RateInterval){from, end, 0}, 1);
    return intervals;
}
