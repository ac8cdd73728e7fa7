#include "base/embed/embedded.h"
#include "fixture.h"
#include "scenario/document/node.h"
#include "scenario/models/catalogue.h"
#include "support/merged_model.h"

TEST(source, finds_models_beside_the_file_and_lists_what_it_read)
{
    g_autoptr(Folder) folder = folder_new();
    folder_write(folder, "run.json",
                 "{'hosts': {'h': {'kernel': 'modern.json'}},"
                 " 'processes': {'p': {'host': 'h', 'program': []}}}");
    g_autofree char *path = folder_path(folder, "run.json");
    g_autoptr(ScenarioFile) source = scenario_file_open(path, NULL);
    g_autoptr(Scenario) scenario = scenario_build(source, NULL, NULL);
    g_assert_true(scenario->hosts[0].kernel.options.cork);
    g_assert_cmpstr(scenario_file_name(source), ==, path);

    g_auto(GStrv) files = scenario_file_paths_read(source);
    g_assert_cmpuint(g_strv_length(files), ==, 4);
    for (const char *const *name =
             STRINGS("run.json", "modern.json", "kernel.json", "machine.json");
         *name; name++) {
        g_autofree char *file = folder_path(folder, *name);
        g_assert_true(g_strv_contains((const char *const *)files, file));
    }
}

TEST(source, says_why_it_cannot_open)
{
    g_autoptr(Folder) folder = folder_new();
    folder_write(folder, "list.json", "[]");
    folder_write(folder, "variant.json", "{'variants': {'a': 1}}");
    g_autofree char *list = folder_path(folder, "list.json");
    g_autofree char *variant = folder_path(folder, "variant.json");
    const char *const rows[][2] = {
        {"no-such-file.json", "cannot read no-such-file.json"},
        {"two\nlines.json", "cannot read two\\u000alines.json"},
        {"no-such-name", "no such file, and unknown scenario 'no-such-name'"},
        {folder->path, "directory"},
        {list, "list.json:1:1: expected an object"},
        {variant, "variants.a: expected an object"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(scenario_file_open(rows[i][0], &error));
        assert_error_has(error, rows[i][1]);
    }
}

static gpointer build_many(gpointer source)
{
    for (int size = 1; size <= 200; size++) {
        g_autofree char *setting = g_strdup_printf("size=%d", size);
        const ScenarioChanges changes = {.settings = STRINGS(setting, MODERN)};
        g_autoptr(Scenario) scenario = scenario_build(source, &changes, NULL);
        g_assert_cmpint(scenario->processes[1].program.steps[0].amount.value, ==, size);
    }
    return NULL;
}

TEST(source, serves_several_threads)
{
    g_autoptr(Folder) folder = folder_new();
    g_autoptr(ScenarioFile) source = open_sample(folder, "");
    GThread *threads[4];
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        threads[i] = g_thread_new("build", build_many, source);
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        g_thread_join(threads[i]);
}

static void assert_embedded(const char *path)
{
    g_autofree char *full = g_build_filename(SOURCE_ROOT, path, NULL);
    g_autoptr(GDir) entries = g_dir_open(full, 0, NULL);
    for (const char *name = NULL; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *entry = g_build_filename(path, name, NULL);
        if (*name != '.')
            assert_embedded(entry);
    }
    if (!g_str_has_suffix(path, ".json"))
        return;
    const EmbeddedFile *file = embedded_find(path);
    g_autofree char *text = NULL;
    gsize length = 0;
    g_assert_true(g_file_get_contents(full, &text, &length, NULL));
    g_assert_nonnull(file);
    g_assert_cmpmem(file->text, file->length, text, length);
}

TEST(catalogue, holds_the_source_trees_files)
{
    assert_embedded("models");
    assert_embedded("scenarios");
    g_assert_null(embedded_find("meson.build"));
}

static void assert_every_variant_builds(const char *name)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(ScenarioFile) source = scenario_file_open(name, &error);
    g_assert_no_error(error);
    const char *const *variant = scenario_file_variants(source);
    do {
        scenario_free(scenario_build(source, &(ScenarioChanges){.variant = *variant}, &error));
        g_assert_no_error(error);
    } while (*variant++);
}

TEST(catalogue, every_builtin_has_its_own_name_and_loads)
{
    g_autoptr(GPtrArray) builtins = catalogue_list(BUILTIN_ANY);
    for (guint i = 0; i < builtins->len; i++) {
        const Builtin *builtin = builtins->pdata[i];
        g_autofree char *shouted = g_ascii_strup(builtin->name, -1);
        g_autoptr(Builtin) found = catalogue_locate(builtin->kind, shouted, NULL);
        g_assert_cmpstr(found->path, ==, builtin->path);
        g_autoptr(GError) error = NULL;
        if (builtin->kind == BUILTIN_SCENARIO)
            assert_every_variant_builds(shouted);
        else if (builtin->kind != BUILTIN_LESSON)
            cJSON_Delete(merged_model(builtin->kind, shouted, &error));
        g_assert_no_error(error);
    }
}
