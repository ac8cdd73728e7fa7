#include "base/text/input_error.h"

#include <stdbool.h>

enum {
    QUOTED_CHARACTERS = 80
};

GQuark input_error_quark(void)
{
    return g_quark_from_static_string("stallsim-input-error");
}

gboolean input_fail(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error,
                      g_error_new_valist(INPUT_ERROR, INPUT_ERROR_INVALID, format, arguments));
    va_end(arguments);
    return FALSE;
}

char *input_one_line(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *line = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (g_unichar_isprint(character))
            g_string_append_unichar(line, character);
        else
            g_string_append_printf(line, "\\u%04x", character);
    }
    return g_string_free(line, FALSE);
}

char *input_quote(const char *text)
{
    g_autofree char *line = input_one_line(text);
    bool is_long = g_utf8_strlen(line, -1) > QUOTED_CHARACTERS;
    if (is_long)
        *g_utf8_offset_to_pointer(line, QUOTED_CHARACTERS) = '\0';
    return g_strconcat("\"", line, is_long ? "...\"" : "\"", NULL);
}

gboolean input_blame_option(GError **error, const char *option)
{
    g_prefix_error(error, "--%s: ", option);
    return FALSE;
}
