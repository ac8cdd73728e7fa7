/* Drawing sizes, times and counts from their distributions. */
#pragma once

#include "base/random.h"
#include "model/program.h"

/* Not for AMOUNT_COLUMN, which only a walker can read. */
int64_t amount_draw(const Amount *amount, RandomStream *random);
