#include "scenario/warnings/warning_list.h"

#include <glib.h>

enum {
    MOST_WARNINGS = 50,
    MOST_FOR_A_PLACE = 10,
};

struct WarningList {
    GMutex mutex;
    GPtrArray *lines;
    guint taken;
};

WarningList *warning_list_new(void)
{
    WarningList *list = g_new0(WarningList, 1);
    g_mutex_init(&list->mutex);
    list->lines = g_ptr_array_new_with_free_func(g_free);
    return list;
}

void warning_list_free(WarningList *list)
{
    g_mutex_clear(&list->mutex);
    g_ptr_array_unref(list->lines);
    g_free(list);
}

/* NULL if nothing is to be added. */
static char *next_line(const GPtrArray *lines, const char *place, const char *text,
                       const char *variant)
{
    g_autofree char *start = g_strconcat(place, ": ", NULL);
    g_autofree char *line = g_strconcat(start, text, NULL);
    g_autofree char *line_of_variant = g_strconcat(line, " (under --variant ", NULL);
    int for_place = 0;
    for (guint i = 0; i < lines->len; i++) {
        if (g_str_equal(lines->pdata[i], line) ||
            g_str_has_prefix(lines->pdata[i], line_of_variant))
            return NULL;
        for_place += g_str_has_prefix(lines->pdata[i], start);
    }
    if (lines->len > MOST_WARNINGS || for_place > MOST_FOR_A_PLACE)
        return NULL;
    if (lines->len == MOST_WARNINGS)
        return g_strdup("further warnings are left out");
    if (for_place == MOST_FOR_A_PLACE)
        return g_strconcat(start, "further warnings about it are left out", NULL);
    return variant ? g_strconcat(line_of_variant, variant, ")", NULL) : g_steal_pointer(&line);
}

void warning_list_add(WarningList *list, const char *place, const char *text, const char *variant)
{
    g_mutex_lock(&list->mutex);
    char *line = next_line(list->lines, place, text, variant);
    if (line)
        g_ptr_array_add(list->lines, line);
    g_mutex_unlock(&list->mutex);
}

bool warning_list_is_full(WarningList *list)
{
    g_mutex_lock(&list->mutex);
    bool is_full = list->lines->len > MOST_WARNINGS;
    g_mutex_unlock(&list->mutex);
    return is_full;
}

char **warning_list_take(WarningList *list)
{
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    g_mutex_lock(&list->mutex);
    while (list->taken < list->lines->len)
        g_strv_builder_add(lines, list->lines->pdata[list->taken++]);
    g_mutex_unlock(&list->mutex);
    return g_strv_builder_end(lines);
}
