/* Text as editors really save it, turned into UTF-8. */
#pragma once

#include "base/text/input_error.h"

/* Takes UTF-8, UTF-16 or UTF-32, with or without a byte order mark, or else Windows-1252.
 * `name` stands for the text in messages. The caller frees the result. */
char *text_decode(const char *bytes, size_t length, const char *name, GError **error);

/* Reads and decodes a file or a pipe, or standard input if `path` is NULL. */
char *text_read(const char *path, const char *name, GError **error);
