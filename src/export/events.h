/* The record stream as JSON Lines, written as the run goes. docs/output.md lists the keys. */
#pragma once

#include "base/text/output_file.h"
#include "sim/record/record.h"

/* `kinds` holds RECORD_BITs. `scenario` and `file` must outlive the result. Free it with g_free. */
Observer *events_new(const Scenario *scenario, unsigned kinds, OutputFile *file);

/* Turns a list such as "sent,held" into RECORD_BITs. */
bool events_parse_kinds(const char *list, unsigned *kinds, GError **error);
