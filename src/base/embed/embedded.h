/* Files of the source tree that are compiled into the program. meson.build here says which. */
#pragma once

#include <stddef.h>

typedef struct EmbeddedFile {
    const char *path; /* from the top of the tree, such as "models/kernels/textbook.json" */
    const char *text; /* followed by a NUL */
    size_t length;
} EmbeddedFile;

/* Sorted by path; the last entry's path is NULL. */
extern const EmbeddedFile embedded_files[];

/* NULL if there is no such file. */
const EmbeddedFile *embedded_find(const char *path);
