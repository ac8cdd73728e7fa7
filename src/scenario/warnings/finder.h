/* What the files that walk the document for warnings share. */
#pragma once

#include "scenario/warnings/conditions.h"
#include "scenario/warnings/warnings.h"

typedef struct Finder {
    Reader reader; /* sets no error */
    WarningContext context;
    const Scenario *scenario;
    const HostUse *hosts;
    WarningList *list;
} Finder;

/* False for NULL. */
bool finder_is_users(const Finder *finder, const cJSON *node);

/* Adds "PATH: VALUE EFFECT on KERNEL, because CAUSE", if `node` is the user's and `cause` is not
 * NULL. `host` is NULL where no kernel has a part in it. */
void finder_warn(const Finder *finder, const cJSON *node, const HostSpec *host, const char *effect,
                 const char *cause);

/* The same, with the effect "acts as VALUE". */
void finder_warn_clamped(const Finder *finder, const cJSON *node, const HostSpec *host,
                         Quantity acts_as, const char *cause);

/* Warns if the member `key` of `object` is "group.key" in unread.h and has no effect. */
void finder_warn_unread(const Finder *finder, const cJSON *object, const char *group,
                        const char *key, const HostUse *host);

/* As finder_warn, for a node of any document, and whoever set it. */
void finder_add(const Finder *finder, const char *place, const cJSON *node, const HostSpec *host,
                const char *effect, const char *cause);

#define NO_EFFECT "has no effect"

typedef enum {
    OPTIONS_OF_END,
    OPTIONS_OF_LISTENER,
    OPTIONS_OF_STEP
} OptionsPlace;

void find_in_host(const Finder *finder, const cJSON *node, int index);
void find_in_options(const Finder *finder, const cJSON *object, EndRef end, OptionsPlace place);
