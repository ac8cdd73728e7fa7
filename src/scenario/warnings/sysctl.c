/* Warnings about a host's sysctls, its files of them, and the options of its routes. */
#include "base/arithmetic.h"
#include "base/text/input_limits.h"
#include "scenario/models/tunable_value.h"
#include "scenario/warnings/finder.h"

/* Enough for all of TCP's and the sockets' names in the output of `sysctl -a`. */
enum {
    MOST_LISTED = 150
};

static int64_t as_set(const FieldValue *constant)
{
    return within(constant->value, constant->field->min, constant->field->max);
}

/* It has no effect only if none of its constants has any. */
static Finding find_unused(const GArray *constants, const HostUse *host)
{
    Finding finding = {0};
    for (guint i = 0; i < constants->len; i++) {
        const FieldValue *constant = &g_array_index(constants, FieldValue, i);
        const Field *field = constant->field;
        finding = field_get(field, &host->spec->kernel) == as_set(constant)
                      ? unread_find(field->group, field->name, host)
                      : (Finding){NO_EFFECT, .reason = "a route option or an override replaces it"};
        if (!is_found(finding))
            break;
    }
    return finding;
}

static Finding find_changed(const TunableValue *value, const FieldValue *constant)
{
    const Tunable *tunable = value->tunable;
    Unit unit = tunable->unit ? UNIT_TIME : UNIT_NONE;
    const Quantity acts_as = {(double)as_set(constant),
                              constant->field->type == FIELD_SIZE ? UNIT_SIZE : unit};
    if (as_set(constant) != constant->value)
        return (Finding){tunable->number_count > 1 ? "is cut down" : NULL, acts_as,
                         .reason = "that is the model's limit"};
    if (tunable->whole_ticks && constant->value != value->numbers[0] * tunable->unit)
        return (Finding){NULL, acts_as, "it is counted in whole ticks", .terms = "clock.hz"};
    return (Finding){0};
}

static Finding judge(const TunableValue *value, const HostUse *host)
{
    if (value->tunable->no_effect)
        return (Finding){NO_EFFECT, .reason = value->tunable->no_effect};
    g_autoptr(GArray) constants = tunable_value_constants(value, host->spec->kernel.clock.hz);
    Finding finding = find_unused(constants, host);
    for (guint i = 0; i < constants->len && !is_found(finding); i++)
        finding = find_changed(value, &g_array_index(constants, FieldValue, i));
    return finding;
}

static void find_in_values(const Finder *finder, const cJSON *object, const GPtrArray *tunables,
                           const HostUse *host)
{
    FOR_EACH_CHILD (node, object) {
        TunableValue value = {.tunable = tunables_find(tunables, node->string)};
        if (!cJSON_IsNull(node) && tunable_value_read(&finder->reader, node, &value))
            finder_warn(finder, node, host->spec, judge(&value, host));
    }
}

/* `line` is NULL for the file as a whole. */
static void warn_in_file(const Finder *finder, const SysctlFile *file, const SysctlLine *line,
                         const char *text)
{
    g_autofree char *place = line ? sysctl_line_place(file, line) : input_one_line(file->path);
    g_autofree char *shown = input_one_line(text);
    warning_list_add(finder->list, place, shown, finder->context.variant);
}

static guint count_skipped(const SysctlFile *file, const GPtrArray *tunables)
{
    guint skipped = file->lines->len;
    for (guint i = 0; i < tunables->len; i++)
        skipped -= sysctl_file_find(file, ((const Tunable *)tunables->pdata[i])->name) != NULL;
    return skipped;
}

static void list_skipped(const Finder *finder, const SysctlFile *file, const Model *kernel)
{
    guint skipped = count_skipped(file, kernel->sysctls);
    if (skipped == 0)
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "skipped, because the model %s lacks %s", kernel->name,
                    skipped > 1 ? "them" : "it");
    for (guint i = 0, listed = 0; listed < MIN(skipped, MOST_LISTED); i++) {
        const SysctlLine *line = file->lines->pdata[i];
        if (!tunables_find(kernel->sysctls, line->name))
            g_string_append_printf(text, "%s %.*s", listed++ ? "," : ":", LIMIT_NAME_LENGTH,
                                   line->name);
    }
    if (skipped > MOST_LISTED)
        g_string_append_printf(text, " and %u more", skipped - MOST_LISTED);
    warn_in_file(finder, file, NULL, text->str);
}

/* A file describes a machine and not one scenario, so a value that the run never reads is fine. */
static void find_in_file(const Finder *finder, const SysctlFile *file, const Model *kernel)
{
    if (file->lines->len == 0)
        warn_in_file(finder, file, NULL, "the file sets nothing");
    list_skipped(finder, file, kernel);
    for (guint i = 0; i < kernel->sysctls->len; i++) {
        const Tunable *tunable = kernel->sysctls->pdata[i];
        const SysctlLine *line = tunable->no_effect ? sysctl_file_find(file, tunable->name) : NULL;
        if (!line)
            continue;
        g_autofree char *text =
            g_strdup_printf(NO_EFFECT " on %s, because %s", kernel->name, tunable->no_effect);
        warn_in_file(finder, file, line, text);
    }
}

void find_in_tunables(const Finder *finder, const cJSON *node, const HostUse *host)
{
    ModelCache *models = finder->context.models;
    const Model *kernel = model_cache_get(models, BUILTIN_KERNEL, host->spec->kernel_name, NULL);
    find_in_values(finder, reader_member(node, "sysctl"), kernel->sysctls, host);
    find_in_values(finder, reader_member(node, "route"), kernel->route_options, host);
    for (char **name = host->spec->sysctl_files; *name; name++)
        find_in_file(finder, model_cache_get_sysctls(models, *name, NULL), kernel);
}
