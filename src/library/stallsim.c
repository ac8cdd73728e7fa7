/* The library's functions. Each reads its request, calls the feature that the command of the same
 * name calls, and hands back the result or the error as text. */
#include "stallsim.h"

#include <locale.h>
#include <string.h>

#include "base/text/human_text.h"
#include "base/text/input_limits.h"
#include "base/text/json_text.h"
#include "diagnose/report/report.h"
#include "explain/explain.h"
#include "inspect/check.h"
#include "inspect/list.h"
#include "inspect/show.h"
#include "library/request.h"
#include "run/run.h"
#include "summary/summary_walk.h"
#include "sweep/sweep.h"

/* One call. The thread is in the C locale while it lasts, as the program always is. */
typedef struct Call {
    locale_t callers_locale;
    Request *request;
    GError *error;
    stallsim_row_callback take_row;
    void *context;
    int64_t failed_rows;
} Call;

static Call call_begin(void)
{
    return (Call){.callers_locale = uselocale(newlocale(LC_ALL_MASK, "C", NULL))};
}

static char *call_end(Call *call, char *result, char **error)
{
    if (error)
        *error = result ? NULL : human_line(call->error->message);
    g_clear_error(&call->error);
    g_clear_pointer(&call->request, request_free);
    freelocale(uselocale(call->callers_locale));
    return result;
}

/* Takes `json`, which is NULL after a failure. */
static char *printed(cJSON *json)
{
    if (!json)
        return NULL;
    GString *text = g_string_new(NULL);
    json_append(text, json, JSON_INDENTED);
    g_string_append_c(text, '\n');
    cJSON_Delete(json);
    return g_string_free(text, FALSE);
}

static bool cancel(GError **error)
{
    g_clear_error(error);
    g_set_error_literal(error, RUN_ERROR, RUN_ERROR_STOPPED, STALLSIM_CANCELLED);
    return false;
}

static char *answer(Call call, cJSON *(*work)(Call *call), char **error)
{
    cJSON *result = call.request && !request_is_cancelled(call.request) ? work(&call) : NULL;
    if (!result && call.request && request_is_cancelled(call.request))
        cancel(&call.error);
    return call_end(&call, printed(result), error);
}

static char *serve(Call call, const char *scenario, const char *options, const char *const *keys,
                   cJSON *(*work)(Call *call), char **error)
{
    call.request = request_read(scenario, options, keys, &call.error);
    return answer(call, work, error);
}

static Scenario *build(Call *call)
{
    return scenario_build(call->request->file, &call->request->changes, &call->error);
}

/* What the commands print on standard error. */
static cJSON *with_warnings(const Request *request, cJSON *result)
{
    g_auto(GStrv) warnings = scenario_file_take_warnings(request->file);
    cJSON *list = cJSON_AddArrayToObject(result, "warnings");
    for (char **warning = warnings; *warning; warning++)
        cJSON_AddItemToArray(list, cJSON_CreateString(*warning));
    return result;
}

static bool run_may_go_on(void *request, G_GNUC_UNUSED SimTime now, G_GNUC_UNUSED uint64_t events)
{
    return !request_is_cancelled(request);
}

static Summary *simulate(Call *call, const Scenario *scenario, Observer *const *observers,
                         int observer_count)
{
    const RunOptions options = {observers, observer_count, run_may_go_on, call->request};
    return run_within_limit(scenario, &options, call->request->max_events, &call->error);
}

static cJSON *run_scenario(Call *call)
{
    g_autoptr(Scenario) scenario = build(call);
    g_autoptr(Summary) summary = scenario ? simulate(call, scenario, NULL, 0) : NULL;
    return summary ? summary_to_json(scenario, summary) : NULL;
}

char *stallsim_run(const char *scenario, const char *options, char **error)
{
    static const char *const keys[] = {RUN_KEYS, NULL};
    return serve(call_begin(), scenario, options, keys, run_scenario, error);
}

static bool explain_may_go_on(void *request, G_GNUC_UNUSED const char *stage,
                              G_GNUC_UNUSED double done)
{
    return !request_is_cancelled(request);
}

