/* Gives the text of a built-in scenario, lesson or model, or of a model file. */
#pragma once

#include <glib.h>

typedef enum {
    SHOW_MERGED, /* a model with all that it extends; anything else as it is stored */
    SHOW_STORED,
    SHOW_MEANINGS, /* a model as a table, `width` columns wide */
} ShowForm;

/* The caller frees the text. */
char *show_text(const char *name, ShowForm form, int width, GError **error);
