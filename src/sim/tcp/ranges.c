#include "sim/tcp/ranges.h"

void range_set_clear(RangeSet *set)
{
    g_free(set->ranges);
    *set = (RangeSet){0};
}

int range_set_find(const RangeSet *set, int64_t seq)
{
    int low = 0;
    int high = set->count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (set->ranges[middle].end > seq)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

SeqRange range_set_first_gap(const RangeSet *set, SeqRange range)
{
    int i = range_set_find(set, range.start);
    if (i < set->count && set->ranges[i].start <= range.start) {
        range.start = MIN(set->ranges[i].end, range.end);
        i++;
    }
    if (i < set->count)
        range.end = MIN(range.end, set->ranges[i].start);
    return range;
}

void range_set_add(RangeSet *set, Range range)
{
    if (set->count == set->capacity) {
        set->capacity = MAX(4, 2 * set->capacity);
        set->ranges = g_renew(Range, set->ranges, set->capacity);
    }
    int first = range_set_find(set, range.start - 1);
    int after = first;
    for (; after < set->count && set->ranges[after].start <= range.end; after++) {
        range.start = MIN(range.start, set->ranges[after].start);
        range.end = MAX(range.end, set->ranges[after].end);
        range.charge += set->ranges[after].charge;
    }
    memmove(&set->ranges[first + 1], &set->ranges[after], (set->count - after) * sizeof(Range));
    set->ranges[first] = range;
    set->count += 1 - (after - first);
}

void range_set_remove_first(RangeSet *set)
{
    memmove(&set->ranges[0], &set->ranges[1], --set->count * sizeof(Range));
}
