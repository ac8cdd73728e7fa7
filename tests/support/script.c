/* Reading scripts, and running their cases. */
#include "support/script.h"

#include "scenario/scenario_file.h"
#include "summary/summary_walk.h"
#include "support/injection.h"
#include "support/json_path.h"
#include "support/timeline.h"

typedef struct Case {
    char *path;
    GPtrArray *setup;
    GPtrArray *timeline;
    GPtrArray *figures; /* PATH=VALUE */
    bool used;          /* by a later case, as its set-up */
} Case;

static void case_free(void *data)
{
    Case *test = data;
    g_free(test->path);
    g_ptr_array_unref(test->setup);
    g_ptr_array_unref(test->timeline);
    g_ptr_array_unref(test->figures);
    g_free(test);
}

static Summary *run(const Scenario *scenario, const GPtrArray *setup, Observer *observer)
{
    g_autoptr(GError) error = NULL;
    RunOptions options = {.observers = &observer, .observer_count = observer ? 1 : 0};
    g_autoptr(World) world = world_new(scenario, options.observers, options.observer_count);
    G_GNUC_UNUSED g_autoptr(Injector) injector = injector_new(world, setup);
    Summary *summary = world_run(world, &options, &error);
    g_assert_no_error(error);
    return summary;
}

Summary *script_summary(const char *setup)
{
    g_auto(GStrv) lines = g_strsplit(setup, "\n", -1);
    GPtrArray list = {(void **)lines, g_strv_length(lines)};
    g_autoptr(Scenario) scenario = script_scenario(&list);
    return run(scenario, &list, NULL);
}

static void add_buffers(cJSON *json, const char *side, const BuffersRecord *buffers)
{
    cJSON *object = cJSON_AddObjectToObject(json, side);
    cJSON_AddNumberToObject(object, "sndbuf", (double)buffers->sndbuf);
    cJSON_AddNumberToObject(object, "send_charge", (double)buffers->send_charge);
    cJSON_AddNumberToObject(object, "unsent", (double)buffers->unsent);
    cJSON_AddNumberToObject(object, "rcvbuf", (double)buffers->rcvbuf);
    cJSON_AddNumberToObject(object, "receive_charge", (double)buffers->receive_charge);
    cJSON_AddNumberToObject(object, "unread", (double)buffers->unread);
    cJSON_AddNumberToObject(object, "offered", (double)buffers->offered);
    cJSON_AddNumberToObject(object, "mss", (double)buffers->mss);
    if (buffers->mss > 0)
        cJSON_AddNumberToObject(object, "cwnd", (double)buffers->cwnd / (double)buffers->mss);
}

static bool has_value(const cJSON *found, const char *value)
{
    if (cJSON_IsString(found))
        return g_str_equal(found->valuestring, value);
    if (!cJSON_IsNumber(found))
        return cJSON_IsNull(found) && g_str_equal(value, "null");
    g_auto(GStrv) ends = g_strsplit(value, "..", 2);
    return g_ascii_isdigit(value[0]) && found->valuedouble >= g_ascii_strtod(ends[0], NULL) &&
           found->valuedouble <= g_ascii_strtod(ends[1] ? ends[1] : ends[0], NULL);
}

static void check_figures(const Case *test, const Timeline *timeline, const Summary *summary)
{
    cJSON *json = summary_to_json(timeline->scenario, summary);
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++)
        add_buffers(json, side_name(side), &timeline->buffers[side]);
    for (guint i = 0; i < test->figures->len; i++) {
        g_auto(GStrv) parts = g_strsplit(test->figures->pdata[i], "=", 2);
        const cJSON *found = json_at(json, parts[0]);
        if (has_value(found, parts[1]))
            continue;
        char *value = cJSON_PrintUnformatted(found);
        g_test_message("%s is %s, not %s", parts[0], value ? value : "missing", parts[1]);
        g_test_fail();
        cJSON_free(value);
    }
    cJSON_Delete(json);
}

