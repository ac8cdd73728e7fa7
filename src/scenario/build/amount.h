/* A size, a time or a count that is fixed or drawn from a distribution. */
#pragma once

#include "model/program.h"
#include "scenario/document/reader.h"

/* Draws are kept within `range`. The caller frees `amount->choices`, even on failure. */
bool amount_read(const Reader *reader, const cJSON *node, Range range, Amount *amount);

/* The largest value that it can take. */
int64_t amount_most(const Amount *amount);

/* Whether the node, or anything in it, is a time: for a place that takes any unit. */
bool amount_is_time(const Reader *reader, const cJSON *node);
