#include "base/heap.h"
#include "support/test.h"

enum {
    NODES = 100,
    ABSENT = 1000
};

TEST(heap, agrees_with_a_search_through_moves_and_removals)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    Heap heap = {0};
    HeapNode nodes[NODES] = {0};
    int keys[NODES];
    for (int i = 0; i < NODES; i++)
        keys[i] = ABSENT;
    for (int round = 0; round < 20000; round++) {
        int i = g_rand_int_range(random, 0, NODES);
        keys[i] = round % 3 == 2 ? ABSENT : g_rand_int_range(random, 0, 50);
        if (keys[i] == ABSENT)
            heap_remove(&heap, &nodes[i]);
        else
            heap_set(&heap, &nodes[i], keys[i], i);
        int first = 0;
        for (int j = 0; j < NODES; j++) {
            first = keys[j] < keys[first] ? j : first;
            g_assert_cmpint(heap_holds(&nodes[j]) ? heap_key(&heap, &nodes[j]) : ABSENT, ==,
                            keys[j]);
        }
        g_assert_true(heap_first(&heap)->node == &nodes[first]);
    }
    heap_clear(&heap);
}
