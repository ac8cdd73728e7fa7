#include "base/text/nearest.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/text/input_error.h"

enum {
    LONGEST = 64,
    MOST_LISTED = 24
};

static bool same_letter(char a, char b)
{
    return g_ascii_tolower(a) == g_ascii_tolower(b);
}

/* The edit distance, ignoring case. Swapping two adjacent letters counts as one edit. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t cost[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            size_t best = cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]);
            best = MIN(best, cost[i - 1][j] + 1);
            best = MIN(best, cost[i][j - 1] + 1);
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[a_length][b_length];
}

const char *nearest_name(const char *name, const char *const *known)
{
    size_t length = strlen(name);
    const char *nearest = NULL;
    size_t least = SIZE_MAX;
    for (; *known && length <= LONGEST; known++) {
        size_t known_length = strlen(*known);
        if (known_length > LONGEST)
            continue;
        size_t distance = edit_distance(name, length, *known, known_length);
        bool is_part =
            MIN(length, known_length) >= 4 && (strstr(name, *known) || strstr(*known, name));
        if (distance < least && (is_part || distance <= MAX(length, known_length) / 3)) {
            nearest = *known;
            least = distance;
        }
    }
    return nearest;
}

char *nearest_hint(const char *name, const char *const *known)
{
    const char *nearest = nearest_name(name, known);
    if (nearest)
        return g_strdup_printf("did you mean \"%s\"?", nearest);
    if (!known[0])
        return g_strdup("there are none");
    GString *hint = g_string_new("expected one of: ");
    int count = 0;
    for (; known[count] && count < MOST_LISTED; count++)
        g_string_append_printf(hint, "%s%s", count ? ", " : "", known[count]);
    if (known[count])
        g_string_append(hint, ", ...");
    return g_string_free(hint, FALSE);
}

int nearest_find(const char *noun, const char *name, const char *const *known, GError **error)
{
    for (int i = 0; known[i]; i++) {
        if (g_str_equal(name, known[i]))
            return i;
    }
    g_autofree char *quoted = input_quote(name);
    g_autofree char *hint = nearest_hint(name, known);
    input_fail(error, "unknown %s %s; %s", noun, quoted, hint);
    return -1;
}
