/* An intrusive binary min-heap. Each node stores its index, so moving or removing one needs no
 * search. Entries are sorted by `key`, and equal keys by `order`. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The struct of `type` whose `member` is at `pointer`. */
#define OWNER_OF(pointer, type, member) ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

typedef struct HeapNode {
    int32_t slot; /* counts from 1; 0 while in no heap */
} HeapNode;

typedef struct HeapEntry {
    int64_t key;
    int64_t order;
    HeapNode *node;
} HeapEntry;

/* All zeros is an empty heap. */
typedef struct Heap {
    HeapEntry *entries;
    int32_t count;
    int32_t capacity;
} Heap;

void heap_clear(Heap *heap);

/* The slow paths of heap_set and heap_remove, which handle a heap of one node inline. */
void heap_settle(Heap *heap, HeapNode *node, int64_t key, int64_t order);
void heap_fill_vacancy(Heap *heap, int32_t slot);

/* Adds the node, or moves it if it is already there. */
static inline void heap_set(Heap *heap, HeapNode *node, int64_t key, int64_t order)
{
    if (heap->count > 0 || heap->capacity == 0) {
        heap_settle(heap, node, key, order);
        return;
    }
    heap->entries[1] = (HeapEntry){key, order, node};
    heap->count = node->slot = 1;
}

/* Does nothing to a node that is in no heap. */
static inline void heap_remove(Heap *heap, HeapNode *node)
{
    int32_t slot = node->slot;
    if (slot == 0)
        return;
    node->slot = 0;
    if (slot <= --heap->count)
        heap_fill_vacancy(heap, slot);
}

/* The heap must not be empty. */
static inline const HeapEntry *heap_first(const Heap *heap)
{
    return &heap->entries[1];
}

static inline bool heap_holds(const HeapNode *node)
{
    return node->slot != 0;
}

static inline int64_t heap_key(const Heap *heap, const HeapNode *node)
{
    return heap->entries[node->slot].key;
}
