#include "fuzz/targets.h"

#include <stdio.h>

#include "base/event_queue.h"
#include "diagnose/file_kind.h"
#include "diagnose/report/report.h"
#include "lesson/lesson.h"
#include "play/request.h"
#include "scenario/document/document.h"
#include "scenario/document/expression.h"
#include "scenario/models/catalogue.h"
#include "scenario/reported.h"
#include "sim/run.h"
#include "support/audit.h"
#include "support/merged_model.h"
#include "sweep/sweep_grid.h"
#include "sweep/sweep_merge.h"
#include "sweep/sweep_stats.h"
#include "sweep/sweep_values.h"

/* Larger scenarios are only slower. */
enum {
    MOST_EVENTS = EVENT_BATCH,
    MOST_PROCESSES = 50,
    MOST_VARIANTS = 3,
    MOST_REBUILD_BATCHES = 40,
    MOST_PROGRESS_REPORTS = 200,
};

/* Input is accepted or explained, never both or neither. */
static bool judge(bool accepted, GError **error)
{
    g_assert_true(accepted == !*error);
    g_assert_true(accepted || (*error)->message[0] != '\0');
    g_clear_error(error);
    return accepted;
}

static const char *store(TempFolder *folder, const char *name, const char *bytes, size_t length)
{
    g_ptr_array_set_size(folder->strings, 0);
    const char *path = temp_path(folder, name);
    FILE *file = fopen(path, "wb");
    g_assert_nonnull(file);
    g_assert_cmpuint(fwrite(bytes, 1, length, file), ==, length);
    g_assert_no_errno(fclose(file));
    return path;
}

static bool may_name_a_file_outside(const cJSON *node)
{
    if (cJSON_IsString(node))
        return node->valuestring[0] == '/' || strstr(node->valuestring, "../");
    for (const cJSON *child = node->child; child; child = child->next) {
        if (may_name_a_file_outside(child))
            return true;
    }
    return false;
}

/* A made-up path must not lead the loader to a device, or to anyone's files. */
static bool stays_in_folder(const char *bytes, size_t length)
{
    g_autoptr(Document) document = document_parse(bytes, length, "input", NULL);
    return !document || !may_name_a_file_outside(document->root);
}

static ScenarioFile *open_scenario(TempFolder *folder, const char *bytes, size_t length)
{
    if (!stays_in_folder(bytes, length))
        return NULL;
    GError *error = NULL;
    ScenarioFile *source =
        scenario_file_open(store(folder, "scenario.json", bytes, length), &error);
    judge(source, &error);
    return source;
}

static Scenario *build(const ScenarioFile *source, const char *variant)
{
    GError *error = NULL;
    Scenario *scenario = scenario_build(source, &(ScenarioChanges){.variant = variant}, &error);
    judge(scenario, &error);
    return scenario;
}

static bool feed_scenario(TempFolder *folder, const char *bytes, size_t length)
{
    g_autoptr(ScenarioFile) source = open_scenario(folder, bytes, length);
    if (!source)
        return false;
    const char *const *variants = scenario_file_variants(source);
    for (int i = 0; variants[i] && i < MOST_VARIANTS; i++) {
        Scenario *varied = build(source, variants[i]);
        g_clear_pointer(&varied, scenario_free);
    }
    GError *error = NULL;
    g_autoptr(GPtrArray) reported = reported_list_new();
    judge(reported_read(source, NULL, reported, &error), &error);
    g_autoptr(Scenario) scenario = build(source, NULL);
    return scenario != NULL;
}

static bool feed_run(TempFolder *folder, const char *bytes, size_t length)
{
    g_autoptr(ScenarioFile) source = open_scenario(folder, bytes, length);
    g_autoptr(Scenario) scenario = source ? build(source, NULL) : NULL;
    int processes = 0;
    for (int i = 0; scenario && i < scenario->process_count; i++)
        processes += scenario->processes[i].copies;
    if (!scenario || processes > MOST_PROCESSES)
        return false;
    Audit audit = audit_run(scenario, MOST_EVENTS);
    audit_clear(&audit);
    return true;
}

/* What `show` prints of a model has to load again. */
static bool feed_model(TempFolder *folder, const char *bytes, size_t length)
{
    if (!stays_in_folder(bytes, length))
        return false;
    GError *error = NULL;
    const char *path = store(folder, "model.json", bytes, length);
    cJSON *model = merged_model(BUILTIN_ANY, path, &error);
    if (!judge(model, &error))
        return false;
    char *text = cJSON_PrintUnformatted(model);
    cJSON_Delete(model);
    path = store(folder, "again.json", text, strlen(text));
    cJSON_free(text);
    cJSON_Delete(merged_model(BUILTIN_ANY, path, &error));
    g_assert_no_error(error);
    return true;
}

