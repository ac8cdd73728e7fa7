#include "sim/tcp/ranges.h"
#include "support/test.h"

static void assert_ranges(const RangeSet *set, const char *expected)
{
    g_autoptr(GString) text = g_string_new("");
    const Range *previous = NULL;
    for (const Range *range = set->first; range; previous = range, range = range->next) {
        g_assert_true(range->previous == previous);
        g_string_append_printf(text, "%d-%d:%d ", (int)range->start, (int)range->end,
                               (int)range->charge);
    }
    g_assert_true(set->last == previous);
    g_assert_cmpstr(g_strchomp(text->str), ==, expected);
}

TEST(ranges, join_where_they_touch)
{
    RangeSet set = {0};
    for (int64_t start = 90; start >= 10; start -= 20)
        range_set_add(&set, (SeqRange){start, start + 10}, 1);
    range_set_add(&set, (SeqRange){40, 75}, 1);
    assert_ranges(&set, "10-20:1 30-80:4 90-100:1");
    g_assert_cmpint(range_set_find(&set, 19)->start, ==, 10);
    g_assert_cmpint(range_set_find(&set, 20)->start, ==, 30);
    g_assert_null(range_set_find(&set, 100));

    SeqRange gap = range_set_first_gap(&set, (SeqRange){15, 95});
    g_assert_cmpint(gap.start, ==, 20);
    g_assert_cmpint(gap.end, ==, 30);
    gap = range_set_first_gap(&set, (SeqRange){35, 45});
    g_assert_cmpint(gap.start, ==, gap.end);

    range_set_remove_below(&set, 35);
    assert_ranges(&set, "35-80:4 90-100:1");
    range_set_remove(&set, set.last);
    assert_ranges(&set, "35-80:4");
    range_set_clear(&set);
}

TEST(ranges, agree_with_a_table_of_bytes)
{
    enum {
        BYTES = 2000
    };
    bool held[BYTES] = {false};
    RangeSet set = {0};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int step = 0; step < 400; step++) {
        int start = g_rand_int_range(random, 0, BYTES - 20);
        int end = start + g_rand_int_range(random, 1, 20);
        range_set_add(&set, (SeqRange){start, end}, 0);
        memset(&held[start], true, end - start);
        range_set_remove_below(&set, step);
        memset(held, false, step);
        int runs = 0;
        for (int seq = 0; seq < BYTES; seq++) {
            const Range *range = range_set_find(&set, seq);
            g_assert_cmpint(range && range->start <= seq, ==, held[seq]);
            runs += held[seq] && (seq == 0 || !held[seq - 1]);
        }
        g_assert_cmpint(range_set_count(&set), ==, runs);
    }
    range_set_clear(&set);
}
