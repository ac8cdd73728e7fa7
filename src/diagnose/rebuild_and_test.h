/* Rebuilds the leading group as a scenario, and tests the cures on it. */
#pragma once

#include "diagnose/diagnose.h"

/* Fills in the findings from `rebuild` on. The only error is an interruption: what the packets
 * show stands without a rebuild. */
bool rebuild_and_test(const DiagnoseRequest *request, Findings *findings, GError **error);
