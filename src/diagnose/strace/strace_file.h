/* Reads what strace wrote, compressed with gzip or not. */
#pragma once

#include "diagnose/strace/system_call.h"

enum {
    STRACE_MOST_CALLS = 300000 /* that are kept, of all files together */
};

typedef struct StraceReport {
    int64_t calls; /* of any kind */
    bool has_starts;
    bool has_lengths;
    bool is_damaged; /* its compression is */
    bool is_too_long;
} StraceReport;

/* Adds to `calls`, a list of SystemCall, until that has `most`. Each gets a start and a length, if
 * need be from its neighbours'. `thread` is for lines that name none. Only an unreadable file is an
 * error. */
bool strace_file_read(const char *path, const char *name, int thread, GArray *calls, guint most,
                      StraceReport *report, GError **error);

/* Whether the start of a file looks like strace's. */
bool strace_file_starts(const char *text);