static ExplainOptions runs_of(Request *request)
{
    return (ExplainOptions){.jobs = request->jobs,
                            .max_events = request->max_events,
                            .keep_going = explain_may_go_on,
                            .context = request};
}

static cJSON *explain_scenario(Call *call)
{
    Request *request = call->request;
    const Reader reader = {.document = request->options, .error = &call->error};
    ExplainOptions options = runs_of(request);
    if (!reader_flag(&reader, request_option(request, "full"), &options.full) ||
        !reader_text(&reader, request_option(request, "mark"), &options.mark) ||
        !reader_text(&reader, request_option(request, "metric"), &options.metric))
        return NULL;
    g_autoptr(Explanation) explanation =
        explain(request->file, &request->changes, &options, &call->error);
    return explanation ? explanation_json(explanation) : NULL;
}

char *stallsim_explain(const char *scenario, const char *options, char **error)
{
    static const char *const keys[] = {RUN_KEYS, "jobs", "full", "mark", "metric", NULL};
    return serve(call_begin(), scenario, options, keys, explain_scenario, error);
}

static char **read_files(const Reader *reader, const cJSON *list)
{
    if (!cJSON_IsArray(list) || !list->child) {
        input_fail(reader->error, "options: \"files\" has to be a list of one or more paths");
        return NULL;
    }
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    FOR_EACH_CHILD (item, list) {
        const char *path = NULL;
        if (!reader_text(reader, item, &path))
            return NULL;
        g_strv_builder_add(paths, reference_without_stdin(path));
    }
    return g_strv_builder_end(paths);
}

static cJSON *diagnose_files(Call *call)
{
    Request *request = call->request;
    const Reader reader = {.document = request->options, .error = &call->error};
    g_auto(GStrv) files = read_files(&reader, request_option(request, "files"));
    DiagnoseRequest asked = {.files = (const char *const *)files,
                             .connection = EVERY_CONNECTION,
                             .runs = runs_of(request)};
    bool with_scenario = false;
    if (!files ||
        !reader_int(&reader, request_option(request, "port"), 1, UINT16_MAX, &asked.port) ||
        !reader_int(&reader, request_option(request, "connection"), 0, G_MAXINT,
                    &asked.connection) ||
        !reader_text(&reader, request_option(request, "client_kernel"),
                     &asked.kernels[SIDE_CLIENT]) ||
        !reader_text(&reader, request_option(request, "server_kernel"),
                     &asked.kernels[SIDE_SERVER]) ||
        !reader_flag(&reader, request_option(request, "packets_only"), &asked.packets_only) ||
        !reader_flag(&reader, request_option(request, "scenario"), &with_scenario))
        return NULL;
    g_autoptr(Findings) findings = diagnose(&asked, &call->error);
    cJSON *result = findings ? findings_json(findings) : NULL;
    if (result && with_scenario)
        cJSON_AddItemToObject(result, "scenario",
                              findings->rebuild ? cJSON_Duplicate(findings->rebuild->scenario, true)
                                                : cJSON_CreateNull());
    return result;
}

char *stallsim_diagnose(const char *options, char **error)
{
    static const char *const keys[] = {
        "files",         "port",         "connection", "client_kernel",
        "server_kernel", "packets_only", "scenario",   "jobs",
        "max_events",    "cancel_token", NULL};
    Call call = call_begin();
    call.request = request_read_options(options, keys, &call.error);
    return answer(call, diagnose_files, error);
}

static bool sweep_may_go_on(void *context, GError **error)
{
    const Call *call = context;
    return !request_is_cancelled(call->request) || cancel(error);
}

static bool pass_row_on(void *context, const char *line, bool failed, GError **error)
{
    Call *call = context;
    call->failed_rows += failed;
    g_autofree char *row = g_strndup(line, strlen(line) - 1);
    locale_t own = uselocale(call->callers_locale);
    int stop = call->take_row(row, call->context);
    uselocale(own);
    return stop ? cancel(error) : sweep_may_go_on(call, error);
}

static bool read_metrics(const Reader *reader, const cJSON *list, const char ***metrics)
{
    if (!reader_list(reader, list))
        return false;
    const char **next = *metrics = list ? g_new0(const char *, cJSON_GetArraySize(list) + 1) : NULL;
    FOR_EACH_CHILD (item, list) {
        if (!reader_text(reader, item, next++))
            return false;
    }
    return true;
}

