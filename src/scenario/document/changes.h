/* Variants and --set. */
#pragma once

#include "scenario/document/document.h"

/* The variant is applied first, then each setting in order. NULL stands for no changes. */
typedef struct ScenarioChanges {
    const char *variant;         /* may be NULL */
    const char *const *settings; /* "PATH=VALUE" as --set takes it; ends with NULL; may be NULL */
} ScenarioChanges;

/* "PATH=VALUE" for each member of `set`, which may be NULL. Free with g_strfreev. */
char **changes_settings_of(const cJSON *set);

/* A copy of `original` with the changes made. */
Document *changes_apply(const Document *original, const ScenarioChanges *changes, GError **error);
