#include "live/control_groups.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "live/live.h"
#include "live/namespace.h"

/* A killed thread leaves its group only once it runs again, which its quota may put off. */
enum {
    REMOVAL_TRIES = 1000,
    REMOVAL_PAUSE_US = 10000,
};

#define HOW_TO_DELEGATE "`systemd-run --user --scope -p Delegate=cpu stallsim live ...` gives one"

struct ControlGroups {
    const Scenario *scenario;
    char *own;
    char *prefix;     /* of the groups' folders */
    bool enables_cpu; /* `own` hands the controller down only for this run */
    pid_t cleaner;    /* or 0 */
    int lifeline;     /* the cleaner starts when every copy of it is closed */
};

char *control_group_own_folder(void)
{
    g_autofree char *lines = kernel_file_read("/proc/self/cgroup");
    g_auto(GStrv) hierarchies = g_strsplit(lines ? lines : "", "\n", -1);
    if (!g_file_test("/sys/fs/cgroup/cgroup.controllers", G_FILE_TEST_EXISTS))
        return NULL;
    for (char **line = hierarchies; *line; line++) {
        if (g_str_has_prefix(*line, "0::"))
            return g_build_filename("/sys/fs/cgroup", *line + strlen("0::"), NULL);
    }
    return NULL;
}

static char *read_in(const char *folder, const char *file)
{
    g_autofree char *path = g_build_filename(folder, file, NULL);
    char *text = kernel_file_read(path);
    return text ? text : g_strdup("");
}

static bool write_in(const char *folder, const char *file, const char *text)
{
    g_autofree char *path = g_build_filename(folder, file, NULL);
    return kernel_file_write(path, text);
}

static bool lists_cpu(const char *folder, const char *file)
{
    g_autofree char *text = read_in(folder, file);
    g_auto(GStrv) controllers = g_strsplit(text, " ", -1);
    return g_strv_contains((const char *const *)controllers, "cpu");
}

static bool is_alone_in(const char *folder)
{
    g_autofree char *members = read_in(folder, "cgroup.procs");
    g_autofree char *self = g_strdup_printf("%d", getpid());
    return g_str_equal(members, self);
}

/* NULL if nothing is. A group that others are in keeps its settings. */
static const char *what_is_wrong_with(const char *own)
{
    if (!lists_cpu(own, "cgroup.controllers"))
        return "has no cpu controller";
    if (access(own, W_OK) != 0)
        return "is not writable";
    if (!lists_cpu(own, "cgroup.subtree_control") && !is_alone_in(own))
        return "holds other processes, and does not hand the cpu controller down";
    return NULL;
}

static bool may_make_groups(const char *own, GError **error)
{
    const char *wrong = own ? what_is_wrong_with(own) : NULL;
    if (!own)
        g_set_error_literal(error, LIVE_ERROR, LIVE_ERROR_SYSTEM,
                            "a CPU quota needs cgroup v2, which is not mounted at /sys/fs/cgroup");
    else if (wrong)
        g_set_error(error, LIVE_ERROR, LIVE_ERROR_SYSTEM,
                    "a CPU quota needs a control group that live may divide, but its own, %s, "
                    "%s; " HOW_TO_DELEGATE,
                    own, wrong);
    return own && !wrong;
}

static char *folder_of(const ControlGroups *groups, int host, int group)
{
    return g_strdup_printf("%s-%d-%d", groups->prefix, host, group);
}

/* Calls `act` for each group that has a quota, until it returns false. */
static bool for_each_quota(const ControlGroups *groups,
                           bool (*act)(const char *folder, const GroupSpec *group))
{
    for (int i = 0; i < groups->scenario->host_count; i++) {
        const HostSpec *host = &groups->scenario->hosts[i];
        for (int j = 0; j < host->group_count; j++) {
            g_autofree char *folder = folder_of(groups, i, j);
            if (host->groups[j].quota > 0 && !act(folder, &host->groups[j]))
                return false;
        }
    }
    return true;
}

static bool make_group(const char *folder, const GroupSpec *group)
{
    g_autofree char *limit =
        g_strdup_printf("%" PRId64 " %" PRId64, group->quota / TIME_US, group->period / TIME_US);
    return mkdir(folder, 0755) == 0 && write_in(folder, "cgroup.type", "threaded") &&
           write_in(folder, "cpu.max", limit);
}

static bool remove_group(const char *folder, G_GNUC_UNUSED const GroupSpec *group)
{
    write_in(folder, "cpu.max", "max");
    for (int i = 0; i < REMOVAL_TRIES && rmdir(folder) != 0 && errno == EBUSY; i++)
        g_usleep(REMOVAL_PAUSE_US);
    return true;
}

/* In a session of its own, it survives a signal to the whole process group. */
G_GNUC_NORETURN static void be_cleaner(const ControlGroups *groups, int lifeline)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    setsid();
    char nothing = 0;
    TEMP_FAILURE_RETRY(read(lifeline, &nothing, 1));
    for_each_quota(groups, remove_group);
    if (groups->enables_cpu)
        write_in(groups->own, "cgroup.subtree_control", "-cpu");
    _exit(0);
}

static bool start_cleaner(ControlGroups *groups)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    pid_t cleaner = fork();
    if (cleaner == 0) {
        close(ends[1]);
        be_cleaner(groups, ends[0]);
    }
    close(ends[0]);
    if (cleaner < 0) {
        close(ends[1]);
        return false;
    }
    groups->cleaner = cleaner;
    groups->lifeline = ends[1];
    return true;
}

static bool has_quota(const Scenario *scenario)
{
    for (int i = 0; i < scenario->host_count; i++) {
        for (int j = 0; j < scenario->hosts[i].group_count; j++) {
            if (scenario->hosts[i].groups[j].quota > 0)
                return true;
        }
    }
    return false;
}

ControlGroups *control_groups_new(const Scenario *scenario, const char *own, GError **error)
{
    g_autoptr(ControlGroups) groups = g_new0(ControlGroups, 1);
    groups->scenario = scenario;
    if (!has_quota(scenario))
        return g_steal_pointer(&groups);
    if (!may_make_groups(own, error))
        return NULL;
    groups->own = g_strdup(own);
    groups->prefix = g_strdup_printf("%s/stallsim-%d", own, getpid());
    groups->enables_cpu = !lists_cpu(own, "cgroup.subtree_control");
    if (start_cleaner(groups) &&
        (!groups->enables_cpu || write_in(own, "cgroup.subtree_control", "+cpu")) &&
        for_each_quota(groups, make_group))
        return g_steal_pointer(&groups);
    live_system_error(error, "cannot make a control group with a CPU quota in %s", own);
    return NULL;
}

bool control_groups_join(const ControlGroups *groups, const ProcessSpec *process, GError **error)
{
    const HostSpec *host = &groups->scenario->hosts[process->host];
    if (process->group == NO_GROUP || host->groups[process->group].quota == 0)
        return true;
    g_autofree char *folder = folder_of(groups, process->host, process->group);
    return write_in(folder, "cgroup.threads", "0") ||
           live_system_error(error, "processes.%s: cannot join %s", process->name, folder);
}

void control_groups_free(ControlGroups *groups)
{
    if (groups->cleaner) {
        close(groups->lifeline);
        TEMP_FAILURE_RETRY(waitpid(groups->cleaner, NULL, 0));
    }
    g_free(groups->own);
    g_free(groups->prefix);
    g_free(groups);
}
