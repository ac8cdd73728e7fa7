/* Shared by the files that search a scenario's document for values to warn about. */
#pragma once

#include "scenario/warnings/findings.h"
#include "scenario/warnings/warnings.h"

typedef struct Finder {
    Reader reader; /* sets no error */
    bool is_model_file;
    WarningContext context;
    const Scenario *scenario;
    const HostUse *hosts;
    WarningList *list;
} Finder;

typedef enum {
    OPTIONS_OF_END,
    OPTIONS_OF_LISTENER,
    OPTIONS_OF_STEP
} OptionsPlace;

/* Adds "PATH: VALUE EFFECT on KERNEL, because CAUSE" if something was found and the user set
 * `node`, which may be NULL. `host` is NULL where the kernel plays no part. */
void finder_warn(const Finder *finder, const cJSON *node, const HostSpec *host, Finding finding);

/* Warns if the simulation never reads the member `key` of `object`, the setting "group.key". */
void finder_warn_unread(const Finder *finder, const cJSON *object, const char *group,
                        const char *key, const HostUse *host);

void find_in_host(const Finder *finder, const cJSON *node, int index);
void find_in_tunables(const Finder *finder, const cJSON *node, const HostUse *host);
void find_in_options(const Finder *finder, const cJSON *object, EndRef end, OptionsPlace place);
