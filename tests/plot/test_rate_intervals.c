#include "plot/rate_intervals.h"
#include "support/test.h"

/* The runs last 10 s. */
#define END (10 * TIME_S)
#define WIDTH (END / 100)

static void deliver(TimeBins *bins, int from_ms, int to_ms, int every_ms)
{
    for (int ms = from_ms + every_ms; ms <= to_ms; ms += every_ms)
        time_bins_add(bins, ms * TIME_MS, 1);
}

/* Deliveries a second, or -1 where nothing is drawn. Also checks that no delivery is lost. */
static double rate_at(const TimeBins *bins, int ms)
{
    g_autoptr(GArray) intervals = rate_intervals(bins, END, WIDTH);
    double rate = -1;
    double total = 0;
    for (guint i = 0; i < intervals->len; i++) {
        const RateInterval *interval = &g_array_index(intervals, RateInterval, i);
        g_assert_cmpint(interval->from, ==, i > 0 ? interval[-1].to : 0);
        g_assert_cmpint(interval->to - interval->from, >=, WIDTH);
        total += interval->amount;
        if (interval->from <= ms * TIME_MS && ms * TIME_MS < interval->to)
            rate = interval->amount * 1e9 / (double)(interval->to - interval->from);
    }
    g_assert_cmpfloat(total, ==, time_bins_join(bins, 0, TIME_BIN_COUNT).sum);
    return rate;
}

TEST(rate_intervals, any_steady_period_is_flat)
{
    for (int period = 1; period < 5000; period += 1 + period / 8) {
        TimeBins bins = {0};
        deliver(&bins, 0, 10000, period);
        for (int ms = 0; ms < 10000 - period; ms += 97)
            g_assert_cmpfloat_with_epsilon(rate_at(&bins, ms), 1000.0 / period, 1e-6);
        time_bins_clear(&bins);
    }
}

TEST(rate_intervals, short_bursts_are_averaged_with_their_pauses)
{
    TimeBins bins = {0};
    for (int ms = 0; ms < 10000; ms += 500)
        deliver(&bins, ms + 350, ms + 500, 1);
    for (int ms = 0; ms < 10000; ms += 97)
        g_assert_cmpfloat_with_epsilon(rate_at(&bins, ms), 300, 1e-6);
    time_bins_clear(&bins);
}

TEST(rate_intervals, an_outage_and_a_silent_end_stay_in_sight)
{
    TimeBins bins = {0};
    deliver(&bins, 0, 3000, 1);
    deliver(&bins, 3500, 7000, 1);
    assert_between(rate_at(&bins, 2800), 999, 1001);
    assert_between(rate_at(&bins, 3250), 0, 50);
    assert_between(rate_at(&bins, 3600), 999, 1001);
    g_assert_cmpfloat(rate_at(&bins, 7100), ==, 0);
    time_bins_clear(&bins);
}

TEST(rate_intervals, no_delivery_or_one_at_the_start_has_a_finite_rate)
{
    TimeBins bins = {0};
    g_assert_cmpfloat(rate_at(&bins, 5000), ==, 0);
    time_bins_add(&bins, 0, 1);
    g_assert_cmpfloat(rate_at(&bins, 0), ==, 10);
    g_assert_cmpfloat(rate_at(&bins, 5000), ==, 0);
    time_bins_clear(&bins);
}
