/* What a cure means in the real world: what to type, and what it costs. remedies.json has both, and
 * lists the kinds of cure from the simplest on. */
#pragma once

#include "explain/cure/cure.h"

/* Its place in that list. */
int remedy_effort(const char *kind);

/* {"price": TEXT, "how": {TOOL: LINES}} over all the parts of a cure. Free with cJSON_Delete. */
cJSON *remedy_of(const Cure *cure);
