#include "scenario/document/json_parser.h"

#include <math.h>
#include <string.h>

#include "base/text/input_limits.h"
#include "base/text/units.h"

typedef struct Parser {
    const char *text;
    const char *at;
    const char *setting;
    int depth;
    size_t values;
    GError **error;
} Parser;

static cJSON *parse_value(Parser *parser, const char *key_start);

static bool fail(const Parser *parser, const char *message)
{
    g_set_error_literal(parser->error, INPUT_ERROR, INPUT_ERROR_SYNTAX, message);
    return false;
}

static bool is_other_quote(const char *text)
{
    return *text == '\'' || g_str_has_prefix(text, "\u201c") || g_str_has_prefix(text, "\u201d") ||
           g_str_has_prefix(text, "\u201e") || g_str_has_prefix(text, "\u2018");
}

static bool fail_expected(const Parser *parser, const char *expected)
{
    if (is_other_quote(parser->at))
        return fail(parser, "text goes in straight double quotes (\")");
    g_autofree char *word =
        g_strndup(parser->at, 1 + strcspn(parser->at + !!*parser->at, " \t\r\n,:]}"));
    g_autofree char *found = *word ? input_quote(word) : g_strdup("the end of the text");
    g_autofree char *message = g_strdup_printf("expected %s, not %s", expected, found);
    return fail(parser, message);
}

static bool skip_blank(Parser *parser)
{
    for (;;) {
        const char *at = parser->at = units_skip_spaces(parser->at);
        /* Backticks are the fence around an example that was copied from Markdown. */
        if (*at == '#' || strncmp(at, "//", 2) == 0 || strncmp(at, "```", 3) == 0) {
            parser->at += strcspn(at, "\r\n");
        } else if (at[0] == '/' && at[1] == '*') {
            const char *end = strstr(at + 2, "*/");
            if (!end)
                return fail(parser, "this comment is never closed");
            parser->at = end + 2;
        } else {
            return true;
        }
    }
}

/* The code unit of "\uXXXX", or 0. */
static gunichar read_code_unit(const char *text)
{
    if (text[0] != '\\' || text[1] != 'u')
        return 0;
    gunichar unit = 0;
    for (int i = 2; i < 6; i++) {
        if (!g_ascii_isxdigit(text[i]))
            return 0;
        unit = unit * 16 + g_ascii_xdigit_value(text[i]);
    }
    return unit;
}

static bool parse_escape(Parser *parser, GString *text)
{
    static const char letters[] = "\"\\/bfnrt";
    static const char meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter = parser->at[1] ? strchr(letters, parser->at[1]) : NULL;
    if (letter) {
        g_string_append_c(text, meanings[letter - letters]);
        parser->at += 2;
        return true;
    }
    if (parser->at[1] != 'u')
        return fail(parser, "unknown escape; write a backslash as \\\\, or use / in paths");
    gunichar character = read_code_unit(parser->at);
    gunichar low = (character & 0xfc00) == 0xd800 ? read_code_unit(parser->at + 6) : 0;
    bool is_pair = (low & 0xfc00) == 0xdc00;
    if (is_pair)
        character = 0x10000 + ((character & 0x3ff) << 10) + (low & 0x3ff);
    if (character == 0 || !g_unichar_validate(character))
        return fail(parser, "this \\u escape is not a character");
    g_string_append_unichar(text, character);
    parser->at += is_pair ? 12 : 6;
    return true;
}

static char *parse_string(Parser *parser)
{
    const char *start = parser->at++;
    g_autoptr(GString) text = g_string_new(NULL);
    for (;;) {
        size_t plain = strcspn(parser->at, "\"\\\r\n");
        g_string_append_len(text, parser->at, (gssize)plain);
        parser->at += plain;
        if (*parser->at == '"')
            break;
        if (*parser->at != '\\') {
            parser->at = start;
            fail(parser, "this text has no closing quote on its line");
            return NULL;
        }
        if (!parse_escape(parser, text))
            return NULL;
    }
    parser->at++;
    return g_string_free(g_steal_pointer(&text), FALSE);
}

static cJSON *parse_number(const Parser *parser, const char *word, Origin origin)
{
    char *end = NULL;
    double value = g_ascii_strtod(word, &end);
    if (!*end && !isfinite(value)) {
        fail(parser, "the number is too large, or not a number");
        return NULL;
    }
    if (*end || word[strspn(word, "0123456789+-.eE")]) {
        g_autofree char *quoted = input_quote(word);
        g_autofree char *message =
            g_strdup_printf("text, and a number with a unit, go in double quotes: %s", quoted);
        fail(parser, message);
        return NULL;
    }
    cJSON *node = node_new(cJSON_Number, origin);
    cJSON_SetNumberHelper(node, value);
    return node;
}

