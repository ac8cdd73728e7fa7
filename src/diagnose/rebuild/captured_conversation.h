/* The conversation that a connection's packets show. */
#pragma once

#include "diagnose/analysis/groups.h"
#include "diagnose/rebuild/conversation.h"

/* From the excerpt of the group's typical member, shortened if it has many clients. */
Conversation *conversation_of_group(const ConnectionGroup *group);
