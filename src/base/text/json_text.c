#include "base/text/json_text.h"

#include <math.h>

#include "base/text/number_text.h"

void json_append_string(GString *text, const char *string)
{
    g_autofree char *valid = g_utf8_make_valid(string, -1);
    g_string_append_c(text, '"');
    for (const char *next = valid; *next; next = g_utf8_next_char(next)) {
        gunichar character = g_utf8_get_char(next);
        if (character == '"' || character == '\\')
            g_string_append_printf(text, "\\%c", *next);
        else if (character == '\n')
            g_string_append(text, "\\n");
        else if (g_unichar_iscntrl(character))
            g_string_append_printf(text, "\\u%04x", character);
        else
            g_string_append_unichar(text, character);
    }
    g_string_append_c(text, '"');
}

static void append_scalar(GString *text, const cJSON *value)
{
    if (cJSON_IsString(value)) {
        json_append_string(text, value->valuestring);
    } else if (cJSON_IsRaw(value)) {
        g_string_append(text, value->valuestring);
    } else if (cJSON_IsBool(value)) {
        g_string_append(text, cJSON_IsTrue(value) ? "true" : "false");
    } else if (cJSON_IsNumber(value) && isfinite(value->valuedouble)) {
        char number[NUMBER_TEXT_SIZE];
        number_put_real(number, value->valuedouble);
        g_string_append(text, number);
    } else {
        g_string_append(text, "null");
    }
}

static void break_line(GString *text, JsonLayout layout, int depth)
{
    if (layout != JSON_ONE_LINE)
        g_string_append_printf(text, "\n%*s", 2 * depth, "");
}

/* Returns false as soon as the text is longer than `limit`. */
static gboolean append_spaced(GString *text, const cJSON *value, gsize limit)
{
    gboolean is_object = cJSON_IsObject(value);
    if (!is_object && !cJSON_IsArray(value)) {
        append_scalar(text, value);
        return text->len <= limit;
    }
    g_string_append_c(text, is_object ? '{' : '[');
    for (const cJSON *member = value->child; member; member = member->next) {
        if (is_object) {
            json_append_string(text, member->string);
            g_string_append(text, ": ");
        }
        if (!append_spaced(text, member, limit))
            return FALSE;
        g_string_append(text, member->next ? ", " : "");
    }
    g_string_append_c(text, is_object ? '}' : ']');
    return text->len <= limit;
}

static gboolean append_if_short(GString *text, const cJSON *value)
{
    const gsize longest = 76;
    gsize start = text->len;
    if (append_spaced(text, value, start + longest))
        return TRUE;
    g_string_truncate(text, start);
    return FALSE;
}

static void append_value(GString *text, const cJSON *value, JsonLayout layout, int depth)
{
    gboolean is_object = cJSON_IsObject(value);
    if (!is_object && !cJSON_IsArray(value)) {
        append_scalar(text, value);
        return;
    }
    if (layout == JSON_FOLDED && append_if_short(text, value))
        return;
    g_string_append_c(text, is_object ? '{' : '[');
    for (const cJSON *member = value->child; member; member = member->next) {
        break_line(text, layout, depth + 1);
        if (is_object) {
            json_append_string(text, member->string);
            g_string_append(text, layout == JSON_ONE_LINE ? ":" : ": ");
        }
        append_value(text, member, layout, depth + 1);
        if (member->next)
            g_string_append_c(text, ',');
        else
            break_line(text, layout, depth);
    }
    g_string_append_c(text, is_object ? '}' : ']');
}

void json_append(GString *text, const cJSON *value, JsonLayout layout)
{
    append_value(text, value, layout, 0);
}

cJSON *json_add_list_object(cJSON *list)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(list, object);
    return object;
}

void json_add_optional_string(cJSON *object, const char *key, const char *string)
{
    cJSON_AddItemToObject(object, key, string ? cJSON_CreateString(string) : cJSON_CreateNull());
}
