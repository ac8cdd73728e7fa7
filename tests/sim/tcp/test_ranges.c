#include "sim/tcp/ranges.h"
#include "support/test.h"

TEST(ranges, join_where_they_touch)
{
    RangeSet set = {0};
    for (int64_t start = 90; start >= 10; start -= 20)
        range_set_add(&set, (Range){start, start + 10, 1});
    range_set_add(&set, (Range){40, 75, 1});
    const Range joined[] = {{10, 20, 1}, {30, 80, 4}, {90, 100, 1}};
    g_assert_cmpmem(set.ranges, set.count * sizeof(Range), joined, sizeof(joined));
    g_assert_cmpint(range_set_find(&set, 19), ==, 0);
    g_assert_cmpint(range_set_find(&set, 20), ==, 1);
    g_assert_cmpint(range_set_find(&set, 100), ==, 3);

    SeqRange gap = range_set_first_gap(&set, (SeqRange){15, 95});
    g_assert_cmpint(gap.start, ==, 20);
    g_assert_cmpint(gap.end, ==, 30);
    gap = range_set_first_gap(&set, (SeqRange){35, 45});
    g_assert_cmpint(gap.start, ==, gap.end);

    range_set_remove_first(&set);
    g_assert_cmpmem(set.ranges, set.count * sizeof(Range), &joined[1], 2 * sizeof(Range));
    range_set_clear(&set);
}
