/* Reads the files of a request, each by its kind, and says what is wrong with them. */
#pragma once

#include "diagnose/diagnose.h"

/* Fills in the findings' file names, frames, survey and warnings. */
bool inputs_read(const DiagnoseRequest *request, Findings *findings, GError **error);
