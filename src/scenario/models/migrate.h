/* Keeps stored models, patches and overrides behaving as they did when one key selected several
 * rules. Each of those rules has its own key now. */
#pragma once

#include "scenario/models/model_values.h"

/* The FieldValues from `first` on are those of one file or one override. Appends what they imply
 * for the newer keys that they do not set. */
void migrate_values(GArray *values, guint first, const FieldTable *table);

/* Adds the newer keys' last values to a model file that was merged from the same files. */
void migrate_merged_file(cJSON *merged, const GArray *values);
