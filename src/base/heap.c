#include "base/heap.h"

#include <glib.h>

void heap_clear(Heap *heap)
{
    g_free(heap->entries);
    *heap = (Heap){0};
}

static inline bool precedes(const HeapEntry *a, const HeapEntry *b)
{
    return a->key < b->key || (a->key == b->key && a->order < b->order);
}

/* Either child is as likely to be the first, so a branch would be mispredicted half the time. */
static inline int32_t first_child(const Heap *heap, int32_t slot)
{
    int32_t child = 2 * slot;
    if (child == heap->count)
        return child;
    const HeapEntry *left = &heap->entries[child];
    const HeapEntry *right = left + 1;
    return child +
           ((right->key < left->key) | ((right->key == left->key) & (right->order < left->order)));
}

static inline void put(Heap *heap, int32_t slot, HeapEntry entry)
{
    heap->entries[slot] = entry;
    entry.node->slot = slot;
}

/* Finds the place for `entry`, starting from the vacant `slot`. */
static inline void settle(Heap *heap, int32_t slot, HeapEntry entry)
{
    HeapEntry *entries = heap->entries;
    int32_t from = slot;
    for (; slot > 1 && precedes(&entry, &entries[slot / 2]); slot /= 2)
        put(heap, slot, entries[slot / 2]);
    if (slot == from) {
        while (2 * slot <= heap->count) {
            int32_t child = first_child(heap, slot);
            if (!precedes(&entries[child], &entry))
                break;
            put(heap, slot, entries[child]);
            slot = child;
        }
    }
    put(heap, slot, entry);
}

void heap_settle(Heap *heap, HeapNode *node, int64_t key, int64_t order)
{
    int32_t slot = node->slot;
    if (slot == 0) {
        slot = ++heap->count;
        if (G_UNLIKELY(slot >= heap->capacity)) {
            heap->capacity = MAX(16, 2 * heap->capacity);
            heap->entries = g_renew(HeapEntry, heap->entries, heap->capacity);
        }
    }
    settle(heap, slot, (HeapEntry){key, order, node});
}

void heap_fill_vacancy(Heap *heap, int32_t slot)
{
    settle(heap, slot, heap->entries[heap->count + 1]);
}
