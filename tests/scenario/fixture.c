#include "fixture.h"

#include <glib/gstdio.h>

#include "scenario/models/model_values.h"

char *double_quoted(const char *text)
{
    return g_strdelimit(g_strdup(text), "'", '"');
}

char *folder_path(const Folder *folder, const char *name)
{
    return g_build_filename(folder->path, name, NULL);
}

void folder_write(const Folder *folder, const char *name, const char *text)
{
    g_autofree char *path = folder_path(folder, name);
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *json = double_quoted(text);
    g_assert_cmpint(g_mkdir_with_parents(parent, 0700), ==, 0);
    g_assert_true(
        g_file_set_contents_full(path, json, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL));
}

static void write_least_model(const Folder *folder, const char *name, const char *head,
                              const FieldTable *table)
{
    g_autoptr(GString) text = g_string_new(head);
    g_autofree const char **groups = model_field_names(table, NULL);
    for (const char *const *group = groups; *group; group++) {
        g_string_append_printf(text, "'%s': {", *group);
        for (const Field *field = table->fields; field < table->fields + table->count; field++) {
            g_autofree char *value = model_value_format(field, field->min);
            if (g_str_equal(field->group, *group))
                g_string_append_printf(text, "'%s': '%s',", field->name, value);
        }
        g_string_append(text, "},\n");
    }
    folder_write(folder, name, g_string_append(text, "}")->str);
}

Folder *folder_new(void)
{
    Folder *folder = g_new(Folder, 1);
    folder->path = g_dir_make_tmp("stallsim Übung XXXXXX", NULL);
    g_assert_nonnull(folder->path);
    write_least_model(folder, "kernel.json", "{'kind': 'kernel', 'machine': 'machine.json',",
                      &kernel_fields);
    write_least_model(folder, "machine.json", "{'kind': 'machine',", &machine_fields);
    folder_write(folder, "modern.json",
                 "{'extends': 'kernel.json', 'congestion': {'cubic': true},"
                 " 'options': {'cork': true, 'quickack': true, 'rcvlowat': true}}");
    return folder;
}

static void remove_tree(const char *path)
{
    g_autoptr(GDir) entries = g_dir_open(path, 0, NULL);
    for (const char *name = NULL; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *entry = g_build_filename(path, name, NULL);
        remove_tree(entry);
    }
    g_assert_cmpint(g_remove(path), ==, 0);
}

void folder_free(Folder *folder)
{
    remove_tree(folder->path);
    g_free(folder->path);
    g_free(folder);
}

ScenarioFile *open_sample(const Folder *folder, const char *extra)
{
    g_autofree char *text = g_strconcat(
        "{'duration': '10s', 'params': {'size': 100},\n"
        " 'hosts': {'near': {'kernel': 'kernel.json'}, 'far': {'kernel': 'kernel.json'}},\n"
        " 'links': {'wire': {'between': ['near', 'far'], 'rate': '1Gbit/s'}},\n"
        " 'connections': {'rpc': {'client': {'process': 'app'}, 'server': {'process': "
        "'daemon'}}},\n"
        " 'processes': {\n"
        "  'app': {'host': 'near', 'program': [{'write': '$size'}]},\n"
        "  'daemon': {'host': 'near', 'program': [{'read': '$size'}]}},\n",
        extra, "}", NULL);
    g_autofree char *json = double_quoted(text);
    g_autoptr(GError) error = NULL;
    ScenarioFile *source = scenario_file_from_text(json, "test.json", folder->path, &error);
    g_assert_no_error(error);
    return source;
}

static Scenario *try_sample(const Folder *folder, const char *const *settings, GError **error)
{
    g_autoptr(Folder) own = folder ? NULL : folder_new();
    g_autoptr(ScenarioFile) source = open_sample(folder ? folder : own, "");
    g_auto(GStrv) quoted = g_strdupv((char **)settings);
    for (char **setting = quoted; setting && *setting; setting++)
        g_strdelimit(*setting, "'", '"');
    return scenario_build(source, &(ScenarioChanges){.settings = (const char *const *)quoted},
                          error);
}

Scenario *build_sample(const Folder *folder, const char *const *settings)
{
    g_autoptr(GError) error = NULL;
    Scenario *scenario = try_sample(folder, settings, &error);
    g_assert_no_error(error);
    g_assert_nonnull(scenario);
    return scenario;
}

void assert_error_has(const GError *error, const char *part)
{
    g_autofree char *expected = double_quoted(part);
    if (!error)
        g_error("accepted, but expected the error: %s", expected);
    g_assert_true(error->domain == INPUT_ERROR);
    g_assert_true(g_utf8_validate(error->message, -1, NULL));
    assert_contains(error->message, expected);
}

void assert_refused(const Folder *folder, const char *const *settings, const char *part)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Scenario) scenario = try_sample(folder, settings, &error);
    assert_error_has(error, part);
    g_assert_null(scenario);
}

static void check_refusal(gconstpointer data)
{
    const Refusal *row = data;
    assert_refused(NULL, row->settings, row->message);
}

void add_refusals(const char *group, const Refusal *rows, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        g_autofree char *path = g_strdup_printf("/%s/refuses/%s", group, rows[i].name);
        g_test_add_data_func(path, &rows[i], check_refusal);
    }
}
