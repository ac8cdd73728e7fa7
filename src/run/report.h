/* A run's summary for a person. Scripts read the JSON instead, so this text is free to change. */
#pragma once

#include "sim/record/summary.h"

/* `variant` may be NULL. Long lines are wrapped to `width`. The caller frees the result. */
char *report_text(const Scenario *scenario, const Summary *summary, const char *variant, int width);

/* The sizes that one end passes to setsockopt; of several, the last in its program. */
SocketOptions asked_buffer_sizes(const Scenario *scenario, int connection, Side side);
