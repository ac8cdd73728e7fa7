/* The schemas against the loader's tables, and against a real validator. */
#include "scenario/document/format.h"
#include "scenario/schema/schema.h"
#include "support/program.h"

/* Debian's, and not another that may come first on the path. */
#define VALIDATE "PATH=/usr/bin:$PATH jsonschema "

typedef struct Walk {
    const cJSON *root;
    GHashTable *seen; /* of Shape, since steps hold steps */
} Walk;

static const cJSON *member(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

/* NULL unless the schema refers to another. */
static const cJSON *referent(const Walk *walk, const cJSON *schema)
{
    const cJSON *wrapper = cJSON_GetArrayItem(member(schema, "allOf"), 0);
    const cJSON *pointer = member(wrapper ? wrapper : schema, "$ref");
    if (!pointer)
        return NULL;
    g_autofree char *path = g_strdelimit(g_strdup(pointer->valuestring + strlen("#/")), "/", '.');
    const cJSON *found = json_at(walk->root, path);
    g_assert_nonnull(found);
    return found;
}

static void assert_same_keys(const char *const *keys, const cJSON *listed)
{
    int count = keys ? (int)g_strv_length((char **)keys) : 0;
    for (const cJSON *item = listed ? listed->child : NULL; item; item = item->next) {
        const char *key = item->string ? item->string : item->valuestring;
        if (!keys || !g_strv_contains(keys, key))
            g_error("the loader lacks \"%s\"", key);
    }
    if (keys && cJSON_GetArraySize(listed) != count)
        g_error("the schema lacks one of the keys that begin with \"%s\"", keys[0]);
}

static void assert_step_keys(const cJSON *properties)
{
    g_autofree const char **verbs = step_verbs();
    for (const char **verb = verbs; *verb; verb++) {
        cJSON *step = cJSON_CreateObject();
        cJSON_AddTrueToObject(step, *verb);
        for (const char *const *key = step_form_find(step)->keys; *key; key++)
            g_assert_nonnull(member(properties, *key));
        cJSON_Delete(step);
    }
    for (const cJSON *property = properties->child; property; property = property->next)
        g_assert_true(is_step_key(property->string));
}

static void assert_fields(const FieldTable *table, const cJSON *groups)
{
    for (const Field *field = table->fields; field < table->fields + table->count; field++)
        g_assert_nonnull(member(member(member(groups, field->group), "properties"), field->name));
}

static void compare(Walk *walk, const Shape *shape, const cJSON *schema)
{
    if (!shape || shape->members == shape || !g_hash_table_add(walk->seen, (void *)shape))
        return;
    while (referent(walk, schema))
        schema = referent(walk, schema);
    const cJSON *properties = member(schema, "properties");
    if (shape->fields) {
        assert_fields(shape->fields, properties);
    } else if (!properties) {
        const cJSON *members = member(schema, shape->is_list ? "items" : "additionalProperties");
        g_assert_true(members && !shape->keys);
        compare(walk, shape->members, members);
    } else {
        if (shape == &step_shape)
            assert_step_keys(properties);
        else
            assert_same_keys(shape->keys, properties);
        assert_same_keys(shape->required, member(schema, "required"));
        for (const cJSON *property = properties->child; property; property = property->next) {
            g_assert_true(member(property, "description") ||
                          member(referent(walk, property), "description"));
            compare(walk, shape_child(shape, property->string), property);
        }
    }
}

TEST(schema, has_the_loaders_keys_and_describes_each)
{
    cJSON *schema = schema_of_scenarios();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    compare(&(Walk){schema, seen}, &scenario_shape, schema);
    g_assert_true(g_hash_table_contains(seen, &amount_shape));
    g_assert_true(g_hash_table_contains(seen, &over_shape));
    cJSON_Delete(schema);
}

static void assert_all_valid(const char *option, const char *files)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    g_autofree char *script =
        g_strdup_printf("stallsim schema %s > schema.json && schema=$PWD/schema.json &&"
                        "cd '" SOURCE_ROOT "' && " VALIDATE "$(printf -- '-i %%s ' %s) \"$schema\"",
                        option, files);
    g_autoptr(Outcome) run = run_shell(folder, script);
    assert_status(run, 0);
}

TEST(schema, accepts_the_built_in_scenarios)
{
    assert_all_valid("", "$(grep -l '\"hosts\":' scenarios/*/*.json | grep -v /lessons/) "
                         "tests/compat/every-key.json");
}

TEST(schema, accepts_the_built_in_models)
{
    assert_all_valid("--model", "models/*/*.json");
}

TEST(schema, names_each_mistake)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    temp_write(folder, "bad.json",
               "{\"duration\": 10, \"links\": \"wire\", \"hosts\": {\"box\": {\"kernal\": \"x\","
               " \"overrides\": {\"kernel\": {\"ack\": {\"dealy\": 0}}}}}, \"processes\":"
               " {\"p\": {\"host\": \"box\", \"program\": [{\"on\": \"c\"}]}}}");
    g_autoptr(Outcome) run =
        run_shell(folder, "stallsim schema > schema.json && " VALIDATE "-i bad.json schema.json");
    assert_status(run, 1);
    for (const char *const *part = STRINGS("10 is greater", "'wire' does not match",
                                           "'kernal' was unexpected", "'kernel' is a required",
                                           "'dealy' was unexpected", "{'on': 'c'} is not valid");
         *part; part++)
        assert_contains(run->err, *part);
}
