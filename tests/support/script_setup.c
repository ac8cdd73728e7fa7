/* From a script's set-up lines to a scenario, by way of settings. */
#include "scenario/scenario_file.h"
#include "support/script.h"

char **script_words(const char *text)
{
    g_autofree char *copy = g_strdup(text);
    return g_regex_split_simple("\\s+", g_strstrip(copy), 0, 0);
}

static void add_member(GString *json, const char *word)
{
    g_auto(GStrv) parts = g_strsplit(word, "=", 2);
    const char *value = parts[1] ? parts[1] : "true";
    const char *quote = value[0] == '{' ? "" : "\"";
    g_string_append_printf(json, "\"%s\":%s%s%s,", parts[0], quote, value, quote);
}

static void add_step(GString *json, const char *text)
{
    g_auto(GStrv) words = script_words(text);
    if (!words[0] || !words[0][0] || g_str_equal(words[0], "exit"))
        return;
    if (words[0][0] == '{') {
        g_string_append_printf(json, "%s,", text);
        return;
    }
    bool is_set = g_str_equal(words[0], "set");
    bool has_value = !is_set && words[1] && !strchr(words[1], '=');
    g_autofree char *first = g_strconcat(words[0], has_value ? "=" : NULL, words[1], NULL);
    g_string_append(json, is_set ? "{\"set\":{" : "{");
    if (!is_set)
        add_member(json, first);
    for (char **word = words + 1 + has_value; *word; word++)
        add_member(json, *word);
    g_string_append(json, is_set ? "}}," : "},");
}

static char *program_setting(const char *process, const char *text)
{
    GString *json = g_string_new(NULL);
    g_string_printf(json, "processes.%s.program=[", process);
    for (const char *at = text; *at;) {
        size_t length = strcspn(at, ";()");
        g_autofree char *piece = g_strstrip(g_strndup(at, length));
        at += length;
        if (*at == '(')
            g_string_append_printf(json, "{\"repeat\":\"%s\",\"do\":[", piece);
        else
            add_step(json, piece);
        if (*at == ')')
            g_string_append(json, "]},");
        at += *at != '\0';
    }
    g_string_append(json, g_str_has_suffix(text, "exit") ? "]" : "{\"sleep\":\"100d\"}]");
    return g_string_free(json, false);
}

static void add_settings(GPtrArray *settings, const char *key, const char *text)
{
    static const struct {
        const char *key;
        const char *prefix;
        const char *model; /* the path that a word without "=" sets */
    } parts[] = {
        {"kernel", "hosts.*.overrides.kernel.", "hosts.*.kernel="},
        {"near", "hosts.near.overrides.kernel.", "hosts.near.kernel="},
        {"far", "hosts.far.overrides.kernel.", "hosts.far.kernel="},
        {"host", "hosts.*.", ""},
        {"costs", "hosts.*.overrides.machine.costs.", ""},
        {"card", "hosts.*.overrides.card.", ""},
        {"link", "links.wire.", ""},
        {"client-socket", "connections.c.client.", ""},
        {"server-socket", "connections.c.server.", ""},
        {"set", "", ""},
    };
    g_auto(GStrv) words = script_words(text);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (!g_str_equal(parts[i].key, key))
            continue;
        for (char **word = words; *word; word++) {
            const char *prefix = strchr(*word, '=') ? parts[i].prefix : parts[i].model;
            g_ptr_array_add(settings, g_strconcat(prefix, *word, NULL));
        }
        return;
    }
    g_error("unknown set-up line \"%s: %s\"", key, text);
}

static void add_line(GPtrArray *settings, const char *line)
{
    g_auto(GStrv) parts = g_strsplit(line, ": ", 2);
    const char *key = parts[0];
    g_assert_nonnull(parts[1]);
    if (g_str_has_prefix(key, "process ")) {
        const char *name = strchr(key, ' ') + 1;
        g_ptr_array_add(settings, g_strdup_printf("processes.%s.host=near", name));
        g_ptr_array_add(settings, program_setting(name, parts[1]));
    } else if (g_str_equal(key, "client") || g_str_equal(key, "server")) {
        g_ptr_array_add(settings, program_setting(key, parts[1]));
    } else if (!g_strv_contains(STRINGS("watch", "within", "inject"), key)) {
        add_settings(settings, key, parts[1]);
    }
}

static bool has_line(const GPtrArray *setup, const char *start)
{
    for (guint i = 0; i < setup->len; i++) {
        if (g_str_has_prefix(setup->pdata[i], start))
            return true;
    }
    return false;
}

static GPtrArray *first_settings(bool linked, bool connected)
{
    GPtrArray *settings = g_ptr_array_new_null_terminated(0, g_free, true);
    if (linked) {
        add_line(settings, "set: hosts.far.kernel=textbook");
        add_line(settings, "link: between=[\"near\",\"far\"] rate=10Tbit/s");
    }
    add_line(settings, "host: machine=free_machine.json");
    if (connected) {
        add_line(settings, "process client: exit");
        add_line(settings, "process server: read all");
        add_line(settings, "client-socket: process=client");
        add_line(settings, "server-socket: process=server");
    }
    if (linked && connected)
        add_line(settings, "set: processes.server.host=far");
    return settings;
}

Scenario *script_scenario(const GPtrArray *setup)
{
    g_autoptr(GPtrArray) settings =
        first_settings(has_line(setup, "link:"), has_line(setup, "client:"));
    for (guint i = 0; i < setup->len; i++)
        add_line(settings, setup->pdata[i]);
    g_autoptr(GError) error = NULL;
    g_autoptr(ScenarioFile) source = scenario_file_from_text(
        "{\"duration\": \"1s\", \"hosts\": {\"near\": {\"kernel\": \"textbook\"}}}", "script",
        SOURCE_ROOT "/tests/support", &error);
    g_assert_no_error(error);
    ScenarioChanges changes = {.settings = (const char *const *)settings->pdata};
    Scenario *scenario = scenario_build(source, &changes, &error);
    g_assert_no_error(error);
    return scenario;
}
