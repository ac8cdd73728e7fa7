/* Which settings the simulation never reads, and when. */
#pragma once

#include "scenario/warnings/conditions.h"

typedef struct UnreadRule {
    /* With spaces between: a model's "group.name" or whole "group", or "host.KEY", "process.KEY"
     * or "socket.KEY". */
    const char *settings;
    const char *condition; /* see conditions.h */
} UnreadRule;

/* Ends with a row of NULLs. */
extern const UnreadRule unread_rules[];

/* Why the setting "group.name" has no effect on the host, or NULL. The caller frees it. */
char *unread_explain(const char *group, const char *name, const HostUse *host);
