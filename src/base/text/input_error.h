/* The error domain of everything that a user typed or saved. Each message is complete. */
#pragma once

#include <glib.h>

#define INPUT_ERROR (input_error_quark())
GQuark input_error_quark(void);

typedef enum {
    INPUT_ERROR_UNREADABLE, /* no such file or built-in, or it cannot be read */
    INPUT_ERROR_SYNTAX,     /* not JSON */
    INPUT_ERROR_INVALID,    /* a key or a value that the format does not allow */
} InputError;

/* Sets an INPUT_ERROR_INVALID and returns FALSE. */
gboolean input_fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Puts "--OPTION: " before the error's message, and returns FALSE. */
gboolean input_blame_option(GError **error, const char *option);

/* `text` in double quotes, fit for a message: valid UTF-8, one line, cut short if long.
 * The caller frees it. */
char *input_quote(const char *text);

/* As input_quote, but whole and without the quotes: for a path. */
char *input_one_line(const char *text);
