#include "live/real_sysctls.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "live/live.h"
#include "live/namespace.h"

enum {
    NO_FILE = -1
};

/* A sysctl as it is outside the run's namespaces. */
typedef struct MachineValue {
    char *original;      /* NULL if this kernel lacks it */
    const char *current; /* the original, or the scenario's */
    int file;            /* open for writing in the lab's guest, and NO_FILE anywhere else */
    int hosts;           /* that set it */
} MachineValue;

struct RealSysctls {
    const Scenario *scenario;
    GHashTable *machine; /* from names to MachineValues */
};

/* Only tests/lab/lab.sh boots a kernel with this word. */
static bool is_lab_guest(void)
{
    g_autofree char *line = kernel_file_read("/proc/cmdline");
    g_auto(GStrv) words = g_strsplit(line ? line : "", " ", -1);
    return g_strv_contains((const char *const *)words, "stallsim.lab");
}

/* No dot is left, so no name leads out of the folder. */
static char *path_of(const char *name)
{
    return g_strdelimit(g_strconcat("/proc/sys/", name, NULL), ".", '/');
}

static bool write_machine_value(MachineValue *value, const char *text)
{
    value->current = text;
    return pwrite(value->file, text, strlen(text), 0) >= 0;
}

static void machine_value_free(void *data)
{
    MachineValue *value = data;
    if (value->current != value->original)
        write_machine_value(value, value->original);
    if (value->file != NO_FILE)
        close(value->file);
    g_free(value->original);
    g_free(value);
}

static MachineValue *machine_value_new(const char *name)
{
    g_autofree char *path = path_of(name);
    MachineValue *value = g_new0(MachineValue, 1);
    value->original = kernel_file_read(path);
    if (value->original)
        g_strdelimit(value->original, "\t", ' ');
    value->current = value->original;
    value->file = is_lab_guest() ? open(path, O_WRONLY | O_CLOEXEC) : NO_FILE;
    return value;
}

RealSysctls *real_sysctls_new(const Scenario *scenario)
{
    RealSysctls *sysctls = g_new(RealSysctls, 1);
    sysctls->scenario = scenario;
    sysctls->machine = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, machine_value_free);
    for (int i = 0; i < scenario->host_count; i++) {
        const HostSpec *host = &scenario->hosts[i];
        for (int j = 0; j < host->sysctl_count; j++) {
            char *name = host->sysctls[j].name;
            if (!g_hash_table_contains(sysctls->machine, name))
                g_hash_table_insert(sysctls->machine, name, machine_value_new(name));
            ((MachineValue *)g_hash_table_lookup(sysctls->machine, name))->hosts++;
        }
    }
    return sysctls;
}

void real_sysctls_free(RealSysctls *sysctls)
{
    g_hash_table_unref(sysctls->machine);
    g_free(sysctls);
}

/* Inside a namespace the kernel hides what is the whole machine's, or makes it read-only even for
 * root (net/sysctl_net.c, ensure_safe_net_sysctl). That holds for the names under `net` alone. */
static bool is_per_namespace(const char *name, const char *path)
{
    if (!g_str_has_prefix(name, "net."))
        return false;
    int file = open(path, O_WRONLY | O_CLOEXEC);
    if (file < 0)
        return errno == EROFS; /* all of /proc/sys is, as in a container; the write will say so */
    close(file);
    return true;
}

static bool apply_to_machine(const RealSysctls *sysctls, const SysctlSpec *sysctl,
                             GString *warnings)
{
    MachineValue *value = g_hash_table_lookup(sysctls->machine, sysctl->name);
    if (!value->original) {
        g_string_append_printf(warnings, "this kernel has no %s, so it is only simulated\n",
                               sysctl->name);
        return true;
    }
    if (g_str_equal(value->current, sysctl->value))
        return true;
    if (value->file == NO_FILE || value->current != value->original) {
        g_string_append_printf(warnings,
                               "%s holds for the whole machine, where it stays %s, so %s is only "
                               "simulated\n",
                               sysctl->name, value->current, sysctl->value);
        return true;
    }
    if (value->hosts < sysctls->scenario->host_count)
        g_string_append_printf(warnings, "%s holds for the whole machine, so every host has %s\n",
                               sysctl->name, sysctl->value);
    return write_machine_value(value, sysctl->value);
}

static bool apply(const RealSysctls *sysctls, const SysctlSpec *sysctl, GString *warnings)
{
    /* A namespace may choose only among some controls. Each socket names its own instead. */
    if (g_str_equal(sysctl->name, "net.ipv4.tcp_congestion_control"))
        return true;
    g_autofree char *path = path_of(sysctl->name);
    return is_per_namespace(sysctl->name, path) ? kernel_file_write(path, sysctl->value)
                                                : apply_to_machine(sysctls, sysctl, warnings);
}

bool real_sysctls_apply(RealSysctls *sysctls, const int *namespaces, GString *warnings,
                        GError **error)
{
    for (int i = 0; i < sysctls->scenario->host_count; i++) {
        const HostSpec *host = &sysctls->scenario->hosts[i];
        g_assert(host->sysctl_count == 0 || namespaces[i] != NO_NAMESPACE);
        if (!namespace_enter(namespaces[i], error))
            return false;
        for (int j = 0; j < host->sysctl_count; j++) {
            const SysctlSpec *sysctl = &host->sysctls[j];
            if (!apply(sysctls, sysctl, warnings))
                return live_system_error(error, "hosts.%s: cannot set %s to %s", host->name,
                                         sysctl->name, sysctl->value);
        }
    }
    return true;
}