static bool reads_back(const char *text, Unit unit)
{
    GError *error = NULL;
    int64_t value = 0;
    if (!judge(units_parse_as(text, unit, &value, &error), &error))
        return false;
    g_autofree char *formatted = units_format(value, unit);
    int64_t again = 0;
    g_assert_true(units_parse_as(formatted, unit, &again, NULL));
    g_assert_cmpint(again, ==, value);
    return true;
}

static bool look_up(const char *name, Quantity *value, G_GNUC_UNUSED void *context,
                    G_GNUC_UNUSED GError **error)
{
    *value = (Quantity){(double)strlen(name) - 2, strlen(name) % (UNIT_RATE + 1)};
    return true;
}

static bool feed_expression(const char *text)
{
    GError *error = NULL;
    double plain = 0;
    judge(expression_evaluate_plain(text, look_up, NULL, &plain, &error), &error);
    Quantity quantity = {0};
    if (!judge(expression_evaluate(text, look_up, NULL, &quantity, &error), &error))
        return false;
    g_free(units_describe(quantity));
    int64_t whole = 0;
    judge(units_to_integer(quantity, quantity.unit, &whole, &error), &error);
    return true;
}

static bool feed_range(const char *text)
{
    GError *error = NULL;
    g_autoptr(SweepValues) values = sweep_values_parse(text, &error);
    if (!judge(values, &error))
        return false;
    int64_t count = sweep_values_count(values);
    g_assert_cmpint(count, >=, 1);
    for (int64_t part = 0; part <= 2; part++) {
        cJSON *value = sweep_values_at(values, (count - 1) * part / 2);
        g_assert_nonnull(value);
        cJSON_Delete(value);
    }
    return true;
}

/* These parsers are handed only UTF-8. */
static bool feed_value(G_GNUC_UNUSED TempFolder *folder, const char *bytes, size_t length)
{
    if (!g_utf8_validate_len(bytes, length, NULL))
        return false;
    int takers = reads_back(bytes, UNIT_TIME);
    takers += reads_back(bytes, UNIT_SIZE);
    takers += reads_back(bytes, UNIT_RATE);
    takers += feed_expression(bytes);
    takers += feed_range(bytes);
    return takers > 0;
}

static bool feed_lesson(TempFolder *folder, const char *bytes, size_t length)
{
    if (!stays_in_folder(bytes, length))
        return false;
    GError *error = NULL;
    g_autoptr(Lesson) lesson = lesson_open(store(folder, "lesson.json", bytes, length), &error);
    return judge(lesson, &error);
}

static bool feed_grid(TempFolder *folder, const char *bytes, size_t length)
{
    GError *error = NULL;
    g_autoptr(Grid) grid = grid_new();
    if (!judge(grid_read(grid, store(folder, "grid.json", bytes, length), &error), &error))
        return false;
    g_assert_cmpfloat(grid_size(grid), >=, 1);
    return true;
}

static void print_point(G_GNUC_UNUSED void *context, const PointStats *point)
{
    g_autoptr(GString) text = g_string_new(NULL);
    point_stats_append_header(point, TABLE_CSV, text);
    point_stats_append(point, TABLE_CSV, text);
}

static bool take_row(void *stats, const SweepReader *reader, G_GNUC_UNUSED GError **error)
{
    seed_stats_add(stats, reader->row);
    return true;
}

/* Unlike merge, --resume mends nothing and takes a last line that is cut off. */
static void read_as_resume_does(const char *path)
{
    GError *error = NULL;
    g_autoptr(SweepReader) reader = sweep_reader_open(path, &error);
    bool goes_on = judge(reader, &error);
    while (goes_on && reader->row)
        goes_on = judge(sweep_reader_next(reader, &error), &error);
}

static bool feed_sweep(TempFolder *folder, const char *bytes, size_t length)
{
    GError *error = NULL;
    const char *paths[] = {store(folder, "rows", bytes, length), NULL};
    read_as_resume_does(paths[0]);
    SeedStats *stats = seed_stats_new(print_point, NULL);
    bool merged = judge(sweep_merge(paths, take_row, stats, NULL, &error), &error);
    if (merged)
        seed_stats_finish(stats);
    seed_stats_free(stats);
    return merged;
}

static bool feed_sysctl(TempFolder *folder, const char *bytes, size_t length)
{
    static const char text[] =
        "{\"hosts\": {\"box\": {\"kernel\": \"linux-6.12\", \"sysctl_file\": \"sysctl.conf\"}},"
        " \"processes\": {\"idle\": {\"host\": \"box\", \"program\": [{\"sleep\": \"1s\"}]}}}";
    store(folder, "sysctl.conf", bytes, length);
    g_autoptr(ScenarioFile) source = scenario_file_from_text(text, "input", folder->path, NULL);
    g_autoptr(Scenario) scenario = build(source, NULL);
    return scenario != NULL;
}

