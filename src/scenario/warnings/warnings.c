#include "scenario/warnings/warnings.h"

#include "scenario/document/host_copies.h"
#include "scenario/warnings/finder.h"

static const cJSON *section(const Finder *finder, const char *key)
{
    return reader_member(finder->reader.document->root, key);
}

/* A sleep is rounded up to ticks, so all those under one tick are alike. */
static void check_sleep(const Finder *finder, const cJSON *node, const HostSpec *host)
{
    SimTime tick = TIME_S / host->kernel.clock.hz;
    SimTime length = 0;
    if (node && !host->kernel.clock.precise_sleep &&
        reader_integer(&finder->reader, node, (Range){UNIT_TIME, 1, tick - 1}, &length))
        finder_warn(finder, node, host,
                    (Finding){.acts_as = {(double)tick, UNIT_TIME},
                              .terms = "clock.precise_sleep clock.hz"});
}

static void check_set_step(const Finder *finder, const cJSON *step, const ProcessSpec *process)
{
    const char *on = cJSON_GetStringValue(reader_member(step, "on"));
    for (int i = 0; i < process->end_count; i++) {
        const char *name = finder->scenario->connections[process->ends[i].connection].name;
        if (!on || g_str_equal(name, on) || is_name_of_copy(name, on))
            find_in_options(finder, reader_member(step, "set"), process->ends[i], OPTIONS_OF_STEP);
    }
}

static void find_in_steps(const Finder *finder, const cJSON *steps, const ProcessSpec *process)
{
    FOR_EACH_CHILD (step, steps) {
        check_sleep(finder, reader_member(step, "sleep"), finder->hosts[process->host].spec);
        if (cJSON_IsObject(reader_member(step, "set")))
            check_set_step(finder, step, process);
        find_in_steps(finder, reader_member(step, "do"), process);
    }
}

static void find_in_process(const Finder *finder, const cJSON *node, int index)
{
    const ProcessSpec *process = &finder->scenario->processes[index];
    const HostUse *host = &finder->hosts[process->host];
    if (process->nice != 0)
        finder_warn_unread(finder, node, "process", "nice", host);
    if (process->counter != COUNTER_FULL)
        finder_warn_unread(finder, node, "process", "counter", host);
    if (process->sleep_avg != 0)
        finder_warn_unread(finder, node, "process", "sleep_avg", host);
    find_in_steps(finder, reader_member(node, "program"), process);
}

static void find_capped_backlog(const Finder *finder, const cJSON *listener, int index)
{
    const Scenario *scenario = finder->scenario;
    const HostSpec *host = &scenario->hosts[scenario_end_host(scenario, index, SIDE_SERVER)];
    int64_t most = host->kernel.handshake.somaxconn;
    if (most > 0 && scenario->connections[index].backlog > most)
        finder_warn(
            finder, reader_member(listener, "backlog"), host,
            (Finding){.acts_as = {(double)most, UNIT_NONE}, .terms = "handshake.somaxconn"});
}

static void find_in_connection(const Finder *finder, const cJSON *node, int index)
{
    const cJSON *server = reader_member(node, "server");
    find_in_options(finder, reader_member(node, "client"), (EndRef){index, SIDE_CLIENT},
                    OPTIONS_OF_END);
    find_in_options(finder, server, (EndRef){index, SIDE_SERVER}, OPTIONS_OF_END);
    find_in_options(finder, reader_member(server, "listener"), (EndRef){index, SIDE_SERVER},
                    OPTIONS_OF_LISTENER);
    find_capped_backlog(finder, reader_member(server, "listener"), index);
    const cJSON *ip = reader_member(node, "ip");
    int version = 0;
    if (finder->scenario->connections[index].transport == TRANSPORT_UNIX &&
        reader_int(&finder->reader, ip, 6, 6, &version))
        finder_warn(finder, ip, NULL,
                    (Finding){NO_EFFECT, .reason = "the connection's type is unix"});
}

static void warn_of_link_key(const Finder *finder, const cJSON *node, const char *reason)
{
    if (cJSON_IsString(node) || cJSON_IsNumber(node))
        finder_warn(finder, node, NULL, (Finding){NO_EFFECT, .reason = reason});
}

static void find_in_link(const Finder *finder, const cJSON *node, const LinkSpec *link,
                         bool is_crossed)
{
    FOR_EACH_CHILD (member, node) {
        if (!is_crossed)
            warn_of_link_key(finder, member, "no connection crosses this link");
        else if (g_str_has_prefix(member->string, "codel_") && link->discipline == DISCIPLINE_FIFO)
            warn_of_link_key(finder, member, "the link's discipline is fifo");
        else if (g_str_equal(member->string, "reorder_delay") && !reader_member(node, "reorder"))
            warn_of_link_key(finder, member, "the link has no \"reorder\"");
    }
}

static void find_in_links(const Finder *finder)
{
    const Scenario *scenario = finder->scenario;
    g_autofree bool *is_crossed = g_new0(bool, scenario->link_count);
    for (int i = 0; i < scenario->connection_count; i++) {
        for (int hop = 0; hop < scenario->connections[i].hop_count; hop++)
            is_crossed[scenario->connections[i].route[hop].link] = true;
    }
    int index = 0;
    FOR_EACH_CHILD (link, section(finder, "links")) {
        if (copy_number(link) <= 1)
            find_in_link(finder, link, &scenario->links[index], is_crossed[index]);
        index++;
    }
}

static void find_in_members(const Finder *finder, const char *key,
                            void (*find)(const Finder *finder, const cJSON *node, int index))
{
    int index = 0;
    FOR_EACH_CHILD (member, section(finder, key)) {
        if (copy_number(member) <= 1)
            find(finder, member, index);
        index++;
    }
}

void warnings_find(const Reader *reader, const Scenario *scenario, WarningContext context,
                   WarningList *list)
{
    if (warning_list_is_full(list))
        return;
    g_autofree HostUse *hosts = host_uses_new(scenario);
    Finder finder = {*reader, false, context, scenario, hosts, list};
    finder.reader.error = NULL;
    find_in_members(&finder, "hosts", find_in_host);
    find_in_links(&finder);
    find_in_members(&finder, "connections", find_in_connection);
    find_in_members(&finder, "processes", find_in_process);
}
