/* Looks for mistakes in a scenario without running it. */
#pragma once

#include "scenario/scenario_file.h"

/* Builds every variant and every reported figure's runs. A build of the file as it stands checks
 * neither. */
bool check_variants_and_figures(const ScenarioFile *file, GError **error);