static void check_reports(TempFolder *folder, const Findings *findings, const ExplainOptions *runs)
{
    g_autofree char *text = findings_text(findings, 80, true);
    g_assert_true(g_utf8_validate(text, -1, NULL));
    for (const char *next = text; *next; next++)
        g_assert_true(*next == '\n' || !g_ascii_iscntrl(*next));
    cJSON *json = findings_json(findings);
    char *printed = cJSON_PrintUnformatted(json);
    cJSON_Delete(json);
    json = cJSON_Parse(printed);
    g_assert_nonnull(json);
    cJSON_Delete(json);
    cJSON_free(printed);
    if (!findings_have_page(findings))
        return;
    GError *error = NULL;
    g_autoptr(OutputSet) outputs = output_set_new();
    OutputFile *page = output_open(outputs, temp_path(folder, "page.html"), NULL);
    judge(findings_page(findings, runs, page, &error), &error);
}

static bool has_batches_left(void *context, const char *stage, G_GNUC_UNUSED double done)
{
    int *batches = context;
    return !g_str_equal(stage, "rebuilding") || ++*batches <= MOST_REBUILD_BATCHES;
}

/* A file of no known kind would only exercise libwiretap's readers of other formats. */
static bool feed_diagnose(TempFolder *folder, const char *path, bool packets_only)
{
    if (file_kind(path) == FILE_KIND_UNKNOWN)
        return false;
    int batches = 0;
    const DiagnoseRequest request = {.files = (const char *const[]){path, NULL},
                                     .connection = EVERY_CONNECTION,
                                     .packets_only = packets_only,
                                     .runs = {.jobs = 1,
                                              .max_events = MOST_EVENTS,
                                              .keep_going = has_batches_left,
                                              .context = &batches}};
    GError *error = NULL;
    g_autoptr(Findings) findings = diagnose(&request, &error);
    bool stopped = g_error_matches(error, RUN_ERROR, RUN_ERROR_STOPPED);
    if (!judge(findings, &error))
        return stopped;
    check_reports(folder, findings, &request.runs);
    return true;
}

static bool feed_recording(TempFolder *folder, const char *bytes, size_t length)
{
    return feed_diagnose(folder, store(folder, "recording", bytes, length), true);
}

/* A target of its own, since it is hundreds of times slower. */
static bool feed_rebuild(TempFolder *folder, const char *bytes, size_t length)
{
    return feed_diagnose(folder, store(folder, "recording", bytes, length), false);
}

static bool has_patience_left(void *context, G_GNUC_UNUSED const char *stage,
                              G_GNUC_UNUSED double done)
{
    int *asked = context;
    return ++*asked <= MOST_PROGRESS_REPORTS;
}

static void drop_part(G_GNUC_UNUSED void *context, cJSON *part)
{
    cJSON_Delete(part);
}

/* No check of paths is needed here: a request can name no file. */
static bool feed_request(TempFolder *folder, const char *bytes, size_t length)
{
    static const char text[] =
        "{\"hosts\": {\"box\": {\"kernel\": \"textbook\"}}, \"processes\": "
        "{\"idle\": {\"host\": \"box\", \"program\": [{\"sleep\": \"1s\"}]}}}";
    const char *path = store(folder, "played.json", text, strlen(text));
    const ScenarioChanges start = {0};
    g_autoptr(ScenarioFile) opened = scenario_file_open(path, NULL);
    static const char *const no_plugins[] = {NULL};
    g_autoptr(PlayedFile) file = played_file_new(opened, path, &start, no_plugins, NULL);
    g_autoptr(cJSON) kernels = cJSON_CreateStringArray(KEYS("textbook"), 1);
    int asked = 0;
    GError *error = NULL;
    g_autoptr(cJSON) answer =
        request_answer(&(Playground){file, MOST_EVENTS, kernels}, bytes, length,
                       &(Asker){has_patience_left, drop_part, &asked}, &error);
    bool stopped = g_error_matches(error, RUN_ERROR, RUN_ERROR_STOPPED);
    return judge(answer, &error) || stopped;
}

const FuzzTarget fuzz_targets[] = {
    {"scenario", feed_scenario},
    {"model", feed_model},
    {"value", feed_value},
    {"grid", feed_grid},
    {"lesson", feed_lesson},
    {"sweep", feed_sweep},
    {"run", feed_run},
    {"sysctl", feed_sysctl},
    {"capture", feed_recording},
    {"strace", feed_recording},
    {"rebuild", feed_rebuild},
    {"request", feed_request},
    {NULL, NULL},
};
