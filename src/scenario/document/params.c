#include "scenario/document/params.h"

#include <string.h>

#include "base/text/input_limits.h"
#include "base/text/nearest.h"
#include "scenario/document/format.h"

typedef enum {
    PARAM_UNTOUCHED,
    PARAM_IN_PROGRESS,
    PARAM_DONE
} VisitState;

typedef struct Param {
    cJSON *node;
    VisitState filling;
    VisitState evaluation;
    Quantity quantity;
} Param;

struct Params {
    const Document *document;
    cJSON *object; /* may be NULL */
    Param *params;
    int count;
    int depth;
    size_t copied_values;
};

static bool fill_in(Params *params, cJSON *node, bool is_free_text, GError **error);

static Param *find_param(const Params *params, const char *name)
{
    int index = node_index(params->object, name);
    return index < 0 ? NULL : &params->params[index];
}

static bool fail_unknown(const Params *params, const char *name, GError **error)
{
    g_autofree const char **known = node_keys(params->object);
    g_autofree char *quoted = input_quote(name);
    g_autofree char *before_hyphen = g_strndup(name, strcspn(name, "-"));
    g_autofree char *hint = find_param(params, before_hyphen)
                                ? g_strdup("to subtract, put spaces around the minus")
                                : nearest_hint(name, known);
    return input_fail(error, "unknown parameter %s; %s", quoted, hint);
}

static bool enter(Params *params, const Param *param, VisitState *state, GError **error)
{
    if (*state == PARAM_IN_PROGRESS)
        return input_fail(error, "the parameter \"%s\" is defined by itself, in a circle",
                          param->node->string);
    if (params->depth >= LIMIT_NESTING)
        return input_fail(error, "parameters refer to one another over %d deep", LIMIT_NESTING);
    params->depth++;
    *state = PARAM_IN_PROGRESS;
    return true;
}

static bool leave(Params *params, VisitState *state, bool succeeded)
{
    params->depth--;
    *state = succeeded ? PARAM_DONE : PARAM_UNTOUCHED;
    return succeeded;
}

bool params_lookup(const char *name, Quantity *value, void *context, GError **error)
{
    Params *params = context;
    if (*name != '$')
        return input_fail(error, "expected a number%s",
                          find_param(params, name) ? "; a parameter's name starts with $" : "");
    Param *param = find_param(params, name + 1);
    if (!param)
        return fail_unknown(params, name + 1, error);
    if (param->evaluation != PARAM_DONE) {
        Reader reader = {params->document, error, params_lookup, params};
        if (!enter(params, param, &param->evaluation, error) ||
            !leave(params, &param->evaluation,
                   reader_quantity(&reader, param->node, &param->quantity)))
            return false;
    }
    *value = param->quantity;
    return true;
}

static bool fill_in_param(Params *params, Param *param, const cJSON *user, GError **error)
{
    if (param->filling == PARAM_DONE)
        return true;
    if (!enter(params, param, &param->filling, error))
        return reader_blame(&(Reader){.document = params->document, .error = error}, user);
    return leave(params, &param->filling, fill_in(params, param->node, false, error));
}

static int depth_of(const cJSON *node)
{
    int deepest = 0;
    FOR_EACH_CHILD (child, node) {
        int depth = depth_of(child);
        deepest = MAX(deepest, depth);
    }
    return deepest + 1;
}

static bool fill_in_reference(Params *params, cJSON *node, bool is_free_text, GError **error)
{
    const Reader reader = {.document = params->document, .error = error};
    const char *name = node->valuestring + 1;
    Param *param = find_param(params, name);
    if (!param) {
        bool is_expression = name[expression_name_length(name)] != '\0';
        return is_free_text || is_expression || fail_unknown(params, name, error) ||
               reader_blame(&reader, node);
    }
    if (!fill_in_param(params, param, node, error))
        return false;
    if (depth_of(param->node) > LIMIT_NESTING)
        return reader_fail(&reader, node, "this parameter nests over %d deep", LIMIT_NESTING);
    node_replace(node, node_copy(param->node, &params->copied_values));
    return params->copied_values <= LIMIT_VALUES ||
           reader_fail(&reader, node, "the parameters come to more values than the limit of %d",
                       LIMIT_VALUES);
}

static bool fill_in(Params *params, cJSON *node, bool is_free_text, GError **error)
{
    if (cJSON_IsString(node) && node->valuestring[0] == '$')
        return fill_in_reference(params, node, is_free_text, error);
    for (cJSON *child = node->child; child; child = child->next) {
        if (!fill_in(params, child, is_free_text, error))
            return false;
    }
    return true;
}

static bool declare_params(Params *params, GError **error)
{
    const Reader reader = {.document = params->document, .error = error};
    if (!reader_named_members(&reader, params->object))
        return false;
    params->params = g_new0(Param, cJSON_GetArraySize(params->object));
    for (cJSON *node = node_first_child(params->object); node; node = node->next) {
        if (g_strv_contains(scenario_shape.keys, node->string))
            return reader_fail(&reader, node,
                               "a parameter cannot be called \"%s\", which --set takes as the "
                               "scenario's own key",
                               node->string);
        params->params[params->count++].node = node;
    }
    return true;
}

/* A faulty expression is reported where it is defined, even if nothing uses it. */
static bool check_param(Params *params, Param *param, GError **error)
{
    if (!fill_in_param(params, param, param->node, error))
        return false;
    const char *text = cJSON_GetStringValue(param->node);
    if (!text || !strchr(text, '$') || *text == '@')
        return true;
    g_autofree char *name = g_strconcat("$", param->node->string, NULL);
    Quantity quantity = {0};
    return params_lookup(name, &quantity, params, error);
}

static bool fill_in_document(Params *params, cJSON *root, GError **error)
{
    static const char *const free_text[] = {"$schema",     "title",   "description",
                                            "assumptions", "figures", NULL};
    /* The last two hold settings, in which "$name" means the value after they are applied. */
    static const char *const left_alone[] = {"params", "variants", "reported", NULL};
    for (int i = 0; i < params->count; i++) {
        if (!check_param(params, &params->params[i], error))
            return false;
    }
    for (cJSON *member = root->child; member; member = member->next) {
        if (!g_strv_contains(left_alone, member->string) &&
            !fill_in(params, member, g_strv_contains(free_text, member->string), error))
            return false;
    }
    return true;
}

Params *params_fill_in(Document *document, GError **error)
{
    Params *params = g_new0(Params, 1);
    params->document = document;
    params->object = (cJSON *)reader_member(document->root, "params");
    if (declare_params(params, error) && fill_in_document(params, document->root, error))
        return params;
    params_free(params);
    return NULL;
}

void params_free(Params *params)
{
    if (params)
        g_free(params->params);
    g_free(params);
}
