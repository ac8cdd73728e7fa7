#include "scenario/document/changes.h"

#include <string.h>

#include "base/text/json_text.h"
#include "base/text/nearest.h"
#include "base/text/text_file.h"
#include "scenario/document/format.h"
#include "scenario/document/json_parser.h"
#include "scenario/document/paths.h"

char **changes_settings_of(const cJSON *set)
{
    GPtrArray *settings = g_ptr_array_new();
    FOR_EACH_CHILD (member, set) {
        GString *setting = g_string_new(member->string);
        g_string_append_c(setting, '=');
        json_append(setting, member, JSON_ONE_LINE);
        g_ptr_array_add(settings, g_string_free(setting, FALSE));
    }
    g_ptr_array_add(settings, NULL);
    return (char **)g_ptr_array_free(settings, FALSE);
}

static bool apply_variant(Document *document, const Reader *original, const char *name,
                          PathLog *log)
{
    const cJSON *variants = reader_member(original->document->root, "variants");
    const cJSON *variant = cJSON_GetObjectItemCaseSensitive(variants, name);
    if (!variant && !g_str_equal(name, "none")) {
        g_autofree const char **known = node_keys(variants);
        g_autofree char *quoted = input_quote(name);
        g_autofree char *hint = nearest_hint(name, known);
        return input_fail(original->error, "%s: unknown variant %s; %s", document->name, quoted,
                          hint);
    }
    FOR_EACH_CHILD (change, variant) {
        if (!path_set(document->root, change->string, change, log, original->error))
            return reader_blame(original, change);
    }
    return true;
}

/* Text that is not JSON is taken as a string, unless it starts with a bracket or a quote. */
static cJSON *parse_setting_value(const char *text, const char *setting, GError **error)
{
    bool is_json = *text && strchr("{[\"", *text);
    size_t offset = 0;
    cJSON *value = json_parse(text, setting, &offset, is_json ? error : NULL);
    return value || is_json ? value : node_new_string(text, (Origin){.setting = setting});
}

static bool set_decoded(Document *document, const char *setting, PathLog *log, GError **error)
{
    const char *equals = strchr(setting, '=');
    if (!equals)
        return input_fail(error, "expected PATH=VALUE");
    if (!document->settings)
        document->settings = g_string_chunk_new(256);
    g_autofree char *path = g_strstrip(g_strndup(setting, equals - setting));
    g_autofree char *text = g_strstrip(g_strdup(equals + 1));
    g_autoptr(cJSON) value =
        parse_setting_value(text, g_string_chunk_insert(document->settings, setting), error);
    return value && path_set(document->root, path, value, log, error);
}

static bool apply_setting(Document *document, const char *typed, PathLog *log, GError **error)
{
    g_autofree char *setting = text_decode(typed, strlen(typed), "--set", error);
    if (!setting)
        return false;
    if (set_decoded(document, setting, log, error))
        return true;
    g_autofree char *quoted = input_quote(setting);
    g_prefix_error(error, "%s: --set %s: ", document->name, quoted);
    return false;
}

/* Whether any text under `node` is `word`, or holds it as a whole "$name". */
static bool mentions(const cJSON *node, const char *word)
{
    const char *text = cJSON_GetStringValue(node);
    if (text && *word != '$')
        return g_str_equal(text, word);
    for (const char *at = text ? strstr(text, word) : NULL; at; at = strstr(at + 1, word)) {
        if (expression_name_length(at + 1) == strlen(word + 1))
            return true;
    }
    FOR_EACH_CHILD (child, node) {
        if (mentions(child, word))
            return true;
    }
    return false;
}

static bool seems_intended(const Document *document, const char *section, const cJSON *member)
{
    if (g_str_equal(section, "params")) {
        g_autofree char *reference = g_strconcat("$", member->string, NULL);
        return mentions(document->root, reference);
    }
    if (g_str_equal(section, "hosts") && !mentions(document->root, member->string))
        return false;
    const Shape *shape = shape_child(&scenario_shape, section)->members;
    for (const char *const *key = shape->required; key && *key; key++) {
        if (!reader_member(member, *key))
            return false;
    }
    return true;
}

/* A misspelt name in a path creates a new member. One that is left incomplete or unused is
 * therefore reported as a misspelling. */
static bool check_implied(const Reader *reader, const Document *original, const char *path)
{
    g_auto(GStrv) parts = g_strsplit(path, ".", 2);
    const cJSON *member = reader_member(reader_member(reader->document->root, parts[0]), parts[1]);
    if (!member || seems_intended(reader->document, parts[0], member))
        return true;
    const cJSON *section = reader_member(original->root, parts[0]);
    g_autofree const char **known = node_keys(cJSON_IsObject(section) ? section : NULL);
    return reader_fail_unknown(reader, member, "name", member->string, known);
}

Document *changes_apply(const Document *original, const ScenarioChanges *changes, GError **error)
{
    g_autoptr(Document) document = document_copy(original);
    g_autoptr(GPtrArray) implied = g_ptr_array_new_with_free_func(g_free);
    PathLog log = {.implied = implied};
    if (changes && changes->variant &&
        !apply_variant(document, &(Reader){.document = original, .error = error}, changes->variant,
                       &log))
        return NULL;
    for (const char *const *setting = changes ? changes->settings : NULL; setting && *setting;
         setting++) {
        if (!apply_setting(document, *setting, &log, error))
            return NULL;
    }
    const Reader reader = {.document = document, .error = error};
    for (guint i = 0; i < implied->len; i++) {
        if (!check_implied(&reader, original, implied->pdata[i]))
            return NULL;
    }
    return g_steal_pointer(&document);
}
