/* The part of a run that an output shows. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "base/sim_time.h"

typedef struct TimeSpan {
    SimTime from;
    SimTime to; /* included; TIME_NEVER for the run's end */
} TimeSpan;

static inline bool time_span_holds(TimeSpan span, SimTime time)
{
    return time >= span.from && time <= span.to;
}

/* "FROM..TO". An end that is left out keeps the value that `span` has. */
bool time_span_parse(const char *text, TimeSpan *span, GError **error);

/* Fails if nothing of the span comes before `end`, the run's. */
bool time_span_check(TimeSpan span, SimTime end, GError **error);
