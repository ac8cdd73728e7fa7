#include "base/ring.h"
#include "support/test.h"

TEST(ring, agrees_with_an_array_as_it_wraps_and_grows)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GArray) array = g_array_new(FALSE, FALSE, sizeof(int));
    Ring ring = {0};
    for (int value = 0; value < 2000; value++) {
        int choice = g_rand_int_range(random, 0, 5);
        if (choice < 2 && array->len > 0) {
            ring_pop(&ring);
            g_array_remove_index(array, 0);
        } else if (choice == 2) {
            uint32_t index = g_rand_int_range(random, 0, (int)array->len + 1);
            *RING_INSERT(&ring, int, index) = value;
            g_array_insert_val(array, index, value);
        } else {
            *RING_PUSH(&ring, int) = value;
            g_array_append_val(array, value);
        }
        g_assert_cmpuint(ring.count, ==, array->len);
        for (uint32_t i = 0; i < ring.count; i++)
            g_assert_cmpint(*RING_AT(&ring, int, i), ==, g_array_index(array, int, i));
    }
    ring_clear(&ring);
}
