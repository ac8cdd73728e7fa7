/* Warnings about a host's keys, its overrides, and the user's own kernel and patch files. */
#include "scenario/warnings/clamps.h"
#include "scenario/warnings/finder.h"
#include "scenario/warnings/unread.h"

typedef struct Finding {
    char *effect;
    char *cause; /* NULL if the constant acts as given */
} Finding;

static void finding_clear(Finding *finding)
{
    g_free(finding->effect);
    g_free(finding->cause);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Finding, finding_clear)

static Finding judge_constant(const char *group, const char *name, const HostUse *host,
                              bool is_override)
{
    char *unread = unread_explain(group, name, host);
    const Field *field = field_find(&kernel_fields, group, name);
    if (unread || !field)
        return (Finding){g_strdup(NO_EFFECT), unread};
    Clamp clamp = clamp_find(field, host);
    if (clamp.is_rounding && !is_override)
        g_clear_pointer(&clamp.cause, g_free);
    if (!clamp.cause && is_override) {
        const char *effect = NULL;
        char *cause = clamp_find_partial(field, host, &effect);
        return (Finding){g_strdup(effect), cause};
    }
    g_autofree char *value = model_value_format(field, clamp.acts_as);
    return (Finding){g_strconcat("acts as ", value, NULL), clamp.cause};
}

static void find_in_group(const Finder *finder, const cJSON *group, const HostUse *host)
{
    FOR_EACH_CHILD (node, group) {
        if (cJSON_IsNull(node) || !finder_is_users(finder, node))
            continue;
        g_auto(Finding) finding = judge_constant(group->string, node->string, host, true);
        finder_warn(finder, node, host->spec, finding.effect, finding.cause);
    }
}

/* A model file serves many scenarios and any HZ, so only its own rules and floors count. */
static void find_in_model_file(const Finder *finder, const Document *document, const HostSpec *spec)
{
    const Reader reader = {.document = document};
    const HostUse host = host_use_of_everything(spec);
    for (size_t i = 0; i < kernel_fields.count; i++) {
        const Field *field = &kernel_fields.fields[i];
        const cJSON *node = reader_member(reader_member(document->root, field->group), field->name);
        int64_t value = 0;
        if (!node || !model_value_read(&reader, node, field, &value) || value == field->min ||
            value != field_get(field, &spec->kernel))
            continue;
        g_auto(Finding) finding = judge_constant(field->group, field->name, &host, false);
        g_autofree char *place =
            g_strdup_printf("%s: %s.%s", document->name, field->group, field->name);
        if (finding.cause)
            finder_add(finder, place, node, spec, finding.effect, finding.cause);
    }
}

static void find_in_model(const Finder *finder, BuiltinKind kind, const char *name,
                          const HostSpec *host)
{
    const Model *model = model_cache_get(finder->context.models, kind, name, NULL);
    /* No built-in model extends a file, so the files come last. */
    for (guint i = model->documents->len - model->paths->len; i < model->documents->len; i++)
        find_in_model_file(finder, model->documents->pdata[i], host);
}

static void warn_if_overridden(const Finder *finder, const cJSON *host, const char *key,
                               const char *group, const char *name)
{
    const cJSON *groups = reader_member(reader_member(host, "overrides"), "kernel");
    if (!reader_member(reader_member(groups, group), name))
        return;
    g_autofree char *cause = g_strdup_printf("overrides.kernel.%s.%s replaces it", group, name);
    finder_warn(finder, reader_member(host, key), NULL, NO_EFFECT, cause);
}

void find_in_host(const Finder *finder, const cJSON *node, int index)
{
    const HostUse *host = &finder->hosts[index];
    finder_warn_unread(finder, node, "host", "card", host);
    finder_warn_unread(finder, node, "host", "loopback_mtu", host);
    warn_if_overridden(finder, node, "hz", "clock", "hz");
    warn_if_overridden(finder, node, "loopback_mtu", "loopback", "mtu");
    FOR_EACH_CHILD (groups, reader_member(node, "overrides")) {
        FOR_EACH_CHILD (group, groups)
            find_in_group(finder, group, host);
    }
    find_in_model(finder, BUILTIN_KERNEL, host->spec->kernel_name, host->spec);
    for (char **patch = host->spec->patches; *patch; patch++)
        find_in_model(finder, BUILTIN_PATCH, *patch, host->spec);
}
