/* Whatever the loader accepts, the schema accepts. Each value of a sample file is replaced in turn
 * by a value of each JSON type, and the files that still load go to a real validator. */
#include "inspect/check.h"
#include "scenario/models/model.h"
#include "support/program.h"

/* A script's arithmetic gives numbers such as the last. "$held" is a parameter that holds the value
 * which it replaces. */
static const char *const replacements[] = {"null",
                                           "true",
                                           "0",
                                           "1",
                                           "0.5",
                                           "\"1\"",
                                           "\"x\"",
                                           "\"$held\"",
                                           "[]",
                                           "{}",
                                           "1024.000000000001"};

typedef struct Search {
    TempFolder *folder;
    bool (*loads)(TempFolder *folder, const char *text);
    cJSON *sample;
    const cJSON *replacement;
    int accepted;
} Search;

static bool scenario_loads(TempFolder *folder, const char *text)
{
    g_autoptr(ScenarioFile) file = scenario_file_from_text(text, "sample", folder->path, NULL);
    g_autoptr(Scenario) scenario = file ? scenario_build(file, NULL, NULL) : NULL;
    return scenario && check_variants_and_figures(file, NULL);
}

static bool model_loads(TempFolder *folder, const char *text)
{
    g_autoptr(Model) model =
        model_load(BUILTIN_ANY, temp_write(folder, "model.json", text), NULL, NULL);
    return model != NULL;
}

/* Exchanges two values, and leaves each its key and its neighbours. */
static void swap_values(cJSON *a, cJSON *b)
{
    cJSON was_a = *a;
    cJSON was_b = *b;
    *a = was_b;
    *b = was_a;
    a->next = was_a.next;
    a->prev = was_a.prev;
    a->string = was_a.string;
    b->next = was_b.next;
    b->prev = was_b.prev;
    b->string = was_b.string;
}

/* Tries the values `depth` levels below `node`. `twin` is the same node in a copy, which gets every
 * replacement that loads. The schema judges each value alone, so one file can hold them all. */
static void replace_at_depth(Search *search, cJSON *node, cJSON *twin, int depth)
{
    if (depth > 0) {
        for (node = node->child, twin = twin->child; node; node = node->next, twin = twin->next)
            replace_at_depth(search, node, twin, depth - 1);
        return;
    }
    g_autoptr(cJSON) value = cJSON_Duplicate(search->replacement, true);
    swap_values(node, value);
    g_autoptr(cJSON) changed = cJSON_Duplicate(search->sample, true);
    swap_values(node, value);
    cJSON *params = cJSON_GetObjectItem(changed, "params");
    if (cJSON_IsObject(params))
        cJSON_AddItemToObject(params, "held", cJSON_Duplicate(node, true));
    g_autofree char *text = cJSON_PrintUnformatted(changed);
    if (search->loads(search->folder, text)) {
        swap_values(twin, value);
        search->accepted++;
    }
}

static void assert_agreement(const char *name, const char *schema_option,
                             bool (*loads)(TempFolder *folder, const char *text))
{
    g_autofree char *path = g_build_filename(SOURCE_ROOT, "tests/compat", name, NULL);
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    g_autoptr(TempFolder) folder = temp_folder_new();
    g_assert_true(loads(folder, text));
    g_autoptr(cJSON) sample = json_parsed(text);
    cJSON_AddStringToObject(sample, "$schema", "schema");
    cJSON *figures = cJSON_GetObjectItem(sample, "figures");
    if (figures)
        cJSON_AddStringToObject(figures, "unreported", "1 + 1");
    for (size_t i = 0; i < G_N_ELEMENTS(replacements); i++) {
        for (int depth = 1; depth <= 8; depth++) {
            g_autoptr(cJSON) replacement = json_parsed(replacements[i]);
            g_autoptr(cJSON) combined = cJSON_Duplicate(sample, true);
            Search search = {folder, loads, sample, replacement, 0};
            replace_at_depth(&search, sample, combined, depth);
            g_autofree char *file = g_strdup_printf("case-%zu-%d.json", i, depth);
            g_autofree char *printed = cJSON_Print(combined);
            if (search.accepted > 0)
                temp_write(folder, file, printed);
        }
    }
    g_autofree char *script =
        g_strdup_printf("stallsim schema %s > schema && PATH=/usr/bin:$PATH jsonschema"
                        " $(printf -- '-i %%s ' case-*.json) schema",
                        schema_option);
    g_autoptr(Outcome) run = run_shell(folder, script);
    assert_status(run, 0);
}

TEST(agreement, on_scenarios)
{
    assert_agreement("every-key.json", "", scenario_loads);
    assert_agreement("relay.json", "", scenario_loads);
}

TEST(agreement, on_models)
{
    for (const char *const *name =
             STRINGS("my-kernel.json", "my-patch.json", "my-machine.json", "my-card.json");
         *name; name++)
        assert_agreement(*name, "--model", model_loads);
}
