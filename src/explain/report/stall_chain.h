/* One stall as a chain of sentences, each made from the reasons and numbers that were recorded. */
#pragma once

#include "explain/observe/diagnosis.h"

typedef struct ChainLine {
    SimTime time; /* in the run */
    char *text;
} ChainLine;

/* Of ChainLine, in time order; empty without a typical stall. The array frees the texts. */
GArray *stall_chain(const Diagnosis *diagnosis);
