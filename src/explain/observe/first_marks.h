/* How long the first few units of work took, which a median hides. They are those of one
 * mark, in the first process to reach it, warm-up or not. */
#pragma once

#include "sim/record/record.h"

enum {
    FIRST_MARKS = 64
};

typedef struct FirstMarks {
    Observer observer;
    int mark;
    SimTime *first_calls; /* for each process, or TIME_NEVER */
    Place marker;
    int count;
    SimTime lengths[FIRST_MARKS]; /* the first counts from the process's first system call */
} FirstMarks;

void first_marks_init(FirstMarks *marks, const Scenario *scenario, int mark);
void first_marks_clear(FirstMarks *marks);

/* How many in a row, from the first, took less than `limit`. */
int first_marks_under(const FirstMarks *marks, SimTime limit);
