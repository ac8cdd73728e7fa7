/* A larger pool, for tasks that may be waiting for one of its connections. */
#include "explain/cure/proposals.h"

enum {
    MOST_TIMES = 16,
    LARGEST_POOL = 1024,
};

static cJSON *set_for_pool(const Dial *dial, int64_t size)
{
    g_autoptr(Edit) edit = edit_new(dial->baseline);
    edit_put(edit_end(edit, dial->cure->end).socket, "pool", cJSON_CreateNumber((double)size));
    return edit_difference(edit);
}

static void search_pool(const Baseline *baseline, Cure *cure, const int *stopped)
{
    int64_t size = baseline->scenario->connections[cure->end.connection].pool;
    const Dial dial = {baseline, cure, set_for_pool, .present = size,
                       .largest = MIN(MOST_TIMES * size, LARGEST_POOL)};
    const Found found = dial_search(&dial, stopped);
    g_autofree char *socket = cured_socket_words(baseline->scenario, cure->end);
    cure->set = set_for_pool(&dial, found.value);
    cure->parts[0].value = found.value;
    cure->description = g_strdup_printf("Raise the pool at %s to %" G_GINT64_FORMAT " (%s)", socket,
                                        found.value, found.how);
}

void propose_pool_cures(const Proposals *proposals)
{
    for (guint i = 0; i < proposals->chosen->len; i++) {
        EndRef client = chosen_end(proposals, 2 * i + SIDE_CLIENT);
        int size = proposals->scenario->connections[client.connection].pool;
        if (size == 0 || size >= LARGEST_POOL)
            continue;
        g_autofree char *place = socket_path(proposals->scenario, client);
        Cure *cure = propose(proposals, "pool", place, NULL, 0);
        cure->search = search_pool;
        cure->end = client;
    }
}
