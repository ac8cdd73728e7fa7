#include "scenario/warnings/finder.h"

#include <string.h>

static bool is_set_by_user(const Finder *finder, const cJSON *node)
{
    if (!node || !finder->context.is_built_in || finder->is_model_file || node_origin(node).setting)
        return node != NULL;
    /* An expression is the user's if one of its parameters is. */
    const cJSON *params = reader_member(finder->reader.document->root, "params");
    for (const char *at = cJSON_GetStringValue(node); at && (at = strchr(at, '$')); at++) {
        g_autofree char *name = g_strndup(at + 1, expression_name_length(at + 1));
        if (is_set_by_user(finder, reader_member(params, name)))
            return true;
    }
    return false;
}

/* An expression is shown by its value, and a word without its quotes. */
static char *describe_value(const Finder *finder, const cJSON *node)
{
    Quantity quantity = {0};
    if (reader_quantity(&finder->reader, node, &quantity))
        return units_describe(quantity);
    return cJSON_IsString(node) ? input_one_line(node->valuestring) : node_describe(node);
}

void finder_warn(const Finder *finder, const cJSON *node, const HostSpec *host, Finding finding)
{
    if (!is_found(finding) || !is_set_by_user(finder, node) || warning_list_is_full(finder->list))
        return;
    const Document *document = finder->reader.document;
    g_autofree char *path = document_path(document, node);
    g_autofree char *place =
        finder->is_model_file ? g_strconcat(document->name, ": ", path, NULL) : g_strdup(path);
    g_autofree char *value = describe_value(finder, node);
    g_autofree char *acts_as = units_describe(finding.acts_as);
    g_autofree char *cause = finding_cause(finding, host);
    g_autofree char *text = g_strconcat(value, " ", finding.effect ? finding.effect : "acts as ",
                                        finding.effect ? "" : acts_as, host ? " on " : "",
                                        host ? host->kernel_name : "", ", because ", cause, NULL);
    warning_list_add(finder->list, place, text, finder->context.variant);
}

void finder_warn_unread(const Finder *finder, const cJSON *object, const char *group,
                        const char *key, const HostUse *host)
{
    const cJSON *node = reader_member(object, key);
    if (node)
        finder_warn(finder, node, host->spec, unread_find(group, key, host));
}
