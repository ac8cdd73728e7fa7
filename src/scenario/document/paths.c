#include "scenario/document/paths.h"

#include <string.h>

#include "base/text/input_limits.h"
#include "base/text/nearest.h"
#include "scenario/document/format.h"

typedef struct Walk {
    char **parts;
    const cJSON *value;
    PathLog *log;
    GError **error;
} Walk;

/* An object or a list that the path passes through. */
typedef struct Container {
    cJSON *node; /* NULL if it does not exist, and is not to be made */
    const Shape *shape;
    const char *group; /* within a Shape with `fields`, once the group is chosen */
    int depth;         /* the index of the path's part that names a member of it */
} Container;

static bool walk_from(const Walk *walk, Container container);

static char *path_to(const Walk *walk, Container container)
{
    g_autoptr(GString) path = g_string_new(container.depth == 0 ? "the scenario" : walk->parts[0]);
    for (int i = 1; i < container.depth; i++)
        g_string_append_printf(path, ".%s", walk->parts[i]);
    return input_one_line(path->str);
}

static bool fail_at(const Walk *walk, Container container, const char *problem)
{
    g_autofree char *path = path_to(walk, container);
    return input_fail(walk->error, "%s %s", path, problem);
}

static bool fail_unknown(const Walk *walk, Container container, const char *what,
                         const char *const *known)
{
    g_autofree char *path = path_to(walk, container);
    g_autofree char *quoted = input_quote(walk->parts[container.depth]);
    g_autofree char *hint = nearest_hint(walk->parts[container.depth], known);
    return input_fail(walk->error, "unknown %s %s in %s; %s", what, quoted, path, hint);
}

static bool fail_unknown_top_key(const Walk *walk, Container container)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    const cJSON *params = reader_member(container.node, "params");
    FOR_EACH_CHILD (param, cJSON_IsObject(params) ? params : NULL)
        g_ptr_array_add(known, param->string);
    for (const char *const *key = scenario_shape.keys; *key; key++)
        g_ptr_array_add(known, (gpointer)*key);
    g_ptr_array_add(known, NULL);
    return fail_unknown(walk, container, "key or parameter", (const char *const *)known->pdata);
}

/* Whether a key that the container lacks may be added. */
static bool check_new_key(const Walk *walk, Container container, const char *key)
{
    g_autofree const char **listed = NULL;
    const char *const *known = container.shape->keys;
    if (container.shape->fields)
        known = listed = model_field_names(container.shape->fields, container.group);
    if (known && !g_strv_contains(known, key))
        return container.depth == 0 ? fail_unknown_top_key(walk, container)
                                    : fail_unknown(walk, container, "key", known);
    /* Removing a host or a parameter that is not there can only be a typo. */
    if (!known && container.depth == 1 && cJSON_IsNull(walk->value)) {
        listed = node_keys(container.node);
        return fail_unknown(walk, container, "name", listed);
    }
    return true;
}

static bool is_in_params(const Walk *walk, Container container)
{
    return container.depth == 1 && g_str_equal(walk->parts[0], "params");
}

static void set_member(const Walk *walk, Container container, cJSON *member, const char *key)
{
    /* A parameter is set to null and not removed, so the keys that use it count as absent. */
    if (cJSON_IsNull(walk->value) && !is_in_params(walk, container))
        cJSON_Delete(cJSON_DetachItemViaPointer(container.node, member));
    else if (member)
        node_replace(member, node_copy(walk->value, &walk->log->copied_values));
    else
        node_append(container.node, key, node_copy(walk->value, &walk->log->copied_values));
}

/* `member` is NULL if absent, and `key` in a list. */
static bool walk_into(const Walk *walk, Container container, cJSON *member, const char *key)
{
    if (!member && container.depth == 1 && container.shape->members &&
        (walk->parts[2] || is_in_params(walk, container)))
        g_ptr_array_add(walk->log->implied, g_strconcat(walk->parts[0], ".", key, NULL));
    if (!walk->parts[container.depth + 1]) {
        if (!container.node)
            return true;
        set_member(walk, container, member, key);
        return walk->log->copied_values <= LIMIT_VALUES ||
               input_fail(walk->error, "the changes come to more values than the limit of %d",
                          LIMIT_VALUES);
    }
    Container next = {.node = cJSON_IsNull(member) ? NULL : member,
                      .shape = shape_child(container.shape, key ? key : ""),
                      .depth = container.depth + 1};
    if (container.shape->fields && !container.group) {
        next.shape = container.shape;
        next.group = key;
    }
    if (!next.shape || (next.node && !cJSON_IsObject(next.node) && !cJSON_IsArray(next.node)))
        return fail_at(walk, next, "is a single value, with nothing inside it");
    if (!next.node && !cJSON_IsNull(walk->value)) {
        cJSON *made =
            node_new(next.shape->is_list ? cJSON_Array : cJSON_Object, node_origin(walk->value));
        if (member)
            node_replace(member, made);
        else
            node_append(container.node, key, made);
        next.node = member ? member : made;
    }
    return walk_from(walk, next);
}

