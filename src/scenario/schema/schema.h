/* JSON Schemas (draft 7) for editors. The JSON files here are their templates; the models'
 * constants and the built-ins' names are filled in from the program's own tables. A schema catches
 * wrong keys and types. Units, ranges and references are left to the loader. */
#pragma once

#include <cJSON.h>

/* Free both with cJSON_Delete. */
cJSON *schema_of_scenarios(void);
cJSON *schema_of_models(void);
