#include "scenario/models/sysctl_file.h"

#include <string.h>

#include "base/text/text_file.h"
#include "base/text/units.h"

/* Cuts `text` at its first blank that only blanks follow, and skips those at its start. */
static char *strip(char *text)
{
    text += units_skip_spaces(text) - text;
    char *end = text;
    for (char *at = text; *at; at += units_skip_spaces(at) - at)
        end = ++at;
    *end = '\0';
    return text;
}

/* Beside comments, what sysctl itself prints among the settings: its complaints, and under
 * --system the name of each file. "-NAME" alone only keeps a name out of patterns. */
static bool sets_nothing(const char *line)
{
    return *line == '\0' || *line == '#' || *line == ';' || g_str_has_prefix(line, "sysctl: ") ||
           g_str_has_prefix(line, "error: ") || g_str_has_prefix(line, "* Applying ") ||
           (*line == '-' && !strchr(line, '='));
}

/* Tells a name from a command that holds one, such as "sysctl -w net.core.somaxconn". */
static bool is_name(const char *text)
{
    char after_first_part = text[strcspn(text, "./ \t:")];
    return g_ascii_isalpha(*text) && (after_first_part == '.' || after_first_part == '/');
}

/* Where slashes separate the parts, a dot belongs to a part, and the other way round. */
static void separate_by_dots(char *name)
{
    if (name[strcspn(name, "./")] != '/')
        return;
    for (char *at = name; (at = strpbrk(at, "./")); at++)
        *at = *at == '/' ? '.' : '/';
}

static bool add_line(SysctlFile *file, char *text, int number, GError **error)
{
    char *name = text + (*text == '-');
    char *equals = strchr(name, '=');
    if (!equals || !is_name(name) || strcspn(name, "./") > (size_t)(equals - name)) {
        g_autofree char *path = input_one_line(file->path);
        g_autofree char *quoted = input_quote(text);
        return input_fail(error, "%s:%d: expected NAME = VALUE, as in a sysctl.conf, not %s", path,
                          number, quoted);
    }
    *equals = '\0';
    name = strip(name);
    separate_by_dots(name);
    char *value = equals + 1;
    /* The kernel stops reading after the numbers that it wants, so people do put comments here. */
    value[strcspn(value, "#;")] = '\0';
    SysctlLine *line = g_hash_table_lookup(file->named, name);
    if (!line) {
        line = g_new(SysctlLine, 1);
        g_ptr_array_add(file->lines, line);
        g_hash_table_insert(file->named, name, line);
    }
    *line = (SysctlLine){name, strip(value), number};
    return true;
}

static int relevance(const SysctlLine *line)
{
    return g_str_has_prefix(line->name, "net.ipv4.tcp_")
               ? 2
               : g_str_has_prefix(line->name, "net.core.");
}

static int most_relevant_first(const void *left, const void *right)
{
    return relevance(*(SysctlLine *const *)right) - relevance(*(SysctlLine *const *)left);
}

SysctlFile *sysctl_file_read(const char *path, GError **error)
{
    g_autofree char *name = input_one_line(path);
    g_autoptr(SysctlFile) file = g_new(SysctlFile, 1);
    *file = (SysctlFile){g_strdup(path), text_read(path, name, error),
                         g_ptr_array_new_with_free_func(g_free),
                         g_hash_table_new(g_str_hash, g_str_equal)};
    if (!file->text)
        return NULL;
    int number = 1;
    for (char *next = file->text; *next; number++) {
        char *line = next;
        char *end = line + strcspn(line, "\r\n");
        next = end + (end[0] == '\r' && end[1] == '\n' ? 2 : *end != '\0');
        *end = '\0';
        line = strip(line);
        if (!sets_nothing(line) && !add_line(file, line, number, error))
            return NULL;
    }
    g_ptr_array_sort(file->lines, most_relevant_first);
    return g_steal_pointer(&file);
}

void sysctl_file_free(SysctlFile *file)
{
    g_free(file->path);
    g_free(file->text);
    g_ptr_array_unref(file->lines);
    g_hash_table_unref(file->named);
    g_free(file);
}

const SysctlLine *sysctl_file_find(const SysctlFile *file, const char *name)
{
    return g_hash_table_lookup(file->named, name);
}

char *sysctl_line_place(const SysctlFile *file, const SysctlLine *line)
{
    g_autofree char *place = g_strdup_printf("%s:%d: %s", file->path, line->number, line->name);
    return input_one_line(place);
}