static bool walk_every_member(const Walk *walk, Container container)
{
    bool is_last = !walk->parts[container.depth + 1];
    bool matched = false;
    cJSON *next = NULL;
    for (cJSON *member = node_first_child(container.node); member; member = next) {
        next = member->next;
        if (!is_last && !cJSON_IsObject(member) && !cJSON_IsArray(member))
            continue;
        matched = true;
        if (!walk_into(walk, container, member, member->string))
            return false;
    }
    return matched || fail_at(walk, container, "has no members for * to stand for");
}

/* The position after the last appends. */
static bool walk_position(const Walk *walk, Container container)
{
    int length = cJSON_GetArraySize(container.node);
    bool may_append = !cJSON_IsNull(walk->value);
    guint64 position = 0;
    if (g_ascii_string_to_unsigned(walk->parts[container.depth], 10, 0, length, &position, NULL) &&
        (may_append || (int)position < length))
        return walk_into(walk, container, cJSON_GetArrayItem(container.node, (int)position), NULL);
    g_autofree char *quoted = input_quote(walk->parts[container.depth]);
    g_autofree char *problem = g_strdup_printf(
        "is a list of %d, and has no position %s; positions count from 0", length, quoted);
    return fail_at(walk, container, problem);
}

static bool walk_key(const Walk *walk, Container container)
{
    const char *key = walk->parts[container.depth];
    cJSON *member = cJSON_GetObjectItemCaseSensitive(container.node, key);
    return (member || check_new_key(walk, container, key)) &&
           walk_into(walk, container, member, key);
}

/* The rest of the path is one name, but for a position in a list at its end. */
static bool walk_dotted_name(const Walk *walk, Container container)
{
    g_auto(GStrv) parts = g_strdupv(walk->parts);
    char **name = &parts[container.depth];
    while (name[1] && !g_ascii_isdigit(name[1][0])) {
        g_autofree char *start = name[0];
        g_autofree char *next = name[1];
        name[0] = g_strconcat(start, ".", next, NULL);
        for (char **part = name + 1; *part; part++)
            part[0] = part[1];
    }
    Walk joined = *walk;
    joined.parts = parts;
    return walk_key(&joined, container);
}

static bool walk_from(const Walk *walk, Container container)
{
    const char *part = walk->parts[container.depth];
    if (g_str_equal(part, "*"))
        return walk_every_member(walk, container);
    if (container.node ? cJSON_IsArray(container.node) : container.shape->is_list)
        return walk_position(walk, container);
    return container.shape->has_dotted_names ? walk_dotted_name(walk, container)
                                             : walk_key(walk, container);
}

static bool walk_path(Walk walk, cJSON *root, const char *path)
{
    g_autofree char *first = g_strndup(path, strcspn(path, "."));
    bool is_param = !g_strv_contains(scenario_shape.keys, first) &&
                    node_index(reader_member(root, "params"), first) >= 0;
    g_autofree char *full = g_strconcat(is_param ? "params." : "", path, NULL);
    g_auto(GStrv) parts = g_strsplit(full, ".", -1);
    if (!parts[0] || g_strv_contains((const char *const *)parts, "") ||
        g_strv_length(parts) > LIMIT_NESTING || g_str_equal(first, "*"))
        return input_fail(walk.error, "expected a path such as hosts.NAME.hz, or a parameter");
    walk.parts = parts;
    return walk_from(&walk, (Container){.node = root, .shape = &scenario_shape});
}

bool path_set(cJSON *root, const char *path, const cJSON *value, PathLog *log, GError **error)
{
    return walk_path((Walk){.value = value, .log = log, .error = error}, root, path);
}
