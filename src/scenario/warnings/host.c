/* Warnings about a host's keys, its overrides, and the user's own kernel and patch files. */
#include "scenario/warnings/finder.h"

static Finding judge_constant(const char *group, const char *name, const HostUse *host)
{
    Finding unread = unread_find(group, name, host);
    const Field *field = field_find(&kernel_fields, group, name);
    return is_found(unread) || !field ? unread : clamp_find(field, host);
}

/* A model file serves many scenarios, so it is judged as if they used every feature. */
static void find_in_model_file(Finder finder, const Document *document, const HostSpec *spec)
{
    finder.reader = (Reader){.document = document};
    finder.is_model_file = true;
    for (size_t i = 0; i < kernel_fields.count; i++) {
        const Field *field = &kernel_fields.fields[i];
        const cJSON *node = reader_member(reader_member(document->root, field->group), field->name);
        int64_t value = 0;
        if (!node || !model_value_read(&finder.reader, node, field, &value) ||
            value == field->min || value != field_get(field, &spec->kernel))
            continue;
        Finding finding = judge_constant(field->group, field->name, &(HostUse){spec, ~0U});
        if (!finding.is_minor)
            finder_warn(&finder, node, spec, finding);
    }
}

static void find_in_model(const Finder *finder, BuiltinKind kind, const char *name,
                          const HostSpec *host)
{
    const Model *model = model_cache_get(finder->context.models, kind, name, NULL);
    /* No built-in model extends a file, so the files come last. */
    for (guint i = model->documents->len - model->paths->len; i < model->documents->len; i++)
        find_in_model_file(*finder, model->documents->pdata[i], host);
}

static void warn_if_overridden(const Finder *finder, const cJSON *host, const char *key,
                               const char *group, const char *name)
{
    const cJSON *groups = reader_member(reader_member(host, "overrides"), "kernel");
    if (!reader_member(reader_member(groups, group), name))
        return;
    g_autofree char *cause = g_strdup_printf("overrides.kernel.%s.%s replaces it", group, name);
    finder_warn(finder, reader_member(host, key), NULL, (Finding){NO_EFFECT, .reason = cause});
}

static bool has_members(const Scenario *scenario, int host, int group)
{
    for (int i = 0; i < scenario->process_count; i++) {
        if (scenario->processes[i].host == host && scenario->processes[i].group == group)
            return true;
    }
    return false;
}

static void find_in_groups(const Finder *finder, const cJSON *groups, int host)
{
    int group = 0;
    FOR_EACH_CHILD (node, groups) {
        if (finder->scenario->hosts[host].groups[group].quota > 0 &&
            !has_members(finder->scenario, host, group))
            finder_warn(finder, reader_member(node, "quota"), NULL,
                        (Finding){NO_EFFECT, .reason = "no process names this group"});
        group++;
    }
}

void find_in_host(const Finder *finder, const cJSON *node, int index)
{
    const HostUse *host = &finder->hosts[index];
    finder_warn_unread(finder, node, "host", "card", host);
    finder_warn_unread(finder, node, "host", "loopback_mtu", host);
    warn_if_overridden(finder, node, "hz", "clock", "hz");
    warn_if_overridden(finder, node, "loopback_mtu", "loopback", "mtu");
    find_in_tunables(finder, node, host);
    find_in_groups(finder, reader_member(node, "groups"), index);
    FOR_EACH_CHILD (groups, reader_member(node, "overrides")) {
        FOR_EACH_CHILD (group, groups) {
            FOR_EACH_CHILD (value, group) {
                if (!cJSON_IsNull(value))
                    finder_warn(finder, value, host->spec,
                                judge_constant(group->string, value->string, host));
            }
        }
    }
    find_in_model(finder, BUILTIN_KERNEL, host->spec->kernel_name, host->spec);
    for (char **patch = host->spec->patches; *patch; patch++)
        find_in_model(finder, BUILTIN_PATCH, *patch, host->spec);
}
