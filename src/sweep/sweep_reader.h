/* Reads a sweep's result row by row. Errors name the file and the line. */
#pragma once

#include <stdio.h>

#include "sweep/spreadsheet.h"

typedef struct SweepReader {
    char *name;
    TableFormat format;
    char *header;        /* a CSV's first line, once that is whole */
    const SweepRow *row; /* NULL at the end */
    char *line;          /* the row as written, with a plain newline */
    int64_t line_number;
    int64_t whole_bytes;  /* of the lines read so far */
    bool truncated;       /* the file ended within `line` */
    RestoredCsv restored; /* empty unless the file had to be restored */
    GString *ahead;       /* bytes to read before those of `stream` */
    size_t ahead_used;
    bool is_tolerant;
    FILE *stream;
    size_t capacity;
    RowParser *parser;
} SweepReader;

/* Stands at the first row, if there is one. "-" is standard input. */
SweepReader *sweep_reader_open(const char *path, GError **error);

/* The same for a finished file, which another program may have saved again. */
SweepReader *sweep_reader_open_tolerant(const char *path, GError **error);

void sweep_reader_free(SweepReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SweepReader, sweep_reader_free)

bool sweep_reader_next(SweepReader *reader, GError **error);

/* Sets an error at the current line, and returns false. */
bool sweep_reader_fail(const SweepReader *reader, GError **error, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
