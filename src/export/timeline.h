/* A run as Trace Event JSON for Perfetto, written as the run goes. docs/output.md lists the
 * tracks. */
#pragma once

#include "base/text/output_file.h"
#include "base/text/time_span.h"
#include "sim/record/record.h"

/* `scenario` and `file` must outlive the result. */
Observer *timeline_new(const Scenario *scenario, TimeSpan span, OutputFile *file);

/* Ends the slices that are still open, and the JSON. */
void timeline_finish(Observer *observer, SimTime end);
void timeline_free(Observer *observer);
