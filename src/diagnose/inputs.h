/* Reads the files of a request, each by its kind, and says what is wrong with them. */
#pragma once

#include "diagnose/diagnose.h"

/* Fills in the findings up to `traced`, and their warnings. */
bool inputs_read(const DiagnoseRequest *request, Findings *findings, GError **error);
