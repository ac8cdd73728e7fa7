/* A host's sysctls and the options of its routes. */
#include "base/text/nearest.h"
#include "scenario/build/builder.h"
#include "scenario/models/tunable_value.h"

/* NULL, with an error, if the kernel's model lacks the one that `node` names. */
static const Tunable *find_tunable(const Reader *reader, const cJSON *node, const char *what,
                                   const GPtrArray *tunables, const HostSpec *host)
{
    const Tunable *tunable = tunables_find(tunables, node->string);
    if (tunable)
        return tunable;
    g_autofree const char **known = tunables_names(tunables);
    g_autofree char *quoted = input_quote(node->string);
    g_autofree char *hint = known[0] ? nearest_hint(node->string, known) : g_strdup("it has none");
    reader_fail(reader, node, "the model %s has no %s %s; %s", host->kernel_name, what, quoted,
                hint);
    return NULL;
}

static void set_sysctl(HostSpec *host, const TunableValue *value)
{
    tunable_value_apply(value, &host->kernel);
    host->sysctls = g_renew(SysctlSpec, host->sysctls, host->sysctl_count + 1);
    host->sysctls[host->sysctl_count++] =
        (SysctlSpec){g_strdup(value->tunable->name), tunable_value_format(value)};
}

static bool read_sysctls(const Reader *reader, const cJSON *object, const Model *kernel,
                         HostSpec *host)
{
    if (!reader_object(reader, object, NULL))
        return false;
    FOR_EACH_CHILD (node, object) {
        if (cJSON_IsNull(node))
            continue;
        TunableValue value = {.tunable =
                                  find_tunable(reader, node, "sysctl", kernel->sysctls, host)};
        if (!value.tunable || !tunable_value_read(reader, node, &value))
            return false;
        set_sysctl(host, &value);
    }
    return true;
}

static bool read_route(const Reader *reader, const cJSON *object, const Model *kernel,
                       HostSpec *host)
{
    RouteOptions *route = &host->route;
    if (!shape_check(reader, object, &route_shape) ||
        !reader_integer(reader, reader_member(object, "initcwnd"),
                        (Range){UNIT_NONE, 1, G_MAXUINT16}, &route->initcwnd) ||
        !reader_integer(reader, reader_member(object, "rto_min"),
                        (Range){UNIT_TIME, TIME_MS, LIMIT_TIME}, &route->rto_min) ||
        !reader_flag(reader, reader_member(object, "quickack"), &route->quickack))
        return false;
    FOR_EACH_CHILD (node, object) {
        if (cJSON_IsNull(node))
            continue;
        TunableValue value = {
            .tunable = find_tunable(reader, node, "route option", kernel->route_options, host)};
        if (!value.tunable || !tunable_value_read(reader, node, &value))
            return false;
        tunable_value_apply(&value, &host->kernel);
    }
    return true;
}

bool build_tunables(const Builder *builder, const cJSON *node, HostSpec *host)
{
    const Reader *reader = builder->reader;
    const Model *kernel = model_cache_get(builder->models, BUILTIN_KERNEL, host->kernel_name, NULL);
    return read_sysctls(reader, reader_member(node, "sysctl"), kernel, host) &&
           read_route(reader, reader_member(node, "route"), kernel, host);
}
