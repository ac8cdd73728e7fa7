#include "scenario/document/reader.h"

#include <string.h>

#include "base/text/input_limits.h"
#include "base/text/nearest.h"

enum {
    FORMAT_VERSION = 1
};

const cJSON *reader_member(const cJSON *object, const char *key)
{
    const cJSON *member = cJSON_GetObjectItemCaseSensitive(object, key);
    return cJSON_IsNull(member) ? NULL : member;
}

static bool blame(const Reader *reader, const cJSON *node, bool of_key)
{
    g_autofree char *place = document_place(reader->document, node, of_key);
    g_prefix_error(reader->error, "%s: ", place);
    return false;
}

bool reader_blame(const Reader *reader, const cJSON *node)
{
    return blame(reader, node, false);
}

bool reader_fail(const Reader *reader, const cJSON *node, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    input_fail(reader->error, "%s", message);
    return reader_blame(reader, node);
}

bool reader_fail_expected(const Reader *reader, const cJSON *node, const char *what)
{
    g_autofree char *found = node_describe(node);
    return reader_fail(reader, node, "expected %s, not %s", what, found);
}

bool reader_fail_unknown(const Reader *reader, const cJSON *node, const char *what,
                         const char *name, const char *const *known)
{
    g_autofree char *quoted = input_quote(name);
    g_autofree char *hint = nearest_hint(name, known);
    input_fail(reader->error, "unknown %s %s; %s", what, quoted, hint);
    return blame(reader, node, name == node->string);
}

bool reader_object(const Reader *reader, const cJSON *node, const char *const *known)
{
    if (node && !cJSON_IsObject(node))
        return reader_fail_expected(reader, node, "an object in { }");
    FOR_EACH_CHILD (member, node) {
        if (known && !g_strv_contains(known, member->string))
            return reader_fail_unknown(reader, member, "key", member->string, known);
    }
    return true;
}

bool reader_named_members(const Reader *reader, const cJSON *node)
{
    if (!reader_object(reader, node, NULL))
        return false;
    if (cJSON_GetArraySize(node) > LIMIT_MEMBERS)
        return reader_fail(reader, node, "more members than the limit of %d", LIMIT_MEMBERS);
    FOR_EACH_CHILD (member, node) {
        if (!reader_check_name(reader, member, member->string, ""))
            return false;
    }
    return true;
}

bool reader_require(const Reader *reader, const cJSON *object, const char *key)
{
    return reader_member(object, key) || reader_fail(reader, object, "\"%s\" is missing", key);
}

bool reader_list(const Reader *reader, const cJSON *node)
{
    return !node || cJSON_IsArray(node) || reader_fail_expected(reader, node, "a list in [ ]");
}

bool reader_format(const Reader *reader)
{
    const cJSON *root = reader->document->root;
    if (!reader_object(reader, root, NULL))
        return false;
    const cJSON *node = reader_member(root, "format");
    int format = FORMAT_VERSION;
    if (!reader_int(reader, node, 1, G_MAXINT, &format))
        return false;
    return format <= FORMAT_VERSION ||
           reader_fail(reader, node,
                       "format %d needs a newer version of stallsim; this one reads format %d",
                       format, FORMAT_VERSION);
}

bool reader_text(const Reader *reader, const cJSON *node, const char **text)
{
    if (!node)
        return true;
    if (!cJSON_IsString(node))
        return reader_fail_expected(reader, node, "text in double quotes");
    *text = node->valuestring;
    return true;
}

bool reader_check_name(const Reader *reader, const cJSON *node, const char *name, const char *also)
{
    const char *end = name;
    while (*end && (g_ascii_isalnum(*end) || *end == '-' || *end == '_' || strchr(also, *end)))
        end++;
    if (!*end && end > name && end - name <= LIMIT_NAME_LENGTH)
        return true;
    g_autofree char *quoted = input_quote(name);
    input_fail(reader->error, "%s is not a name; use 1 to %d of a-z, A-Z, 0-9 and \"-_%s\"", quoted,
               LIMIT_NAME_LENGTH, also);
    return blame(reader, node, name == node->string);
}

bool reader_is_word(const cJSON *node, const char *word)
{
    if (!cJSON_IsString(node))
        return false;
    const char *text = units_skip_spaces(node->valuestring);
    size_t length = strlen(word);
    return g_ascii_strncasecmp(text, word, length) == 0 && !*units_skip_spaces(text + length);
}

