#include "diagnose/diagnose.h"

#include "base/text/input_error.h"
#include "diagnose/inputs.h"
#include "diagnose/rebuild/captured_conversation.h"
#include "diagnose/rebuild/kernels.h"
#include "sim/run.h"

static bool choose_connections(const DiagnoseRequest *request, Findings *findings, GError **error)
{
    const GPtrArray *all = survey_connections(findings->survey);
    if (all->len == 0)
        return input_fail(error, "no TCP connection has the port %d", request->port);
    if (request->connection >= (int)all->len)
        return input_fail(error, "there is no connection %d; the last is %u", request->connection,
                          all->len - 1);
    for (int id = 0; id < (int)all->len; id++) {
        if (request->connection == EVERY_CONNECTION || request->connection == id)
            g_ptr_array_add(findings->connections, all->pdata[id]);
    }
    return true;
}

/* Only an interruption is an error: the packets' own findings stand without a rebuild. */
static bool give_up(Findings *findings, const char *step, GError *cause, GError **error)
{
    if (g_error_matches(cause, RUN_ERROR, RUN_ERROR_STOPPED)) {
        g_propagate_error(error, cause);
        return false;
    }
    findings->why_not_rebuilt = g_strdup_printf("%s failed: %s.", step, cause->message);
    g_error_free(cause);
    return true;
}

static const char *obstacle_to_rebuild(const DiagnoseRequest *request, const ConnectionGroup *group)
{
    const CapturedConnection *typical = group->typical;
    if (request->packets_only)
        return "No rebuild was asked for.";
    if (captured_one_way(typical))
        return "One direction is not enough to rebuild the connection.";
    if (typical->excerpt.tally.duration <= 0 || typical->excerpt.writes->len == 0)
        return "Too little data passes to rebuild the connection.";
    return NULL;
}

static bool test_cures(const DiagnoseRequest *request, Findings *findings, GError **error)
{
    GError *cause = NULL;
    g_autofree char *text = rebuild_text(findings->rebuild);
    findings->rebuilt = scenario_file_from_text(text, "the rebuild", NULL, &cause);
    if (findings->rebuilt)
        findings->explanation = explain(findings->rebuilt, NULL, &request->runs, &cause);
    return findings->explanation || give_up(findings, "Testing the cures", cause, error);
}

static bool rebuild_and_test(const DiagnoseRequest *request, Findings *findings, GError **error)
{
    const ConnectionGroup *group = leading_group(findings);
    findings->why_not_rebuilt = g_strdup(obstacle_to_rebuild(request, group));
    if (findings->why_not_rebuilt)
        return true;
    g_autoptr(Conversation) conversation = conversation_of_group(group);
    const Evidence evidence = {.conversation = conversation,
                               .captured = group->typical,
                               .clients = group->concurrent,
                               .shared_server = group->service_time > 0,
                               .kernels = {request->kernels[0], request->kernels[1]}};
    GError *cause = NULL;
    findings->rebuild = rebuild(&evidence, &request->runs, &cause);
    if (!findings->rebuild)
        return give_up(findings, "The rebuild", cause, error);
    return !findings->rebuild->fits || test_cures(request, findings, error);
}

Findings *diagnose(const DiagnoseRequest *request, GError **error)
{
    g_autoptr(Findings) findings = g_new(Findings, 1);
    *findings = (Findings){.file_names = g_ptr_array_new_with_free_func(g_free),
                           .survey = survey_new(request->port),
                           .connections = g_ptr_array_new(),
                           .warnings = g_ptr_array_new_with_free_func(g_free)};
    if (!kernels_exist(request->kernels, error) || !inputs_read(request, findings, error) || !choose_connections(request, findings, error))
        return NULL;
    findings->groups = groups_of(findings->connections);
    return rebuild_and_test(request, findings, error) ? g_steal_pointer(&findings) : NULL;
}

void findings_free(Findings *findings)
{
    if (!findings)
        return;
    g_clear_pointer(&findings->explanation, explanation_free);
    g_clear_pointer(&findings->rebuilt, scenario_file_free);
    g_clear_pointer(&findings->rebuild, rebuild_free);
    g_free(findings->why_not_rebuilt);
    g_clear_pointer(&findings->groups, g_ptr_array_unref);
    g_ptr_array_unref(findings->connections);
    g_ptr_array_unref(findings->file_names);
    g_ptr_array_unref(findings->warnings);
    survey_free(findings->survey);
    g_free(findings);
}