static cJSON *parse_word(Parser *parser, Origin origin)
{
    size_t length = 0;
    while (g_ascii_isalnum(parser->at[length]) ||
           (parser->at[length] && strchr("+-._%$", parser->at[length])))
        length++;
    if (length == 0) {
        fail_expected(parser, "a value");
        return NULL;
    }
    g_autofree char *word = g_strndup(parser->at, length);
    cJSON *node = NULL;
    if (g_ascii_strcasecmp(word, "true") == 0)
        node = node_new(cJSON_True, origin);
    else if (g_ascii_strcasecmp(word, "false") == 0)
        node = node_new(cJSON_False, origin);
    else if (g_ascii_strcasecmp(word, "null") == 0)
        node = node_new(cJSON_NULL, origin);
    else
        node = parse_number(parser, word, origin);
    if (node)
        parser->at += length;
    return node;
}

static bool parse_member(Parser *parser, cJSON *object, GHashTable *seen)
{
    const char *start = parser->at;
    if (object->child && g_ascii_isdigit(*start) && start[-1] == ',' && g_ascii_isdigit(start[-2]))
        return fail(parser, "a comma in a number is ambiguous; write a decimal point, and nothing "
                            "between thousands");
    if (*start != '"')
        return fail_expected(parser, "a key in double quotes, or \"}\"");
    g_autofree char *key = parse_string(parser);
    if (!key || !skip_blank(parser))
        return false;
    if (g_hash_table_contains(seen, key)) {
        g_autofree char *quoted = input_quote(key);
        g_autofree char *message = g_strdup_printf("the key %s is given twice", quoted);
        parser->at = start;
        return fail(parser, message);
    }
    if (*parser->at != ':')
        return fail_expected(parser, "\":\" after the key");
    parser->at++;
    cJSON *value = parse_value(parser, start);
    if (!value)
        return false;
    node_append(object, key, value);
    g_hash_table_add(seen, value->string);
    return true;
}

static bool parse_item(Parser *parser, cJSON *list)
{
    cJSON *item = parse_value(parser, NULL);
    if (item)
        node_append(list, NULL, item);
    return item != NULL;
}

static bool parse_contents(Parser *parser, cJSON *container)
{
    bool is_object = cJSON_IsObject(container);
    char closer = is_object ? '}' : ']';
    g_autoptr(GHashTable) seen = is_object ? g_hash_table_new(g_str_hash, g_str_equal) : NULL;
    const char *opening = parser->at++;
    for (bool is_separated = true; skip_blank(parser);) {
        if (*parser->at == closer) {
            parser->at++;
            return true;
        }
        if (!*parser->at) {
            parser->at = opening;
            return fail(parser, "the text ends before this bracket is closed");
        }
        if (is_separated) {
            if (!(is_object ? parse_member(parser, container, seen)
                            : parse_item(parser, container)))
                return false;
        } else if (*parser->at == ',') {
            parser->at++;
        } else {
            return fail_expected(parser, is_object ? "\",\" or \"}\"" : "\",\" or \"]\"");
        }
        is_separated = !is_separated;
    }
    return false;
}

static cJSON *parse_container(Parser *parser, Origin origin)
{
    if (++parser->depth > LIMIT_NESTING) {
        fail(parser, "brackets nest deeper than the limit of " G_STRINGIFY(LIMIT_NESTING));
        return NULL;
    }
    g_autoptr(cJSON) container = node_new(*parser->at == '{' ? cJSON_Object : cJSON_Array, origin);
    if (!parse_contents(parser, container))
        return NULL;
    parser->depth--;
    return g_steal_pointer(&container);
}

static cJSON *parse_value(Parser *parser, const char *key_start)
{
    if (!skip_blank(parser))
        return NULL;
    if (++parser->values > LIMIT_VALUES) {
        fail(parser, "more values than the limit of " G_STRINGIFY(LIMIT_VALUES));
        return NULL;
    }
    Origin origin = {.key_offset = (key_start ? key_start : parser->at) - parser->text,
                     .value_offset = parser->at - parser->text,
                     .setting = parser->setting};
    if (*parser->at == '{' || *parser->at == '[')
        return parse_container(parser, origin);
    if (*parser->at != '"')
        return parse_word(parser, origin);
    g_autofree char *text = parse_string(parser);
    return text ? node_new_string(text, origin) : NULL;
}

cJSON *json_parse(const char *text, const char *setting, size_t *error_offset, GError **error)
{
    Parser parser = {.text = text, .at = text, .setting = setting, .error = error};
    g_autoptr(cJSON) root = parse_value(&parser, NULL);
    if (root && skip_blank(&parser)) {
        if (!*parser.at)
            return g_steal_pointer(&root);
        fail(&parser, "text after the end of the JSON value; is a bracket closed too early?");
    }
    *error_offset = parser.at - text;
    return NULL;
}
