/* How ./dev installs what is missing, tried on a pretend machine that has next to nothing. */
#include "support/program.h"

/* `fakes` are commands that only log how they were called. The user's id is `user`. */
static Outcome *dev_build(TempFolder *folder, const char *fakes, int user)
{
    g_autofree char *script = g_strdup_printf(
        "mkdir bin && cp '" SOURCE_ROOT "/dev' . && ln -s $(type -P bash dirname env cat) bin\n"
        "fake() { printf '#!/bin/sh\\n%%s\\n' \"$2\" > bin/$1 && chmod +x bin/$1; }\n"
        "for name in %s; do fake $name \"echo $name \\$* >> log\"; done\n"
        "fake id 'echo %d'; : > log; PATH=$PWD/bin ./dev build",
        fakes, user);
    return run_shell(folder, script);
}

TEST(dev, installs_only_what_the_task_lacks)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    g_autoptr(Outcome) run = dev_build(folder, "apt-get cc objcopy", 0);
    assert_contains(run->err, "installing with apt-get: meson ");
    const char *log = temp_read(folder, "log");
    g_assert_true(g_pattern_match_simple("apt-get update*\napt-get install *libgsl-dev*", log));
    g_assert_null(strstr(log, "gcc"));
    g_assert_null(strstr(log, "clang"));
}

TEST(dev, uses_sudo_when_not_root)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    g_autoptr(Outcome) run = dev_build(folder, "apt-get sudo", 1000);
    assert_contains(run->err, "installing with sudo apt-get: gcc ");
    g_assert_true(g_pattern_match_simple("sudo apt-get update*\nsudo *apt-get install *",
                                         temp_read(folder, "log")));
}

TEST(dev, lists_the_packages_where_it_cannot_install)
{
    for (const char *const *fakes = STRINGS("apt-get", "sudo"); *fakes; fakes++) {
        g_autoptr(TempFolder) folder = temp_folder_new();
        g_autoptr(Outcome) run = dev_build(folder, *fakes, 1000);
        assert_status(run, 1);
        g_assert_true(g_pattern_match_simple("dev: please *libcjson-dev*", run->err));
        g_assert_cmpstr(temp_read(folder, "log"), ==, "");
    }
}
