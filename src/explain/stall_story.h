/* One stall as a chain of sentences, each made from the reasons and numbers that were recorded. */
#pragma once

#include "explain/diagnosis.h"

typedef struct StoryLine {
    SimTime time; /* in the run */
    char *text;
} StoryLine;

/* Of StoryLine, in time order; empty without a typical stall. The array frees the texts. */
GArray *stall_story(const Diagnosis *diagnosis);
