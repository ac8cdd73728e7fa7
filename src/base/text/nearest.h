/* Suggestions for a misspelt name. */
#pragma once

#include <glib.h>

/* The one of `known` (which ends with NULL) that `name` most resembles; NULL if none is close. */
const char *nearest_name(const char *name, const char *const *known);

/* The end of a message about an unknown name: `did you mean "x"?`, or else `expected one of: a, b`.
 * The caller frees it. */
char *nearest_hint(const char *name, const char *const *known);

/* The index of `name` in `known`, or -1 with an input error such as `unknown NOUN "x"; ...`. */
int nearest_find(const char *noun, const char *name, const char *const *known, GError **error);
