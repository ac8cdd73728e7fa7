/* Finds a typical stall with the records around it, in memory that does not grow with the run.
 * Stalls are sorted by cause, socket and length; the class that takes the most time is typical. */
#pragma once

#include <glib.h>

#include "sim/record/record.h"

/* The records around a stall. One whose `time` is TIME_NEVER was not seen. */
typedef struct StallExample {
    Place place;
    StallRecord stall;
    int64_t alike; /* how many stalls it stands for */
    Record write;  /* the sender's last write call before it */
    Record sent;   /* its last data before it */
    Record drop;   /* the last loss of its data */
    Record timer;  /* the setting of the first timer that fired */
    Record answer; /* what the peer sent first after it */
    Record moved;  /* the first data after it */
    int firings;   /* of either end's timers, the one that ended it included */
} StallExample;

typedef struct StallExamples StallExamples;

/* `scenario` must outlive the result. */
StallExamples *stall_examples_new(const Scenario *scenario);
void stall_examples_free(StallExamples *examples);
Observer *stall_examples_observer(StallExamples *examples);

/* NULL if no stall of that connection had that cause. `examples` owns the result. */
const StallExample *stall_examples_typical(const StallExamples *examples, int connection,
                                           StallCause cause);

static inline bool was_seen(const Record *record)
{
    return record->time != TIME_NEVER;
}
