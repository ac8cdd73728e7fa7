/* Reads what one run of strace wrote: a file, or under -ff one for each thread. */
#pragma once

#include "diagnose/strace/system_call.h"

enum {
    STRACE_MOST_CALLS = 300000,  /* that are kept, of all runs together */
    STRACE_MOST_THREADS = 100000 /* alive at once */
};

typedef struct StraceFile {
    const char *path;
    const char *name; /* for messages */
    int thread;       /* of the lines that name none */
    bool is_wide;     /* UTF-16 or UTF-32; any other file may be compressed with gzip */
} StraceFile;

typedef struct StraceReport {
    int64_t calls;   /* of any kind */
    bool has_starts; /* finer than seconds */
    bool has_lengths;
    bool is_too_long;
    const char *cut_off; /* the name of a file that is, or is damaged */
} StraceReport;

typedef struct StraceRun {
    const GArray *files; /* of StraceFile */
    guint most_calls;
    bool (*is_stopped)(void *context); /* true stops the reading, which is no error */
    void *context;
} StraceRun;

/* A list of SystemCall. Each has a start and a length, if need be from its neighbours'. Only an
 * unreadable file is an error. */
GArray *strace_run_read(const StraceRun *run, StraceReport *report, GError **error);

/* Whether the start of a file looks like strace's. */
bool strace_text_starts(const char *text);
