#include "scenario/document/node.h"

#include <string.h>

#include "base/text/units.h"

typedef struct Node {
    cJSON json; /* first, so that cJSON frees the whole */
    Origin origin;
} Node;

static void *allocate(size_t size)
{
    void *memory = cJSON_malloc(size);
    if (!memory)
        g_error("out of memory");
    return memory;
}

static char *copy_text(const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(allocate(size), text, size);
}

static size_t length_of(const char *text)
{
    return text ? strlen(text) : 0;
}

cJSON *node_new(int type, Origin origin)
{
    Node *node = allocate(sizeof *node);
    *node = (Node){.json.type = type, .origin = origin};
    return &node->json;
}

cJSON *node_new_string(const char *text, Origin origin)
{
    cJSON *node = node_new(cJSON_String, origin);
    node->valuestring = copy_text(text);
    return node;
}

Origin node_origin(const cJSON *node)
{
    return ((const Node *)node)->origin;
}

cJSON *node_copy(const cJSON *node, size_t *count)
{
    cJSON *copy = node_new(node->type, node_origin(node));
    copy->valuedouble = node->valuedouble;
    copy->valueint = node->valueint;
    if (node->valuestring)
        copy->valuestring = copy_text(node->valuestring);
    if (count)
        *count += 1 + (length_of(node->string) + length_of(node->valuestring)) / sizeof(Node);
    for (const cJSON *child = node->child; child; child = child->next)
        node_append(copy, child->string, node_copy(child, count));
    return copy;
}

void node_append(cJSON *parent, const char *key, cJSON *child)
{
    if (key)
        child->string = copy_text(key);
    cJSON_AddItemToArray(parent, child);
}

void node_replace(cJSON *node, cJSON *value)
{
    Node old = *(Node *)node;
    *(Node *)node = *(Node *)value;
    node->next = old.json.next;
    node->prev = old.json.prev;
    node->string = old.json.string;
    value->child = old.json.child;
    value->valuestring = old.json.valuestring;
    cJSON_Delete(value);
}

const char **node_keys(const cJSON *object)
{
    const char **keys = g_new0(const char *, cJSON_GetArraySize(object) + 1);
    int count = 0;
    for (const cJSON *member = node_first_child(object); member; member = member->next)
        keys[count++] = member->string;
    return keys;
}

int node_index(const cJSON *object, const char *key)
{
    int index = 0;
    for (const cJSON *member = node_first_child(object); member; member = member->next) {
        if (g_strcmp0(member->string, key) == 0)
            return index;
        index++;
    }
    return -1;
}

GHashTable *name_index_new(const cJSON *object)
{
    GHashTable *index = g_hash_table_new(g_str_hash, g_str_equal);
    int position = 0;
    for (const cJSON *member = node_first_child(object); member; member = member->next)
        g_hash_table_insert(index, member->string, GINT_TO_POINTER(++position));
    return index;
}

int name_index_find(GHashTable *index, const char *key)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(index, key)) - 1;
}

char *node_describe(const cJSON *node)
{
    if (cJSON_IsString(node))
        return input_quote(node->valuestring);
    if (cJSON_IsNumber(node))
        return units_describe((Quantity){node->valuedouble, UNIT_NONE});
    if (cJSON_IsBool(node))
        return g_strdup(cJSON_IsTrue(node) ? "true" : "false");
    if (cJSON_IsArray(node))
        return g_strdup("a list");
    return g_strdup(cJSON_IsObject(node) ? "an object" : "null");
}
