/* Who connects to whom: a connection's listener, its backlog, and its client's pool. */
#include "scenario/build/builder.h"
#include "scenario/document/host_copies.h"

static const cJSON *listener_node(const cJSON *connection)
{
    return reader_member(reader_member(connection, "server"), "listener");
}

static const cJSON *pool_node(const cJSON *connection)
{
    return reader_member(reader_member(connection, "client"), "pool");
}

static bool build_pool(const Builder *builder, const cJSON *node, int index)
{
    int most = LIMIT_COPIES / scenario_end_copies(builder->scenario, index, SIDE_CLIENT);
    return reader_int(builder->reader, node, 0, most, &builder->scenario->connections[index].pool);
}

/* The programs are compiled only later, which also refuses what is malformed. */
static bool has_step_to_accept(const Reader *quiet, const cJSON *steps, const char *connection)
{
    FOR_EACH_CHILD (step, steps) {
        if (!cJSON_IsObject(step))
            continue;
        const char *served = NULL;
        const char *on = connection;
        bool accepts = false;
        reader_text(quiet, reader_member(step, "serve"), &served);
        reader_text(quiet, reader_member(step, "on"), &on);
        reader_flag(quiet, reader_member(step, "accept"), &accepts);
        if (g_strcmp0(served, connection) == 0 || (accepts && g_str_equal(on, connection)) ||
            has_step_to_accept(quiet, reader_member(step, "do"), connection))
            return true;
    }
    return false;
}

/* A server that accepts by a step takes whoever comes, from whichever copy of the clients' host. */
void choose_port(const Builder *builder, int index)
{
    ConnectionSpec *connection = &builder->scenario->connections[index];
    if (connection->copy_number != 1) {
        connection->one_port = connection->copy_number > 1 && connection[-1].one_port;
        return;
    }
    Reader quiet = *builder->reader;
    quiet.error = NULL;
    const cJSON *server =
        cJSON_GetArrayItem(builder->processes, connection->ends[SIDE_SERVER].process);
    g_autofree char *written = name_as_written(connection->name, 1);
    connection->one_port = copy_number(server) == 0 &&
                           has_step_to_accept(&quiet, reader_member(server, "program"), written);
}

bool build_listener(const Builder *builder, const cJSON *connection_node, int index)
{
    const Reader *reader = builder->reader;
    ConnectionSpec *connection = &builder->scenario->connections[index];
    const EndRef end = {index, SIDE_SERVER};
    const cJSON *node = listener_node(connection_node);
    const cJSON *backlog = reader_member(node, "backlog");
    connection->has_backlog = backlog != NULL;
    connection->shared_listener =
        connection->one_port || scenario_end_copies(builder->scenario, index, SIDE_CLIENT) !=
                                    scenario_end_copies(builder->scenario, index, SIDE_SERVER);
    if (!shape_check(reader, node, &listener_shape) ||
        !build_options(builder, node, end, &connection->listener) ||
        !reader_flag(reader, reader_member(node, "shared"), &connection->shared_listener) ||
        !reader_int(reader, backlog, 0, LIMIT_BACKLOG, &connection->backlog) ||
        (backlog && !builder_require_tcp(builder, backlog, end, "a backlog", true)) ||
        !build_pool(builder, pool_node(connection_node), index))
        return false;
    bool is_used = connection->listener.given ||
                   (connection->shared_listener && reader_member(node, "shared"));
    return connection->transport != TRANSPORT_UDP || !is_used ||
           reader_fail(reader, node, "a connection of type udp has no listener");
}

/* A server that has no step to accept with takes just one connection for each of its copies. */
bool check_openings(Builder *builder, const cJSON *node, int index)
{
    const Scenario *scenario = builder->scenario;
    const ConnectionSpec *connection = &scenario->connections[index];
    const EndSpec *ends = connection->ends;
    const ProcessSpec *client = &scenario->processes[ends[SIDE_CLIENT].process];
    const ProcessSpec *server = &scenario->processes[ends[SIDE_SERVER].process];
    if (connection->pool > 0 && !ends[SIDE_CLIENT].opened_by_tasks)
        return reader_fail(builder->reader, pool_node(node),
                           "nothing takes a connection from this pool; \"%s\" needs a "
                           "\"connect\" within \"serve\" or \"spawn\"",
                           client->name);
    if (ends[SIDE_SERVER].opened_by_program)
        return true;
    if (ends[SIDE_CLIENT].opened_by_tasks)
        return reader_fail(builder->reader, node,
                           "the tasks of \"%s\" open many connections, so \"%s\" needs a "
                           "\"serve\" or \"accept\" step",
                           client->name, server->name);
    return client->copies == server->copies ||
           reader_fail(builder->reader, node,
                       "both ends need equally many copies, but \"%s\" has %d and \"%s\" has %d%s",
                       client->name, client->copies, server->name, server->copies,
                       connection->transport == TRANSPORT_UDP
                           ? ""
                           : "; or give the server a \"serve\" or \"accept\" step");
}
