#include "diagnose/diagnose.h"

#include "base/text/input_error.h"
#include "diagnose/inputs.h"
#include "diagnose/rebuild/kernels.h"
#include "diagnose/rebuild_and_test.h"

static bool choose_connections(const DiagnoseRequest *request, Findings *findings, GError **error)
{
    const GPtrArray *all = every_connection(findings);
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

Findings *diagnose(const DiagnoseRequest *request, GError **error)
{
    g_autoptr(Findings) findings = g_new(Findings, 1);
    *findings =
        (Findings){.file_names = g_ptr_array_new_with_free_func(g_free),
                   .survey = survey_new(request->port),
                   .sockets = g_ptr_array_new_with_free_func((GDestroyNotify)traced_socket_free),
                   .connections = g_ptr_array_new(),
                   .warnings = g_ptr_array_new_with_free_func(g_free)};
    if (!kernels_exist(request->kernels, error) || !inputs_read(request, findings, error) ||
        !choose_connections(request, findings, error))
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
    cJSON_Delete(findings->explained);
    g_free(findings->obstacle);
    g_free(findings->trial_settings[0]);
    g_clear_pointer(&findings->traced, g_ptr_array_unref);
    g_ptr_array_unref(findings->sockets);
    g_clear_pointer(&findings->groups, g_ptr_array_unref);
    g_ptr_array_unref(findings->connections);
    g_ptr_array_unref(findings->file_names);
    g_ptr_array_unref(findings->warnings);
    survey_free(findings->survey);
    g_free(findings);
}
