/* Which connections to try cures on. */
#include "explain/cure/proposals.h"

/* Cures are tried one by one on this many connections, and all at once on every connection. */
enum {
    MAX_CONNECTIONS = 4
};

Cure *propose(const Proposals *proposals, const char *kind, const char *place, char *description,
              int64_t value)
{
    Cure *cure = cure_new(kind, place, description);
    cure_add_part(cure, kind, value);
    g_ptr_array_add(proposals->cures, cure);
    return cure;
}

bool end_has_data(const Scenario *scenario, EndRef sender)
{
    const EndSpec *end = &scenario->connections[sender.connection].ends[sender.side];
    const Program *program = &scenario->processes[end->process].program;
    for (int i = 0; i < program->step_count; i++) {
        const Step *step = &program->steps[i];
        if (step->kind == STEP_WRITE && step->end == end->slot)
            return true;
        for (int route = 0; route < step->route_count; route++) {
            if (step->routes[route].to == end->slot)
                return true;
        }
    }
    return false;
}

static int most_stalled_first(const void *first, const void *second, void *context)
{
    const Baseline *baseline = context;
    int central = scenario_first_copy(baseline->scenario, baseline->centre.connection);
    const int indices[] = {*(const int *)first, *(const int *)second};
    SimTime stalled[2];
    for (int i = 0; i < 2; i++)
        stalled[i] =
            indices[i] == central
                ? TIME_NEVER
                : connection_stalled(&baseline->summary->connections[indices[i]], CAUSE_NONE);
    return (stalled[0] < stalled[1]) - (stalled[0] > stalled[1]);
}

GPtrArray *cure_list(const Baseline *baseline, const int *stopped)
{
    g_autoptr(GArray) chosen = g_array_new(FALSE, FALSE, sizeof(int));
    const Proposals proposals = {baseline, baseline->scenario,
                                 g_ptr_array_new_with_free_func((GDestroyNotify)cure_free), chosen,
                                 stopped};
    if (baseline->centre.connection == NOWHERE)
        return proposals.cures;
    /* A cure changes what is written, and so all the copies of a host at once. */
    for (int i = 0; i < baseline->scenario->connection_count; i++) {
        if (scenario_first_copy(baseline->scenario, i) == i &&
            baseline->bench->goal->has_connection[i])
            g_array_append_val(chosen, i);
    }
    g_array_sort_with_data(chosen, most_stalled_first, (void *)baseline);
    g_array_set_size(chosen, MIN(chosen->len, MAX_CONNECTIONS));
    propose_socket_cures(&proposals);
    propose_pool_cures(&proposals);
    if (!g_atomic_int_get(stopped))
        propose_buffer_cures(&proposals);
    if (!g_atomic_int_get(stopped))
        propose_host_cures(&proposals);
    return proposals.cures;
}
