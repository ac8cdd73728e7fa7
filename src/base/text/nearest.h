/* Suggestions for a misspelt name. */
#pragma once

/* The one of `known` (which ends with NULL) that `name` most resembles; NULL if none is close. */
const char *nearest_name(const char *name, const char *const *known);

/* The end of a message about an unknown name: `did you mean "x"?`, or else `expected one of: a, b`.
 * The caller frees it. */
char *nearest_hint(const char *name, const char *const *known);
