/* A queue of equal items that grows as needed and never shrinks, so that steady use allocates
 * nothing. Growth moves the items: hold no pointer to one across a push. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* All zeros is an empty ring. */
typedef struct Ring {
    char *items;
    uint32_t head;
    uint32_t count;
    uint32_t capacity; /* 0 or a power of two */
} Ring;

void ring_clear(Ring *ring);
void ring_grow(Ring *ring, size_t item_size);

/* Makes room before the item at `index`. The time taken grows with `index`. */
void *ring_insert(Ring *ring, uint32_t index, size_t item_size);

static inline void *ring_at(const Ring *ring, uint32_t index, size_t item_size)
{
    return ring->items + ((ring->head + index) & (ring->capacity - 1)) * item_size;
}

static inline void *ring_push(Ring *ring, size_t item_size)
{
    if (ring->count == ring->capacity)
        ring_grow(ring, item_size);
    return ring_at(ring, ring->count++, item_size);
}

static inline void ring_pop(Ring *ring)
{
    ring->head++;
    ring->count--;
}

/* An empty ring that takes over the storage of `ring`. */
static inline Ring ring_emptied(const Ring *ring)
{
    return (Ring){.items = ring->items, .capacity = ring->capacity};
}

#define RING_AT(ring, type, index) ((type *)ring_at(ring, index, sizeof(type)))
#define RING_FIRST(ring, type) RING_AT(ring, type, 0)
#define RING_LAST(ring, type) RING_AT(ring, type, (ring)->count - 1)
#define RING_PUSH(ring, type) ((type *)ring_push(ring, sizeof(type)))
#define RING_INSERT(ring, type, index) ((type *)ring_insert(ring, index, sizeof(type)))
