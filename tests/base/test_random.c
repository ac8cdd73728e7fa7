#include "base/random.h"
#include "support/test.h"

static double first_draw(uint64_t seed, const char *purpose, const char *owner, uint64_t index)
{
    RandomStream stream = random_stream(seed, purpose, owner, index);
    double draw = random_fraction(&stream);
    random_stream_clear(&stream);
    return draw;
}

TEST(random, every_part_of_its_name_makes_another_stream)
{
    double draw = first_draw(1, "loss", "wire", 0);
    g_assert_cmpfloat(first_draw(1, "loss", "wire", 0), ==, draw);
    g_assert_cmpfloat(first_draw(2, "loss", "wire", 0), !=, draw);
    g_assert_cmpfloat(first_draw(1, "jitter", "wire", 0), !=, draw);
    g_assert_cmpfloat(first_draw(1, "loss", "fibre", 0), !=, draw);
    g_assert_cmpfloat(first_draw(1, "lossw", "ire", 0), !=, draw);
    g_assert_cmpfloat(first_draw(1, "loss", "wire", 1), !=, draw);
}

TEST(random, a_range_is_even_and_includes_its_ends)
{
    RandomStream stream = random_stream(1, "test", "range", 0);
    int counts[6] = {0};
    for (int i = 0; i < 40000; i++)
        counts[random_between(&stream, 1, 4)]++;
    for (int value = 1; value <= 4; value++)
        assert_between(counts[value], 9650, 10350);
    g_assert_cmpint(counts[0] + counts[5], ==, 0);
    random_stream_clear(&stream);
}
