/* An ordinary folder stands in for the caller's control group. */
#include <unistd.h>

#include "fixture.h"
#include "live/control_groups.h"

/* Returns the error's message, or NULL. */
static char *try_quota(const char *own, SimTime quota)
{
    GroupSpec group = {.name = "pod", .quota = quota, .period = 100 * TIME_MS};
    HostSpec host = {.groups = &group, .group_count = 1};
    const Scenario scenario = {.hosts = &host, .host_count = 1};
    g_autoptr(GError) error = NULL;
    g_autoptr(ControlGroups) groups = control_groups_new(&scenario, own, &error);
    g_assert_true(!groups != !error);
    return error ? g_strdup(error->message) : NULL;
}

TEST(quotas, only_a_quota_needs_control_groups)
{
    g_autofree char *unlimited = try_quota(NULL, 0);
    g_assert_null(unlimited);
    g_autofree char *limited = try_quota(NULL, TIME_MS);
    assert_contains(limited, "a CPU quota needs cgroup v2");
}

TEST(quotas, need_the_cpu_controller)
{
    g_autoptr(TempFolder) own = temp_folder_new();
    temp_write(own, "cgroup.controllers", "cpuset memory\n");
    g_autofree char *message = try_quota(own->path, TIME_MS);
    assert_contains(message, "has no cpu controller");
}

/* The new folder lacks a control group's files, so each attempt fails half-way. */
static char *try_among(TempFolder *own, const char *members)
{
    temp_write(own, "cgroup.controllers", "cpuset cpu memory\n");
    temp_write(own, "cgroup.subtree_control", "");
    temp_write(own, "cgroup.procs", members);
    char *message = try_quota(own->path, TIME_MS);
    g_assert_cmpstr(temp_listing(own), ==,
                    "cgroup.controllers cgroup.procs cgroup.subtree_control");
    return message;
}

TEST(quotas, a_shared_group_keeps_its_settings)
{
    g_autoptr(TempFolder) own = temp_folder_new();
    g_autofree char *members = g_strdup_printf("%d\n%d\n", getpid(), getppid());
    g_autofree char *message = try_among(own, members);
    assert_contains(message, "holds other processes");
    g_assert_cmpstr(temp_read(own, "cgroup.subtree_control"), ==, "");
}

TEST(quotas, what_was_made_is_undone)
{
    g_autoptr(TempFolder) own = temp_folder_new();
    g_autofree char *members = g_strdup_printf("%d\n", getpid());
    g_autofree char *message = try_among(own, members);
    assert_contains(message, "cannot make a control group");
    g_assert_cmpstr(temp_read(own, "cgroup.subtree_control"), ==, "-cpu");
}
