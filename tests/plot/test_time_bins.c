#include "plot/time_bins.h"
#include "support/test.h"

TEST(time_bins, merging_loses_no_sum_and_no_extreme)
{
    TimeBins bins = {.origin = 1000};
    time_bins_add(&bins, 999, -7);
    for (int i = 0; i < 100000; i++)
        time_bins_add(&bins, 1000 + i * INT64_C(777), i == 31234 ? 500 : 2);
    assert_between(bins.used, TIME_BIN_COUNT / 2.0, TIME_BIN_COUNT);
    g_assert_cmpfloat(bins.earlier, ==, -7);

    TimeBin all = time_bins_join(&bins, 0, TIME_BIN_COUNT);
    g_assert_cmpint(all.count, ==, 100000);
    g_assert_cmpfloat(all.sum, ==, 200498);
    g_assert_cmpfloat(all.least, ==, 2);
    for (int i = 0; i < bins.used; i++) {
        const TimeBin *bin = &bins.bins[i];
        g_assert_cmpint(bin->first_time, >=, time_bins_start(&bins, i));
        g_assert_cmpint(bin->last_time, <, time_bins_start(&bins, i + 1));
        SimTime peak = 1000 + 31234 * 777;
        g_assert_cmpfloat(bin->most, ==,
                          bin->first_time <= peak && peak <= bin->last_time ? 500 : 2);
    }
    time_bins_clear(&bins);
}

TEST(time_bins, a_stretch_is_shared_among_its_bins)
{
    TimeBins bins = {.origin = 100};
    time_bins_add_stretch(&bins, 0, 110, 1);
    time_bins_add_stretch(&bins, 114, 4100, 0.5);
    g_assert_cmpint(bins.shift, ==, 2);
    const double sums[] = {4, 4, 2, 1, 2};
    for (size_t i = 0; i < G_N_ELEMENTS(sums); i++)
        g_assert_cmpfloat(bins.bins[i].sum, ==, sums[i]);

    time_bins_reach(&bins, TIME_S * 86400 * 1000);
    g_assert_cmpfloat(bins.bins[0].sum, ==, 10 + 3986 / 2.0);
    g_assert_cmpfloat(time_bins_join(&bins, 1, TIME_BIN_COUNT).sum, ==, 0);
    time_bins_clear(&bins);
}
