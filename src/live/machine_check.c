/* What this machine cannot run, and where it differs from the scenario's host. */
#include <sched.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>

#include "live/live.h"
#include "scenario/models/model.h"

enum {
    MAX_THREADS = 10000
};

bool live_accepts(const Scenario *scenario, GError **error)
{
    if (scenario->link_count > 0)
        return input_fail(error,
                          "links.%s: a link between hosts cannot be run on real sockets; live uses "
                          "this machine's loopback only",
                          scenario->links[0].name);
    if (scenario->host_count > 1)
        return input_fail(error, "hosts.%s: live runs one host only, on this machine's loopback",
                          scenario->hosts[1].name);
    int64_t threads = 0;
    for (int i = 0; i < scenario->process_count; i++)
        threads += scenario->processes[i].copies;
    if (threads > MAX_THREADS)
        return input_fail(
            error, "processes: live runs at most %d with their copies, not %" G_GINT64_FORMAT,
            MAX_THREADS, threads);
    return true;
}

bool live_model_names_kernel(const char *model, const char *system, const char *release)
{
    g_autofree char *running = g_strconcat(system, "-", release, NULL);
    size_t length = strlen(model);
    return g_ascii_strncasecmp(running, model, length) == 0 && !g_ascii_isdigit(running[length]);
}

G_GNUC_PRINTF(2, 3) static void warn(const LiveHooks *hooks, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *message = g_strdup_vprintf(format, values);
    va_end(values);
    hooks->warn(hooks->context, message);
}

/* The tick and the MTU are compared with the machine itself. */
static void warn_of_overrides(const HostSpec *host, const LiveHooks *hooks)
{
    g_autoptr(Model) model = model_load(BUILTIN_KERNEL, host->kernel_name, NULL, NULL);
    if (!model)
        return;
    KernelModel stock = {0};
    model_values_apply(model->values, &stock);
    stock.clock.hz = host->kernel.clock.hz;
    stock.loopback.mtu = host->kernel.loopback.mtu;
    for (size_t i = 0; i < kernel_fields.count; i++) {
        const Field *field = &kernel_fields.fields[i];
        if (field_get(field, &stock) != field_get(field, &host->kernel))
            warn(hooks, "the change to the kernel's %s.%s is only simulated", field->group,
                 field->name);
    }
}

static void warn_of_kernel(const HostSpec *host, const LiveHooks *hooks)
{
    for (char **patch = host->patches; patch && *patch; patch++)
        warn(hooks, "the patch %s is only simulated", *patch);
    struct utsname running = {0};
    uname(&running);
    if (!live_model_names_kernel(host->kernel_name, running.sysname, running.release))
        warn(hooks, "the model is %s, but this machine runs %s %s, so the figures may differ",
             host->kernel_name, running.sysname, running.release);
    if (!g_str_has_suffix(host->kernel_name, ".json"))
        warn_of_overrides(host, hooks);
}

/* The coarse clock advances once a tick. */
static void warn_of_tick(const HostSpec *host, const LiveHooks *hooks)
{
    struct timespec tick;
    if (clock_getres(CLOCK_MONOTONIC_COARSE, &tick) != 0 || tick.tv_nsec == 0)
        return;
    int64_t hz = (TIME_S + tick.tv_nsec / 2) / tick.tv_nsec;
    if (hz != host->kernel.clock.hz)
        warn(hooks,
             "the model ticks at HZ %" G_GINT64_FORMAT ", but this machine at %" G_GINT64_FORMAT
             "; to match it, add --set hosts.%s.hz=%" G_GINT64_FORMAT,
             host->kernel.clock.hz, hz, host->name, hz);
}

static void warn_of_processes(const Scenario *scenario, const LiveHooks *hooks)
{
    for (int i = 0; i < scenario->process_count; i++) {
        const ProcessSpec *process = &scenario->processes[i];
        if (process->counter != COUNTER_FULL || process->sleep_avg != 0)
            warn(hooks, "the starting scheduler state of %s is only simulated", process->name);
    }
}

void live_warn_of_differences(const Scenario *scenario, const LiveHooks *hooks)
{
    const HostSpec *host = &scenario->hosts[0];
    warn_of_kernel(host, hooks);
    warn_of_tick(host, hooks);
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0 && CPU_COUNT(&allowed) < host->cpus)
        warn(hooks, "%s has %d CPUs, but the real run can use only %d", host->name, host->cpus,
             CPU_COUNT(&allowed));
    warn_of_processes(scenario, hooks);
}
