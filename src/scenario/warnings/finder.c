#include "scenario/warnings/finder.h"

#include <string.h>

#include "scenario/warnings/unread.h"

bool finder_is_users(const Finder *finder, const cJSON *node)
{
    if (!node || !finder->context.is_built_in || node_origin(node).setting)
        return node != NULL;
    /* An expression is the user's if one of its parameters is. */
    const cJSON *params = reader_member(finder->reader.document->root, "params");
    for (const char *at = cJSON_GetStringValue(node); at && (at = strchr(at, '$')); at++) {
        g_autofree char *name = g_strndup(at + 1, expression_name_length(at + 1));
        if (finder_is_users(finder, reader_member(params, name)))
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

void finder_add(const Finder *finder, const char *place, const cJSON *node, const HostSpec *host,
                const char *effect, const char *cause)
{
    g_autofree char *value = describe_value(finder, node);
    g_autofree char *text =
        g_strdup_printf("%s %s%s%s, because %s", value, effect, host ? " on " : "",
                        host ? host->kernel_name : "", cause);
    warning_list_add(finder->list, place, text, finder->context.variant);
}

void finder_warn(const Finder *finder, const cJSON *node, const HostSpec *host, const char *effect,
                 const char *cause)
{
    if (!cause || !finder_is_users(finder, node) || warning_list_is_full(finder->list))
        return;
    g_autofree char *path = document_path(finder->reader.document, node);
    finder_add(finder, path, node, host, effect, cause);
}

void finder_warn_clamped(const Finder *finder, const cJSON *node, const HostSpec *host,
                         Quantity acts_as, const char *cause)
{
    g_autofree char *value = units_describe(acts_as);
    g_autofree char *effect = g_strconcat("acts as ", value, NULL);
    finder_warn(finder, node, host, effect, cause);
}

void finder_warn_unread(const Finder *finder, const cJSON *object, const char *group,
                        const char *key, const HostUse *host)
{
    const cJSON *node = reader_member(object, key);
    g_autofree char *cause = node ? unread_explain(group, key, host) : NULL;
    finder_warn(finder, node, host->spec, NO_EFFECT, cause);
}
