/* Where a connection's time went. Each instant counts once: as a stall if it lies in one, and
 * otherwise as the first of the uses below that applies. */
#pragma once

#include "sim/record/summary.h"

typedef enum {
    USE_WIRE,        /* a packet of the connection is on its link, or queued for it */
    USE_CPU,         /* an end works in the kernel or waits for a CPU, or its host handles input */
    USE_APPLICATION, /* an end computes, sleeps or has ended */
    USE_LOOP,        /* an end's task is ready, and waits for its event loop */
    USE_OTHER,       /* both ends wait: for a card, another connection or an idle timer */
    USE_COUNT,
} Use;

/* What keeps an end from sending more. */
typedef enum {
    SEND_LIMIT_NONE,
    SEND_LIMIT_SNDBUF,
    SEND_LIMIT_PEER_WINDOW,
    SEND_LIMIT_CWND,
    SEND_LIMIT_NAGLE,
    SEND_LIMIT_DRAIN,
    SEND_LIMIT_COUNT,
} SendLimit;

/* These overlap the connection's uses, and the other end's. */
typedef struct EndTime {
    double on_cpu; /* running or runnable */
    double in_application;
    double limited[SEND_LIMIT_COUNT];
    double in_flight; /* unacknowledged bytes, times how long they were */
    /* Of the copy that fell furthest behind: */
    SimTime behind_since; /* when both ends had last sent and read all that was written */
    int64_t most_unread;  /* since then */
} EndTime;

/* Seconds, on average over the copies. `stalled` and `used` add up to the summary's stretch. */
typedef struct TimeSpent {
    double stalled[CAUSE_COUNT];
    double used[USE_COUNT];
    EndTime ends[2];
} TimeSpent;

typedef struct TimeUse TimeUse;

/* `scenario` must outlive the result. */
TimeUse *time_use_new(const Scenario *scenario, int connection);
void time_use_free(TimeUse *use);
Observer *time_use_observer(TimeUse *use);

/* After the run. */
TimeSpent time_use_finish(TimeUse *use, const Summary *summary);

const char *use_name(Use use);