static const char *last_value(const Case *test, const char *key, const char *value)
{
    for (guint i = 0; i < test->setup->len; i++) {
        if (g_str_has_prefix(test->setup->pdata[i], key))
            value = (const char *)test->setup->pdata[i] + strlen(key);
    }
    return value;
}

static bool expects_something(const Case *test)
{
    for (guint i = 0; i < test->timeline->len; i++) {
        if (!g_str_equal(test->timeline->pdata[i], "..."))
            return true;
    }
    return test->figures->len > 0;
}

static void run_case(const void *data)
{
    const Case *test = data;
    if (!expects_something(test)) {
        g_test_fail_printf("this case expects nothing, and no other case uses it");
        return;
    }
    const char *watched = last_value(test, "watch:", "packets");
    /* The default is what a few thousand calls and frames of a nanosecond each come to. */
    double tolerance_ms = g_ascii_strtod(last_value(test, "within:", "0.002"), NULL);
    g_autoptr(Scenario) scenario = script_scenario(test->setup);
    g_autoptr(Timeline) timeline =
        script_timeline_new(scenario, test->timeline->len ? watched : "");
    g_autoptr(Summary) summary = run(scenario, test->setup, &timeline->observer);
    g_autofree char *difference = timeline_difference(timeline, test->timeline, tolerance_ms);
    if (difference) {
        g_test_message("%s", difference);
        g_test_fail();
    }
    check_figures(test, timeline, summary);
}

static void use_setup(Case *test, const GPtrArray *cases, const char *name)
{
    for (guint i = 0; i < cases->len; i++) {
        Case *earlier = cases->pdata[i];
        if (g_str_equal(strrchr(earlier->path, '/') + 1, name)) {
            earlier->used = true;
            for (guint line = 0; line < earlier->setup->len; line++)
                g_ptr_array_add(test->setup, g_strdup(earlier->setup->pdata[line]));
            return;
        }
    }
    g_error("%s: no earlier case is called %s", test->path, name);
}

static void read_line(GPtrArray *cases, const char *group, const char *line)
{
    if (line[0] == '[') {
        Case *test = g_new(Case, 1);
        *test =
            (Case){g_strdup_printf("/%s/%.*s", group, (int)strlen(line) - 2, line + 1),
                   g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(g_free),
                   g_ptr_array_new_with_free_func(g_free), false};
        g_ptr_array_add(cases, test);
        return;
    }
    g_assert_cmpuint(cases->len, >, 0);
    Case *test = cases->pdata[cases->len - 1];
    if (g_str_has_prefix(line, "use: ")) {
        use_setup(test, cases, strchr(line, ' ') + 1);
    } else if (g_str_has_prefix(line, "expect: ")) {
        g_auto(GStrv) words = script_words(strchr(line, ' '));
        for (char **word = words; *word; word++)
            g_ptr_array_add(test->figures, g_strdup(*word));
    } else {
        g_ptr_array_add(g_ascii_isalpha(line[0]) ? test->setup : test->timeline, g_strdup(line));
    }
}

static void add_file(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *group = g_strndup(name, strcspn(name, "."));
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(GPtrArray) cases = g_ptr_array_new();
    for (char **line = lines; *line; line++) {
        (*line)[strcspn(*line, "#")] = '\0';
        if (g_strstrip(*line)[0] != '\0')
            read_line(cases, group, *line);
    }
    for (guint i = 0; i < cases->len; i++) {
        Case *test = cases->pdata[i];
        if (expects_something(test) || !test->used)
            g_test_add_data_func_full(test->path, test, run_case, case_free);
        else
            case_free(test);
    }
}

static int by_name(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void add_script_cases(const char *folder)
{
    g_autofree char *path = g_canonicalize_filename(folder, SOURCE_ROOT "/tests");
    g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_assert_nonnull(directory);
    for (const char *name; (name = g_dir_read_name(directory));) {
        if (g_str_has_suffix(name, ".script"))
            g_ptr_array_add(names, g_strdup(name));
    }
    g_assert_cmpuint(names->len, >, 0);
    g_ptr_array_sort(names, by_name);
    for (guint i = 0; i < names->len; i++)
        add_file(path, names->pdata[i]);
}
