/* Where the time of one captured connection went, or that of several together, and the verdict
 * that follows. The words are those of a run's summary and of `explain`. */
#pragma once

#include "explain/limit.h"

/* Arrays of two are by Side. The times add up to the time between the first data and the last. */
typedef struct Tally {
    SimTime duration;
    int64_t packets;
    int64_t turns;  /* times that an end began to send after its peer had, or after a pause */
    int64_t pauses; /* of the writers */
    int64_t bytes[2];
    int64_t stall_count[2][CAUSE_COUNT];
    SimTime stalled[2][CAUSE_COUNT]; /* by the end whose data waited */
    SimTime writer_paused[2];        /* that end's program had nothing to send yet */
    SimTime reader_paused[2];        /* it had yet to read, and so kept its window closed */
    SimTime on_link[2];              /* that end's data passed the slowest link */
    SimTime in_round_trips[2][SEND_LIMIT_COUNT];
    /* These overlap the above. */
    SimTime idle; /* in pauses of over a second */
    SimTime link_busy[2];
    SimTime timer_waits; /* in an strace: waits that are about as long as a TCP timer */
} Tally;

/* Adds `other` to `tally`, or with a `sign` of -1 takes it away. */
void tally_add(Tally *tally, const Tally *other, int sign);

int64_t tally_bytes(const Tally *tally);
int64_t tally_stall_count(const Tally *tally);
SimTime tally_stalled(const Tally *tally);
SimTime tally_stalled_by(const Tally *tally, StallCause cause);
SimTime tally_writers_paused(const Tally *tally);
Side busier_side(const Tally *tally);
double tally_stalled_share(const Tally *tally);
double tally_bytes_per_s(const Tally *tally);

typedef struct Verdict {
    StallCause main_cause; /* CAUSE_NONE if stalls take under 1% of the time that is not idle */
    Side side;             /* the end that stalled, or else that sent more */
    Bottleneck limit;
    Side slow_end;     /* under BOTTLENECK_APPLICATION */
    SendLimit held_by; /* under BOTTLENECK_ROUND_TRIPS */
} Verdict;

Verdict tally_verdict(const Tally *tally, bool on_loopback);
