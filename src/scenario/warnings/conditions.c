#include "scenario/models/model_values.h"
#include "scenario/warnings/findings.h"

enum {
    USES_LINK = 1 << 0,
    USES_LOOPBACK = 1 << 1,
    USES_TCP = 1 << 2,
    USES_UNIX = 1 << 3,
    USES_UDP = 1 << 4,
    USES_IPV6 = 1 << 5,
    USES_SEVERAL_CPUS = 1 << 6,
    USES_SLEEP = 1 << 7,
    USES_SNDBUF = 1 << 8,
    USES_RCVBUF = 1 << 9,
    USES_DEFAULT_SNDBUF = 1 << 10,
    USES_DEFAULT_RCVBUF = 1 << 11,
    USES_TCP_WITHOUT_SACK = 1 << 12,
    USES_QUOTA = 1 << 13,
};

/* Each word holds where its feature is not used. */
static const struct {
    const char *word;
    unsigned feature;
    const char *clause;
} words[] = {
    {"no-link", USES_LINK, "no connection of this host crosses a link"},
    {"no-loopback", USES_LOOPBACK, "no connection uses this host's loopback"},
    {"no-tcp", USES_TCP, "this host has no tcp connection"},
    {"no-unix", USES_UNIX, "this host has no unix connection"},
    {"no-udp", USES_UDP, "this host has no udp connection"},
    {"no-ipv6", USES_IPV6, "no connection of this host has an ip of 6"},
    {"one-cpu", USES_SEVERAL_CPUS, "cpus is 1"},
    {"no-quota", USES_QUOTA, "no process on this host has a CPU quota"},
    {"no-sleep", USES_SLEEP, "no program on this host has a sleep step"},
    {"no-sndbuf", USES_SNDBUF, "no socket on this host sets sndbuf"},
    {"no-rcvbuf", USES_RCVBUF, "no socket on this host sets rcvbuf"},
    {"all-sndbuf", USES_DEFAULT_SNDBUF, "every tcp socket on this host sets sndbuf"},
    {"all-rcvbuf", USES_DEFAULT_RCVBUF, "every tcp socket on this host sets rcvbuf"},
    {"all-sack", USES_TCP_WITHOUT_SACK, "options.sack is true at both ends of each connection"},
};

static unsigned features_of_options(unsigned given)
{
    return (given & OPTION_SNDBUF ? USES_SNDBUF : 0) | (given & OPTION_RCVBUF ? USES_RCVBUF : 0);
}

static bool offers_sack(const Scenario *scenario, int connection, Side side)
{
    return scenario->hosts[scenario_end_host(scenario, connection, side)].kernel.options.sack;
}

static unsigned features_of_end(const Scenario *scenario, EndRef end)
{
    const ConnectionSpec *connection = &scenario->connections[end.connection];
    unsigned given = connection->ends[end.side].options.given |
                     (end.side == SIDE_SERVER ? connection->listener.given : 0);
    unsigned features = features_of_options(given) | (connection->ipv6 ? USES_IPV6 : 0);
    if (connection->transport == TRANSPORT_UNIX)
        return features | USES_UNIX;
    features |= connection->link == NO_LINK ? USES_LOOPBACK : USES_LINK;
    if (connection->transport == TRANSPORT_UDP)
        return features | USES_UDP;
    bool has_sack = offers_sack(scenario, end.connection, SIDE_CLIENT) &&
                    offers_sack(scenario, end.connection, SIDE_SERVER);
    return features | USES_TCP | (has_sack ? 0 : USES_TCP_WITHOUT_SACK) |
           (given & OPTION_SNDBUF ? 0 : USES_DEFAULT_SNDBUF) |
           (given & OPTION_RCVBUF ? 0 : USES_DEFAULT_RCVBUF);
}

static unsigned features_of_process(const Scenario *scenario, const ProcessSpec *process)
{
    const GroupSpec *groups = scenario->hosts[process->host].groups;
    unsigned features = process->group != NO_GROUP && groups[process->group].quota ? USES_QUOTA : 0;
    for (int i = 0; i < process->end_count; i++)
        features |= features_of_end(scenario, process->ends[i]);
    for (int i = 0; i < process->program.step_count; i++) {
        const Step *step = &process->program.steps[i];
        if (step->kind == STEP_SLEEP)
            features |= USES_SLEEP;
        else if (step->kind == STEP_SET)
            features |= features_of_options(step->options.given);
    }
    return features;
}

HostUse *host_uses_new(const Scenario *scenario)
{
    HostUse *uses = g_new0(HostUse, scenario->host_count);
    for (int i = 0; i < scenario->host_count; i++) {
        const HostSpec *host = &scenario->hosts[i];
        uses[i] = (HostUse){host, host->cpus > 1 ? USES_SEVERAL_CPUS : 0};
    }
    for (int i = 0; i < scenario->process_count; i++) {
        const ProcessSpec *process = &scenario->processes[i];
        uses[process->host].features |= features_of_process(scenario, process);
    }
    return uses;
}

const Field *kernel_field(const char *path)
{
    g_auto(GStrv) parts = g_strsplit(path, ".", 2);
    const Field *field = field_find(&kernel_fields, parts[0], parts[1]);
    g_assert(field);
    return field;
}

/* The term's position in `words`, or -1 for a term about the kernel. */
static int find_word(const char *term)
{
    int index = G_N_ELEMENTS(words) - 1;
    while (index >= 0 && !g_str_equal(term, words[index].word))
        index--;
    return index;
}

static char *kernel_value(const char *path, const HostSpec *host)
{
    const Field *field = kernel_field(path);
    return model_value_format(field, field_get(field, &host->kernel));
}

bool condition_holds(const char *condition, const HostUse *host)
{
    g_auto(GStrv) terms = g_strsplit(condition, " ", -1);
    for (char **term = terms; *term; term++) {
        int word = find_word(*term);
        g_auto(GStrv) parts = g_strsplit_set(*term, "=|", -1);
        g_autofree char *value = word < 0 ? kernel_value(parts[0], host->spec) : NULL;
        if (value ? !g_strv_contains((const char *const *)parts + 1, value)
                  : (host->features & words[word].feature) != 0)
            return false;
    }
    return true;
}

char *finding_cause(Finding finding, const HostSpec *host)
{
    GString *cause = g_string_new(finding.reason);
    g_auto(GStrv) terms = g_strsplit(finding.terms ? finding.terms : "", " ", -1);
    for (char **term = terms; *term; term++) {
        g_string_append(cause, cause->len > 0 ? " and " : "");
        int word = find_word(*term);
        if (word >= 0) {
            g_string_append(cause, words[word].clause);
        } else {
            g_autofree char *value = kernel_value(g_strdelimit(*term, "=", '\0'), host);
            g_string_append_printf(cause, "%s is %s", *term, value);
        }
    }
    return g_string_free(cause, FALSE);
}
