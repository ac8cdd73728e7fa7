/* Which conversations a page shows, where it has no room for all. */
#pragma once

#include "replay/conversation.h"
#include "run/run.h"

/* As conversations_choose, but without a choice those that stall most get a place. If there are
 * more than `limit`, it takes a run to find them. */
GArray *conversations_choose_stalled(const Scenario *scenario, const char *choice, guint limit,
                                     ScenarioRunner run, void *context, GError **error);
