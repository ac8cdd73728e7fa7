#include "sim/tcp/ranges.h"

static int compare_ends(const void *left, const void *right, void *data G_GNUC_UNUSED)
{
    int64_t a = ((const Range *)left)->end;
    int64_t b = ((const Range *)right)->end;
    return (a > b) - (a < b);
}

void range_set_clear(RangeSet *set)
{
    if (set->by_end)
        g_tree_unref(set->by_end);
    *set = (RangeSet){0};
}

int range_set_count(const RangeSet *set)
{
    return set->by_end ? g_tree_nnodes(set->by_end) : 0;
}

static Range *find(const RangeSet *set, int64_t seq)
{
    if (!set->first || set->first->end > seq)
        return set->first;
    if (set->last->start <= seq)
        return set->last->end > seq ? set->last : NULL;
    return g_tree_node_key(g_tree_upper_bound(set->by_end, &(Range){.end = seq}));
}

const Range *range_set_find(const RangeSet *set, int64_t seq)
{
    return find(set, seq);
}

SeqRange range_set_first_gap(const RangeSet *set, SeqRange range)
{
    const Range *held = find(set, range.start);
    if (held && held->start <= range.start) {
        range.start = MIN(held->end, range.end);
        held = held->next;
    }
    if (held)
        range.end = MIN(range.end, held->start);
    return range;
}

static void insert_before(RangeSet *set, Range *next, SeqRange range, int64_t charge)
{
    Range *added = g_new(Range, 1);
    *added = (Range){range.start, range.end, charge, next ? next->previous : set->last, next};
    *(added->previous ? &added->previous->next : &set->first) = added;
    *(next ? &next->previous : &set->last) = added;
    if (!set->by_end)
        set->by_end = g_tree_new_full(compare_ends, NULL, g_free, NULL);
    g_tree_insert(set->by_end, added, NULL);
}

/* A range may grow where it lies in the tree, since it passes no other. */
void range_set_add(RangeSet *set, SeqRange range, int64_t charge)
{
    Range *joined = find(set, range.start - 1);
    if (!joined || joined->start > range.end) {
        insert_before(set, joined, range, charge);
        return;
    }
    while (joined->next && joined->next->start <= range.end) {
        range.end = MAX(range.end, joined->next->end);
        charge += joined->next->charge;
        range_set_remove(set, joined->next);
    }
    joined->start = MIN(joined->start, range.start);
    joined->end = MAX(joined->end, range.end);
    joined->charge += charge;
}

void range_set_remove(RangeSet *set, const Range *range)
{
    *(range->previous ? &range->previous->next : &set->first) = range->next;
    *(range->next ? &range->next->previous : &set->last) = range->previous;
    g_tree_remove(set->by_end, range);
}

void range_set_remove_below(RangeSet *set, int64_t seq)
{
    while (set->first && set->first->end <= seq)
        range_set_remove(set, set->first);
    if (set->first)
        set->first->start = MAX(set->first->start, seq);
}
