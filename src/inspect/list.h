/* Lists the built-in models, scenarios and lessons, or a scenario's variants. */
#pragma once

#include "scenario/document/node.h"

/* `what` is a kind such as "kernels", a scenario, or NULL for every built-in. */
cJSON *list_entries(const char *what, GError **error);

/* The entries as tables, or as one name a line. The caller frees the text. */
char *list_text(const cJSON *entries, int width);
char *list_names(const cJSON *entries);
