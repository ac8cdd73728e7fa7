/* A model and all that it extends, as one model file. */
#include "scenario/models/migrate.h"
#include "scenario/models/model.h"

static void put(cJSON *object, const char *key, cJSON *value)
{
    if (cJSON_GetObjectItemCaseSensitive(object, key))
        cJSON_ReplaceItemInObjectCaseSensitive(object, key, value);
    else
        cJSON_AddItemToObject(object, key, value);
}

/* When a file replaces a constant, the inherited notes on it no longer apply. */
static void drop_stale_notes(cJSON *merged, const cJSON *file)
{
    cJSON *sources = cJSON_GetObjectItemCaseSensitive(merged, "sources");
    cJSON *fitted = cJSON_GetObjectItemCaseSensitive(merged, "fitted");
    FOR_EACH_CHILD (group, file) {
        FOR_EACH_CHILD (member, cJSON_IsObject(group) ? group : NULL) {
            if (cJSON_IsNull(member))
                continue;
            g_autofree char *path = g_strconcat(group->string, ".", member->string, NULL);
            cJSON_DeleteItemFromObjectCaseSensitive(sources, path);
            cJSON_DeleteItemFromObjectCaseSensitive(fitted, path);
        }
    }
}

/* Groups merge, but what is in them is replaced whole. */
static void overlay(cJSON *merged, const cJSON *object, bool is_group)
{
    FOR_EACH_CHILD (member, object) {
        cJSON *earlier = cJSON_GetObjectItemCaseSensitive(merged, member->string);
        if (!is_group && cJSON_IsObject(earlier) && cJSON_IsObject(member))
            overlay(earlier, member, true);
        else if (!cJSON_IsNull(member))
            put(merged, member->string, cJSON_Duplicate(member, true));
    }
}

cJSON *model_merge(const Model *model)
{
    cJSON *merged = cJSON_CreateObject();
    cJSON_AddNumberToObject(merged, "format", 1);
    cJSON_AddStringToObject(merged, "kind", builtin_kind_name(model->kind));
    for (guint i = 0; i < model->documents->len; i++) {
        const Document *document = model->documents->pdata[i];
        drop_stale_notes(merged, document->root);
        overlay(merged, document->root, false);
    }
    migrate_merged_file(merged, model->values);
    cJSON_DeleteItemFromObjectCaseSensitive(merged, "extends");
    if (model->machine)
        put(merged, "machine", cJSON_CreateString(model->machine));
    return merged;
}
