#include "base/ring.h"

#include <glib.h>

void ring_clear(Ring *ring)
{
    g_free(ring->items);
    *ring = (Ring){0};
}

void ring_grow(Ring *ring, size_t item_size)
{
    uint32_t capacity = MAX(1, 2 * ring->capacity);
    char *items = g_malloc_n(capacity, item_size);
    for (uint32_t i = 0; i < ring->count; i++)
        memcpy(items + i * item_size, ring_at(ring, i, item_size), item_size);
    g_free(ring->items);
    *ring = (Ring){.items = items, .count = ring->count, .capacity = capacity};
}

void *ring_insert(Ring *ring, uint32_t index, size_t item_size)
{
    if (ring->count == ring->capacity)
        ring_grow(ring, item_size);
    ring->head--;
    ring->count++;
    for (uint32_t i = 0; i < index; i++)
        memcpy(ring_at(ring, i, item_size), ring_at(ring, i + 1, item_size), item_size);
    return ring_at(ring, index, item_size);
}
