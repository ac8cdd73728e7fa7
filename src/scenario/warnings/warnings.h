/* Finds the values that the user set and that the simulation clamps or never reads. */
#pragma once

#include "model/scenario.h"
#include "scenario/models/model.h"
#include "scenario/warnings/warning_list.h"

/* Where a scenario came from. */
typedef struct WarningContext {
    bool is_built_in;    /* then only what --set has changed counts as the user's */
    const char *variant; /* may be NULL */
    ModelCache *models;
} WarningContext;

/* `scenario` was built from the reader's document. */
void warnings_find(const Reader *reader, const Scenario *scenario, WarningContext context,
                   WarningList *list);
