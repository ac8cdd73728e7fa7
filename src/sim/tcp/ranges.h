/* A set of sequence ranges, in order, with none touching another: a receiver's out-of-order data,
 * or what a sender knows of it. A large window can hold many thousands, so each operation takes
 * time in the logarithm of their number. */
#pragma once

#include <glib.h>

#include "sim/record/record.h"

typedef struct Range {
    int64_t start;
    int64_t end;
    int64_t charge;
    struct Range *previous;
    struct Range *next;
} Range;

/* All zeros is an empty set. */
typedef struct RangeSet {
    Range *first;
    Range *last;
    GTree *by_end;
} RangeSet;

/* Empties it, and frees all its memory. */
void range_set_clear(RangeSet *set);

static inline bool range_set_is_empty(const RangeSet *set)
{
    return !set->first;
}

int range_set_count(const RangeSet *set);

/* The first range that ends after `seq`, or NULL. */
const Range *range_set_find(const RangeSet *set, int64_t seq);

/* The first part of `range` that the set lacks. It is empty if there is none. */
SeqRange range_set_first_gap(const RangeSet *set, SeqRange range);

/* Ranges that it touches are joined to it, and their charges added up. */
void range_set_add(RangeSet *set, SeqRange range, int64_t charge);

/* `range` has to be one of the set's. */
void range_set_remove(RangeSet *set, const Range *range);
void range_set_remove_below(RangeSet *set, int64_t seq);
