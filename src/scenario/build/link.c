#include <stdlib.h>

#include "scenario/build/builder.h"
#include "scenario/document/node.h"

/* fq_codel's are Linux's defaults (fq_codel_init, codel_params_init). */
enum {
    DEFAULT_MTU = 1500,
    DEFAULT_QUEUE = 1000,
    DEFAULT_FQ_CODEL_QUEUE = 10240
};
#define DEFAULT_CODEL_TARGET (5 * TIME_MS)
#define DEFAULT_CODEL_INTERVAL (100 * TIME_MS)

/* It follows the order of its enum. */
static const char *const disciplines[] = {"fifo", "fq_codel", NULL};

bool build_router(Builder *builder, const cJSON *node, int index)
{
    const char *description = NULL;
    builder->scenario->routers[index] = g_strdup(node->string);
    if (name_index_find(builder->host_names, node->string) >= 0)
        return reader_fail(builder->reader, node, "a host is already called \"%s\"", node->string);
    return shape_check(builder->reader, node, &router_shape) &&
           reader_text(builder->reader, reader_member(node, "description"), &description);
}

static bool find_member(const Builder *builder, const cJSON *node, const cJSON *members,
                        GHashTable *names, const char *what, int *index)
{
    const char *text = "";
    if (!reader_text(builder->reader, node, &text))
        return false;
    g_autofree char *name = g_strstrip(g_strdup(text));
    *index = name_index_find(names, name);
    if (*index < 0 && name_index_find(builder->router_names, name) >= 0)
        return reader_fail(builder->reader, node,
                           "\"%s\" is a router, which only forwards packets; expected a %s", name,
                           what);
    return *index >= 0 || reader_find(builder->reader, node, name, members, what, index);
}

bool builder_find_host(const Builder *builder, const cJSON *node, int *host)
{
    return find_member(builder, node, builder->hosts, builder->host_names, "host", host);
}

bool builder_find_process(const Builder *builder, const cJSON *node, int *process)
{
    return find_member(builder, node, builder->processes, builder->process_names, "process",
                       process);
}

static bool read_node(const Builder *builder, const cJSON *item, int *node)
{
    const Scenario *scenario = builder->scenario;
    const char *text = "";
    if (!reader_text(builder->reader, item, &text))
        return false;
    g_autofree char *name = g_strstrip(g_strdup(text));
    int router = name_index_find(builder->router_names, name);
    *node =
        router >= 0 ? scenario->host_count + router : name_index_find(builder->host_names, name);
    if (*node >= 0)
        return true;
    int count = scenario->host_count + scenario->router_count;
    g_autofree const char **known = g_new0(const char *, count + 1);
    for (int i = 0; i < count; i++)
        known[i] = scenario_node_name(scenario, i);
    return reader_fail_unknown(builder->reader, item, builder->routers ? "host or router" : "host",
                               name, known);
}

static bool build_between(const Builder *builder, const cJSON *node, int index)
{
    const Reader *reader = builder->reader;
    int *nodes = builder->scenario->links[index].nodes;
    if (!cJSON_IsArray(node) || cJSON_GetArraySize(node) != 2)
        return reader_fail(reader, node, "expected a list of two hosts or routers");
    if (!read_node(builder, node->child, &nodes[0]) ||
        !read_node(builder, node->child->next, &nodes[1]))
        return false;
    if (nodes[0] == nodes[1])
        return reader_fail(reader, node,
                           "expected two different hosts or routers; a host reaches itself by its "
                           "loopback");
    int earlier = route_map_link(builder->routes, nodes[0], nodes[1]);
    if (earlier != NO_LINK)
        return reader_fail(reader, node, "the link \"%s\" already joins these two",
                           builder->scenario->links[earlier].name);
    route_map_add(builder->routes, index);
    return true;
}