static bool read_grid(const Request *request, const Reader *reader, Grid *grid, Shard *shard)
{
    const cJSON *seed = request_option(request, "seed");
    return grid_read_members(grid, reader, request->options->root) &&
           (!seed || !grid_find_axis(grid, AXIS_SEED) ||
            reader_fail(reader, seed, "it does not go with a varied seed")) &&
           reader_integer(reader, request_option(request, "shards"),
                          (Range){UNIT_NONE, 1, G_MAXINT}, &shard->count) &&
           reader_integer(reader, request_option(request, "shard"),
                          (Range){UNIT_NONE, 0, shard->count - 1}, &shard->index);
}

static cJSON *sweep_scenario(Call *call)
{
    const Request *request = call->request;
    const Reader reader = {.document = request->options, .error = &call->error};
    g_autoptr(Grid) grid = grid_new();
    g_autofree const char **metrics = NULL;
    SweepInputs inputs = {.source = request->file,
                          .changes = &request->changes,
                          .grid = grid,
                          .max_events = request->max_events,
                          .format = TABLE_JSONL};
    SweepRunOptions options = {.threads = request->jobs,
                               .shard = {.count = 1},
                               .take_row = pass_row_on,
                               .keep_going = sweep_may_go_on,
                               .context = call};
    if (!read_grid(request, &reader, grid, &options.shard) ||
        !read_metrics(&reader, request_option(request, "metrics"), &metrics) ||
        !reader_integer(&reader, request_option(request, "max_runs"),
                        (Range){UNIT_NONE, 1, LIMIT_INTEGER - 1}, &inputs.max_runs))
        return NULL;
    inputs.metrics = metrics;
    g_autoptr(Sweep) sweep = sweep_new(&inputs, &call->error);
    if (!sweep || (call->take_row && !sweep_run(sweep, &options, &call->error)))
        return NULL;
    cJSON *result = sweep_describe(sweep, options.shard);
    cJSON_AddNumberToObject(result, "failed", (double)call->failed_rows);
    return with_warnings(request, result);
}

char *stallsim_sweep(const char *scenario, const char *options, stallsim_row_callback take_row,
                     void *context, char **error)
{
    static const char *const keys[] = {RUN_KEYS,   "jobs",  "vary",   "seeds", "metrics",
                                       "max_runs", "shard", "shards", NULL};
    Call call = call_begin();
    call.take_row = take_row;
    call.context = context;
    return serve(call, scenario, options, keys, sweep_scenario, error);
}

static cJSON *check_scenario(Call *call)
{
    const Request *request = call->request;
    bool changed = request->changes.variant || request_option(request, "set");
    g_autoptr(Scenario) scenario = build(call);
    if (!scenario || (!changed && !check_variants_and_figures(request->file, &call->error)))
        return NULL;
    cJSON *result = cJSON_CreateObject();
    cJSON_AddStringToObject(result, "name", scenario_file_name(request->file));
    cJSON *variants = cJSON_AddArrayToObject(result, "variants");
    for (const char *const *name = scenario_file_variants(request->file); *name; name++)
        cJSON_AddItemToArray(variants, cJSON_CreateString(*name));
    return with_warnings(request, result);
}

char *stallsim_check(const char *scenario, const char *options, char **error)
{
    static const char *const keys[] = {SCENARIO_KEYS, NULL};
    return serve(call_begin(), scenario, options, keys, check_scenario, error);
}

char *stallsim_list(const char *what, char **error)
{
    Call call = call_begin();
    cJSON *entries = list_entries(reference_without_stdin(what), &call.error);
    return call_end(&call, printed(entries), error);
}

char *stallsim_show(const char *name, char **error)
{
    Call call = call_begin();
    if (!name)
        input_fail(&call.error, "name: expected a built-in or a model's file, not NULL");
    return call_end(&call, name ? show_text(name, SHOW_MERGED, 0, &call.error) : NULL, error);
}

const char *stallsim_version(void)
{
    return STALLSIM_VERSION;
}

void stallsim_free(void *text)
{
    g_free(text);
}
