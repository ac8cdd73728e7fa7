/* cJSON values that remember where they were written. cJSON_Delete frees them as usual. */
#pragma once

#include <cJSON.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

typedef struct Origin {
    uint32_t key_offset; /* into the document's text */
    uint32_t value_offset;
    const char *setting; /* the --set that gave the value, or NULL; not owned */
} Origin;

static inline cJSON *node_first_child(const cJSON *node)
{
    return node ? node->child : NULL;
}

/* `type` is cJSON_Object, cJSON_Number and so on. */
cJSON *node_new(int type, Origin origin);
cJSON *node_new_string(const char *text, Origin origin);

/* Only for nodes that were made here. */
Origin node_origin(const cJSON *node);

/* A deep copy without the key. Adds the number of values to `*count`, unless that is NULL; a long
 * text counts as the values that would take as much memory. */
cJSON *node_copy(const cJSON *node, size_t *count);

/* `key` is NULL in a list. The parent takes the child. */
void node_append(cJSON *parent, const char *key, cJSON *child);

/* Moves `value` into `node`, which keeps its key and its address, and frees what is left. */
void node_replace(cJSON *node, cJSON *value);

/* An object's keys, ending with NULL. The caller frees the array, but not the keys. */
const char **node_keys(const cJSON *object);

/* The position of `key` among an object's members, or -1. `object` may be NULL. */
int node_index(const cJSON *object, const char *key);

/* For many look-ups in one object, which may be NULL and must outlive the table. */
GHashTable *name_index_new(const cJSON *object);
/* As node_index. */
int name_index_find(GHashTable *index, const char *key);

/* For messages: a value's text, or "a list" or "an object". The caller frees it. */
char *node_describe(const cJSON *node);
