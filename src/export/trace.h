/* Throughput over time as CSV: a row for each interval, connection and direction, from the end of
 * the warm-up. Rows are written as the run goes. */
#pragma once

#include "base/text/output_file.h"
#include "sim/record/record.h"

/* How many rows a run of the whole duration gives. */
double trace_row_count(const Scenario *scenario, SimTime interval);

/* `scenario` and `file` must outlive the result. Free it with g_free. */
Observer *trace_new(const Scenario *scenario, SimTime interval, OutputFile *file);

/* Writes the rows up to the run's end. The last interval may be short. */
void trace_finish(Observer *observer, SimTime end);
