/* A set of sequence ranges, in order, with none touching another: a receiver's out-of-order data,
 * or what a sender knows of it. */
#pragma once

#include <glib.h>

#include "sim/record/record.h"

typedef struct Range {
    int64_t start;
    int64_t end;
    int64_t charge;
} Range;

/* All zeros is an empty set. */
typedef struct RangeSet {
    Range *ranges;
    int count;
    int capacity;
} RangeSet;

void range_set_clear(RangeSet *set);

/* The index of the first range that ends after `seq`; the count if there is none. */
int range_set_find(const RangeSet *set, int64_t seq);

/* The first part of `range` that the set lacks. It is empty if there is none. */
SeqRange range_set_first_gap(const RangeSet *set, SeqRange range);

/* Ranges that it touches are joined to it, and their charges added up. */
void range_set_add(RangeSet *set, Range range);

void range_set_remove_first(RangeSet *set);
