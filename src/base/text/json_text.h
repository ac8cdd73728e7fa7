/* JSON for standard output and for files. cJSON's own printer follows the locale's decimal point
 * and prints 17 digits, so its numbers would differ from those of the CSV files. */
#pragma once

#include <cJSON.h>
#include <glib.h>

typedef enum {
    JSON_INDENTED,
    JSON_FOLDED, /* indented, but what fits on a line stays there: for files that people edit */
    JSON_ONE_LINE
} JsonLayout;

/* No newline is added at the end. A number that is not finite becomes null. */
void json_append(GString *text, const cJSON *value, JsonLayout layout);

/* `string` in quotes, with its control characters escaped. */
void json_append_string(GString *text, const char *string);

/* Adds an empty object to the end of `list`, and returns it. */
cJSON *json_add_list_object(cJSON *list);

/* Adds null if `string` is NULL. */
void json_add_optional_string(cJSON *object, const char *key, const char *string);