bool reader_flag(const Reader *reader, const cJSON *node, bool *flag)
{
    if (!node)
        return true;
    /* setsockopt's users write 1 and 0. */
    double number = cJSON_IsNumber(node) ? node->valuedouble : -1;
    if (cJSON_IsTrue(node) || number == 1 || reader_is_word(node, "true") ||
        reader_is_word(node, "1"))
        *flag = true;
    else if (cJSON_IsFalse(node) || number == 0 || reader_is_word(node, "false") ||
             reader_is_word(node, "0"))
        *flag = false;
    else
        return reader_fail_expected(reader, node, "true or false");
    return true;
}

bool reader_choice(const Reader *reader, const cJSON *node, const char *const *choices, int *index)
{
    if (!node)
        return true;
    for (int i = 0; choices[i]; i++) {
        if (reader_is_word(node, choices[i])) {
            *index = i;
            return true;
        }
    }
    g_autofree char *described = node_describe(node);
    return reader_fail_unknown(reader, node, "value",
                               cJSON_IsString(node) ? node->valuestring : described, choices);
}

bool reader_find(const Reader *reader, const cJSON *node, const char *name, const cJSON *members,
                 const char *what, int *index)
{
    int found = node_index(members, name);
    if (found < 0) {
        g_autofree const char **known = node_keys(members);
        return reader_fail_unknown(reader, node, what, name, known);
    }
    *index = found;
    return true;
}

bool reader_reference(const Reader *reader, const cJSON *node, const cJSON *members,
                      const char *what, int *index)
{
    const char *name = NULL;
    if (!reader_text(reader, node, &name))
        return false;
    g_autofree char *trimmed = name ? g_strstrip(g_strdup(name)) : NULL;
    return !trimmed || reader_find(reader, node, trimmed, members, what, index);
}

bool reader_quantity(const Reader *reader, const cJSON *node, Quantity *quantity)
{
    if (!node)
        return true;
    if (cJSON_IsNumber(node)) {
        *quantity = (Quantity){node->valuedouble, UNIT_NONE};
        return true;
    }
    if (!cJSON_IsString(node))
        return reader_fail_expected(reader, node, "a number");
    return expression_evaluate(node->valuestring, reader->lookup, reader->context, quantity,
                               reader->error) ||
           reader_blame(reader, node);
}

static bool fail_range(const Reader *reader, const cJSON *node, Quantity found, double min,
                       double max)
{
    g_autofree char *value = units_describe(found);
    g_autofree char *least = units_describe((Quantity){min, found.unit});
    g_autofree char *most = units_describe((Quantity){max, found.unit});
    return reader_fail(reader, node, "%s is out of range; expected %s to %s", value, least, most);
}

bool reader_integer(const Reader *reader, const cJSON *node, Range range, int64_t *value)
{
    if (!node)
        return true;
    if (!cJSON_IsNumber(node) && !cJSON_IsString(node))
        return reader_fail_expected(reader, node, units_noun(range.unit));
    Quantity quantity = {0};
    int64_t whole = 0;
    if (!reader_quantity(reader, node, &quantity))
        return false;
    /* A size as a tool prints it is rounded, but the result of arithmetic has to be whole. */
    bool is_printed_size = range.unit == UNIT_SIZE && cJSON_IsString(node) &&
                           units_parse_as(node->valuestring, UNIT_SIZE, &whole, NULL);
    if (!is_printed_size && !units_to_integer(quantity, range.unit, &whole, reader->error))
        return reader_blame(reader, node);
    if (whole < range.min || whole > range.max)
        return fail_range(reader, node, (Quantity){quantity.value, range.unit}, (double)range.min,
                          (double)range.max);
    *value = whole;
    return true;
}

bool reader_int(const Reader *reader, const cJSON *node, int min, int max, int *value)
{
    int64_t wide = *value;
    if (!reader_integer(reader, node, (Range){UNIT_NONE, min, max}, &wide))
        return false;
    *value = (int)wide;
    return true;
}

bool reader_real(const Reader *reader, const cJSON *node, double min, double max, double *value)
{
    if (!node)
        return true;
    Quantity quantity = {0};
    if (!reader_quantity(reader, node, &quantity))
        return false;
    if (quantity.unit != UNIT_NONE)
        return reader_fail_expected(reader, node, "a number without a unit");
    if (quantity.value < min || quantity.value > max)
        return fail_range(reader, node, quantity, min, max);
    *value = quantity.value;
    return true;
}
