/* A bounded set of warnings, in the order in which they came. Any thread may use it. */
#pragma once

#include <stdbool.h>

typedef struct WarningList WarningList;

WarningList *warning_list_new(void);
void warning_list_free(WarningList *list);

/* Adds "PLACE: TEXT" unless the list has it, or has enough for that place or in all. It names
 * the variant, which may be NULL, under which it first came. */
void warning_list_add(WarningList *list, const char *place, const char *text, const char *variant);
bool warning_list_is_full(WarningList *list);

/* Those that no earlier call has returned, ending with NULL. Free with g_strfreev. */
char **warning_list_take(WarningList *list);
