/* Restores a sweep's CSV that a spreadsheet, R or pandas has saved again. */
#pragma once

#include "sweep/sweep_table.h"

typedef struct RestoredCsv {
    GString *text; /* as the sweep wrote it, in the order of the runs */
    GArray *lines; /* of int64_t: for each line of `text`, its number in the saved file */
    char *remark;  /* for the user: what was left out, and what may have been rounded */
} RestoredCsv;

/* Leaves `restored` empty if `text` has no sweep's header. Errors start with `name` and a line. */
bool spreadsheet_restore(const char *text, const char *name, RestoredCsv *restored, GError **error);
