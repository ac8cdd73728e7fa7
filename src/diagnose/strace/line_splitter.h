/* Cuts strace's output into lines, and leaves out payloads and paths as they pass. So they take no
 * memory, and cannot be mistaken for syntax. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum {
    STRACE_LONGEST_LINE = 1 << 20 /* of what is kept; the rest of a longer one is lost */
};

typedef struct LineSplitter {
    GString *line;
    char closer;  /* that ends the text being left out, or 0 */
    bool escaped; /* the last character was a backslash in that text */
    bool in_address;
    bool in_colour_code;
    bool after_return;
} LineSplitter;

/* True once `line` is whole. The caller then empties it. */
bool line_splitter_add(LineSplitter *splitter, char next);
