#include "scenario/document/document.h"

#include <string.h>

#include "base/text/text_file.h"
#include "scenario/document/json_parser.h"

static char *describe_offset(const char *name, const char *text, size_t offset)
{
    int line = 1;
    int column = 1;
    for (const char *at = text; at < text + offset; at = g_utf8_next_char(at)) {
        bool ends_line = *at == '\n' || (*at == '\r' && at[1] != '\n');
        line += ends_line;
        column = ends_line ? 1 : column + 1;
    }
    return g_strdup_printf("%s:%d:%d", name, line, column);
}

static Document *parse_decoded(const char *text, const char *name, GError **error)
{
    if (!text[strspn(text, " \t\r\n")]) {
        g_set_error(error, INPUT_ERROR, INPUT_ERROR_SYNTAX, "%s is empty; expected JSON", name);
        return NULL;
    }
    size_t offset = 0;
    cJSON *root = json_parse(text, NULL, &offset, error);
    if (!root) {
        g_autofree char *place = describe_offset(name, text, offset);
        g_prefix_error(error, "%s: ", place);
        return NULL;
    }
    Document *document = g_new(Document, 1);
    *document =
        (Document){.name = g_ref_string_new(name), .text = g_ref_string_new(text), .root = root};
    return document;
}

Document *document_read(const char *path, GError **error)
{
    g_autofree char *name = input_one_line(path ? path : "standard input");
    g_autofree char *text = text_read(path, name, error);
    return text ? parse_decoded(text, name, error) : NULL;
}

Document *document_parse(const char *bytes, size_t length, const char *name, GError **error)
{
    g_autofree char *text = text_decode(bytes, length, name, error);
    return text ? parse_decoded(text, name, error) : NULL;
}

Document *document_copy(const Document *document)
{
    Document *copy = g_new(Document, 1);
    *copy = (Document){.name = g_ref_string_acquire(document->name),
                       .text = g_ref_string_acquire(document->text),
                       .root = node_copy(document->root, NULL)};
    return copy;
}

void document_free(Document *document)
{
    if (!document)
        return;
    g_ref_string_release(document->name);
    g_ref_string_release(document->text);
    cJSON_Delete(document->root);
    g_clear_pointer(&document->settings, g_string_chunk_free);
    g_free(document);
}

/* Text that could garble a message is quoted. */
static char *plain_or_quoted(const char *text)
{
    g_autofree char *quoted = input_quote(text);
    bool is_plain = *text && strlen(quoted) == strlen(text) + 2;
    return is_plain ? g_strdup(text) : g_steal_pointer(&quoted);
}

/* The path is searched for when a message needs it, so that the checks need not track it. */
static bool find_path(const cJSON *from, const cJSON *node, GString *path)
{
    int index = 0;
    for (const cJSON *child = from->child; child; child = child->next, index++) {
        if (child != node && !find_path(child, node, path))
            continue;
        g_autofree char *part =
            child->string ? plain_or_quoted(child->string) : g_strdup_printf("%d", index);
        if (path->len > 0)
            g_string_prepend_c(path, '.');
        g_string_prepend(path, part);
        return true;
    }
    return false;
}

char *document_path(const Document *document, const cJSON *node)
{
    GString *path = g_string_new(NULL);
    find_path(document->root, node, path);
    return g_string_free(path, FALSE);
}

char *document_place(const Document *document, const cJSON *node, bool of_key)
{
    g_autoptr(GString) path = g_string_new(NULL);
    if (node != document->root && !find_path(document->root, node, path))
        return g_strdup(document->name);
    Origin origin = node_origin(node);
    g_autofree char *setting = origin.setting ? plain_or_quoted(origin.setting) : NULL;
    g_autofree char *start =
        setting ? g_strdup_printf("%s: --set %s", document->name, setting)
                : describe_offset(document->name, document->text,
                                  of_key ? origin.key_offset : origin.value_offset);
    return g_strconcat(start, path->len > 0 ? ": " : "", path->str, NULL);
}
