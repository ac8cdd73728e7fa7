/* Simulated time. */
#pragma once

#include <stdint.h>

/* Nanoseconds: an instant since the start of the run, or a length of time. */
typedef int64_t SimTime;

#define TIME_US INT64_C(1000)
#define TIME_MS INT64_C(1000000)
#define TIME_S INT64_C(1000000000)
#define TIME_NEVER INT64_MAX

static inline double time_to_s(SimTime time)
{
    return (double)time / (double)TIME_S;
}

static inline double time_to_ms(SimTime time)
{
    return (double)time / (double)TIME_MS;
}
