#include "sim/host/host.h"
#include "support/test.h"

TEST(clock, ticks_that_are_no_whole_nanoseconds_do_not_drift)
{
    TickClock clock = {.hz = 1024};
    const Ticks ticks[] = {1, 3, 1023, 1024, INT64_C(1024) * 86400 * 1000 + 1};
    for (size_t i = 0; i < G_N_ELEMENTS(ticks); i++) {
        SimTime time = clock_time_of(&clock, ticks[i]);
        g_assert_cmpint(clock_ticks_at(&clock, time), ==, ticks[i]);
        g_assert_cmpint(clock_ticks_at(&clock, time - 1), ==, ticks[i] - 1);
        g_assert_cmpint(clock_next_tick(&clock, time - 1), ==, time);
    }
    g_assert_cmpint(clock_time_of(&clock, INT64_C(1024) * 86400), ==, 86400 * TIME_S);
    g_assert_cmpint(clock_whole_ticks(&clock, 40 * TIME_MS), ==, 40);
    g_assert_cmpint(clock_ticks_covering(&clock, 40 * TIME_MS), ==, 41);
}

TEST(timer, a_plain_one_fires_on_its_tick)
{
    g_assert_cmpint(timer_expiry(ROUNDING_TICK, 7, 4), ==, 11);
    g_assert_cmpint(timer_expiry(ROUNDING_TICK, 7, 0), ==, 8);
}

/* Linux's calc_index: the levels begin at 63, 504 and 4032 ticks. */
TEST(timer, the_wheel_rounds_up_by_its_level)
{
    const Ticks lengths[][2] = {{1, 102},   {10, 111},  {62, 163},    {63, 168},
                                {503, 608}, {504, 640}, {4031, 4160}, {4032, 4608}};
    for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++)
        g_assert_cmpint(timer_expiry(ROUNDING_WHEEL, 100, lengths[i][0]), ==, lengths[i][1]);
}