static int compare_positions(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left;
    int64_t b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

static bool build_positions(const Reader *reader, const cJSON *list, LinkSpec *link, int side)
{
    if (!reader_list(reader, list))
        return false;
    int64_t *positions = link->drops[side] = g_new0(int64_t, cJSON_GetArraySize(list));
    int count = 0;
    FOR_EACH_CHILD (item, list) {
        if (!reader_integer(reader, item, (Range){UNIT_NONE, 1, LIMIT_INTEGER},
                            &positions[count++]))
            return false;
    }
    if (count > 1)
        qsort(positions, count, sizeof *positions, compare_positions);
    for (int i = 1; i < count; i++) {
        if (positions[i] == positions[i - 1])
            return reader_fail(reader, list, "position %" G_GINT64_FORMAT " is given twice",
                               positions[i]);
    }
    link->drop_count[side] = count;
    return true;
}

static bool build_drops(const Builder *builder, const cJSON *node, LinkSpec *link)
{
    const char *const senders[] = {scenario_node_name(builder->scenario, link->nodes[0]),
                                   scenario_node_name(builder->scenario, link->nodes[1]), NULL};
    return reader_object(builder->reader, node, senders) &&
           build_positions(builder->reader, reader_member(node, senders[0]), link, 0) &&
           build_positions(builder->reader, reader_member(node, senders[1]), link, 1);
}

static bool read_share(const Reader *reader, const cJSON *node, double *share)
{
    return reader_real(reader, node, -G_MAXDOUBLE, G_MAXDOUBLE, share) &&
           ((*share >= 0 && *share <= 1) ||
            reader_fail_expected(reader, node, "a share from 0 to 1, such as 0.02 or \"2%\""));
}

static bool build_discipline(const Reader *reader, const cJSON *node, LinkSpec *link)
{
    int discipline = DISCIPLINE_FIFO;
    if (!reader_choice(reader, reader_member(node, "discipline"), disciplines, &discipline))
        return false;
    link->discipline = discipline;
    link->queue = discipline == DISCIPLINE_FQ_CODEL ? DEFAULT_FQ_CODEL_QUEUE : DEFAULT_QUEUE;
    return true;
}

static bool build_reordering(const Reader *reader, const cJSON *node, LinkSpec *link)
{
    const cJSON *share = reader_member(node, "reorder");
    return read_share(reader, share, &link->reorder) &&
           (link->reorder == 0 || reader_member(node, "reorder_delay") ||
            reader_fail(reader, share,
                        "this needs \"reorder_delay\": how much later those frames arrive"));
}

bool build_link(Builder *builder, const cJSON *node, int index)
{
    const Reader *reader = builder->reader;
    LinkSpec *link = &builder->scenario->links[index];
    *link = (LinkSpec){.name = g_strdup(node->string),
                       .mtu = DEFAULT_MTU,
                       .codel_target = DEFAULT_CODEL_TARGET,
                       .codel_interval = DEFAULT_CODEL_INTERVAL};
    if (!shape_check(reader, node, &link_shape) ||
        !build_between(builder, reader_member(node, "between"), index) ||
        !build_discipline(reader, node, link))
        return false;
    const struct {
        const char *key;
        Range range;
        int64_t *value;
    } numbers[] = {
        {"rate", {UNIT_RATE, 1, LIMIT_RATE}, &link->bits_per_s},
        {"delay", {UNIT_TIME, 0, LIMIT_LINK_DELAY}, &link->delay},
        {"jitter", {UNIT_TIME, 0, LIMIT_LINK_DELAY}, &link->jitter},
        {"mtu", {UNIT_SIZE, LIMIT_LEAST_MTU, LIMIT_MTU}, &link->mtu},
        {"queue", {UNIT_NONE, 1, LIMIT_QUEUE}, &link->queue},
        {"codel_target", {UNIT_TIME, 1, LIMIT_LINK_DELAY}, &link->codel_target},
        {"codel_interval", {UNIT_TIME, 1, LIMIT_LINK_DELAY}, &link->codel_interval},
        {"reorder_delay", {UNIT_TIME, 0, LIMIT_LINK_DELAY}, &link->reorder_delay},
        {"switches", {UNIT_NONE, 0, LIMIT_SWITCHES}, &link->switches},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        if (!reader_integer(reader, reader_member(node, numbers[i].key), numbers[i].range,
                            numbers[i].value))
            return false;
    }
    return read_share(reader, reader_member(node, "loss"), &link->loss) &&
           build_reordering(reader, node, link) &&
           build_drops(builder, reader_member(node, "drop"), link);
}

bool build_path(const Builder *builder, const cJSON *node, ConnectionSpec *connection, int from,
                int to)
{
    const Scenario *scenario = builder->scenario;
    const Reader *reader = builder->reader;
    const char *client = scenario->hosts[from].name;
    const char *server = scenario->hosts[to].name;
    connection->route = route_map_find(builder->routes, from, to, &connection->hop_count);
    if (!connection->route)
        return reader_fail(reader, node,
                           "there is no link between the hosts \"%s\" and \"%s\", and no route "
                           "through routers (a host does not forward); add one to \"links\"",
                           client, server);
    if (connection->hop_count > LIMIT_HOPS)
        return reader_fail(reader, node,
                           "the route from \"%s\" to \"%s\" has %d links; the limit is %d", client,
                           server, connection->hop_count, LIMIT_HOPS);
    connection->link = connection->route[0].link;
    const LinkSpec *first = &scenario->links[connection->link];
    for (int i = 1; i < connection->hop_count; i++) {
        const LinkSpec *link = &scenario->links[connection->route[i].link];
        if (link->mtu != first->mtu)
            return reader_fail(reader, node,
                               "its route has an MTU of %d on the link \"%s\" and of %d on \"%s\"; "
                               "path MTU discovery is not modelled, so give them the same",
                               (int)first->mtu, first->name, (int)link->mtu, link->name);
        if (link->bits_per_s < scenario->links[connection->link].bits_per_s)
            connection->link = connection->route[i].link;
    }
    return true;
}
