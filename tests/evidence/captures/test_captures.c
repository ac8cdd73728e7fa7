/* Real captures whose trouble is known. docs/testing.md describes the keys of index.jsonl. */
#include <math.h>

#include "support/program.h"

#define CAPTURES SOURCE_ROOT "/tests/evidence/captures"

typedef struct Capture {
    char *folder;
    cJSON *row;
} Capture;

static void capture_free(void *data)
{
    Capture *capture = data;
    g_free(capture->folder);
    cJSON_Delete(capture->row);
    g_free(capture);
}

static void assert_truth(Outcome *outcome, const cJSON *truth)
{
    static const char *const paths[][2] = {{"main_cause", "main_cause"},
                                           {"side", "side"},
                                           {"limit", "limit.kind"},
                                           {"held_by", "limit.held_by"}};
    g_assert_nonnull(truth->child);
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        const cJSON *accepted = json_at(truth, paths[i][0]);
        const cJSON *said = json_at(outcome_json(outcome), paths[i][1]);
        bool is_right = !accepted;
        for (const cJSON *value = accepted ? accepted->child : NULL; value; value = value->next)
            is_right |= cJSON_Compare(value, said, true);
        if (!is_right)
            g_test_fail_printf("%s is %s", paths[i][1],
                               said->valuestring ? said->valuestring : "null");
    }
}

/* A gain that round trips decide has to be close. One that a CPU or an unseen link decides has to
 * be large. */
static bool gain_is_right(double predicted, const cJSON *row)
{
    double measured = json_number_at(row, "cure.gain");
    if (!json_at(row, "scenario") || measured > 20 ||
        g_str_has_suffix(json_string_at(row, "cure.kind"), "buf"))
        return predicted - 1 >= (MIN(measured, 3) - 1) / 2;
    return fabs(log(predicted) / log(measured) - 1) <= 0.2;
}

static void assert_cure(Outcome *outcome, const cJSON *row)
{
    g_autofree char *kind = g_strconcat(json_string_at(row, "cure.kind"), ":", NULL);
    bool is_offered = false;
    for (const cJSON *fix = json_at(outcome_json(outcome), "fixes")->child; fix; fix = fix->next)
        is_offered |= strstr(json_string_at(fix, "name"), kind) &&
                      gain_is_right(cJSON_GetNumberValue(json_at(fix, "gain")), row);
    g_assert_true(is_offered);
}

static void assert_replay(const char *scenario, double bytes_per_s)
{
    g_autoptr(Outcome) run = STALLSIM("run", scenario, "--json");
    double bytes = outcome_number(run, "connections.connection.client_to_server.bytes") +
                   outcome_number(run, "connections.connection.server_to_client.bytes");
    assert_between(bytes / outcome_number(run, "measured_s") / bytes_per_s, 0.8, 1.2);
}

static Outcome *diagnose_with_straces(const Capture *capture)
{
    g_autoptr(GString) script = g_string_new(NULL);
    g_autofree char *folder = g_shell_quote(capture->folder);
    g_string_printf(script, "cd %s; stallsim diagnose --json %s", folder,
                    json_string_at(capture->row, "file"));
    for (const cJSON *name = json_at(capture->row, "straces")->child; name; name = name->next)
        g_string_append_printf(script, " %s", name->valuestring);
    return run_shell(NULL, script->str);
}

static void check_capture(const void *data)
{
    const Capture *capture = data;
    const cJSON *row = capture->row;
    g_autoptr(TempFolder) folder = temp_folder_new();
    const char *scenario = temp_path(folder, "rebuilt.json");
    g_autofree char *path = g_build_filename(capture->folder, json_string_at(row, "file"), NULL);
    g_autoptr(Outcome) outcome = STALLSIM("diagnose", path, "--json", "--scenario", scenario);
    assert_truth(outcome, json_at(row, "truth"));
    if (json_at(row, "cure"))
        assert_cure(outcome, row);
    if (json_at(row, "bytes_per_s"))
        assert_replay(scenario, json_number_at(row, "bytes_per_s"));
    if (json_at(row, "straces")) {
        g_autoptr(Outcome) traced = diagnose_with_straces(capture);
        assert_truth(traced, json_at(row, "truth"));
    }
}

TEST_CASES(captures)
{
    for (const char *const *set = STRINGS("lab", "programs", "fresh"); *set; set++) {
        g_autofree char *index = g_build_filename(CAPTURES, *set, "index.jsonl", NULL);
        g_autofree char *text = NULL;
        g_assert_true(g_file_get_contents(index, &text, NULL, NULL));
        g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
        for (char **line = lines; *line; line++) {
            Capture *capture = g_new(Capture, 1);
            *capture = (Capture){g_path_get_dirname(index), json_parsed(*line)};
            g_autofree char *name =
                g_strdup_printf("/%s/%s", *set, json_string_at(capture->row, "file"));
            g_test_add_data_func_full(name, capture, check_capture, capture_free);
        }
    }
}
