/* The dialogue that a connection's packets show. */
#pragma once

#include "diagnose/analysis/groups.h"
#include "diagnose/rebuild/dialogue.h"

/* From the excerpt of the group's typical member, shortened if it has many clients. */
Dialogue *dialogue_of_group(const ConnectionGroup *group);
