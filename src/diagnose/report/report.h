/* The findings, for a script and for a person. */
#pragma once

#include <cJSON.h>

#include "diagnose/diagnose.h"

/* Free with cJSON_Delete. */
cJSON *findings_json(const Findings *findings);

/* Long lines are wrapped to `width`. The caller frees the result. */
char *findings_text(const Findings *findings, int width);
