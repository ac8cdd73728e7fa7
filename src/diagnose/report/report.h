/* The findings, for a script and for a person. */
#pragma once

#include <cJSON.h>

#include "base/text/output_file.h"
#include "diagnose/diagnose.h"

/* Free with cJSON_Delete. */
cJSON *findings_json(const Findings *findings);

/* Long lines are wrapped to `width`. The caller frees the result. */
char *findings_text(const Findings *findings, int width, bool all_cures);

/* False if there are neither packets nor a rebuild to draw. */
bool findings_have_page(const Findings *findings);

/* The captured ladder beside the simulated and the cured one, as far as they exist. */
bool findings_page(const Findings *findings, const ExplainOptions *runs, OutputFile *file,
                   GError **error);
