/* Reading a host's sysctls, its files of them, its routes and its groups. What each sysctl does to
 * a run is in sim/tcp/sysctl.script. */
#include "fixture.h"
#include "scenario/models/model.h"

#define LINUX "hosts.near.kernel=linux-6.12"
#define ALL_6_1 "hosts.*.kernel=linux-6.1"
#define SYSCTL "hosts.near.sysctl."
#define RMEM SYSCTL "net.ipv4.tcp_rmem"
#define POD "hosts.near.groups.pod."
#define FILE_IS "hosts.near.sysctl_file="

static void assert_tcp_rmem(const Scenario *scenario, int64_t usual, int64_t most)
{
    g_assert_cmpint(scenario->hosts[0].kernel.buffers.receive_default, ==, usual);
    g_assert_cmpint(scenario->hosts[0].kernel.buffers.receive_ceiling, ==, most);
}

TEST(tuning, three_numbers_may_be_a_text_or_a_list_with_units_and_parameters)
{
    for (const char *const *setting =
             STRINGS(RMEM "=4096 65536 1048576", RMEM "=' 4096\\t64k  $size '",
                     RMEM "=[4096, '64KiB', '$size']",
                     "hosts.near.sysctl={'net.ipv4.tcp_rmem': [1, 65536, '1M']}");
         *setting; setting++) {
        g_autoptr(Scenario) scenario = BUILD(LINUX, "size=1M", *setting);
        assert_tcp_rmem(scenario, 65536, 1 << 20);
    }
    g_autoptr(Scenario) scenario = BUILD(LINUX, RMEM "=[1, 4096, 8192]", RMEM ".2=1M");
    assert_tcp_rmem(scenario, 4096, 1 << 20);
    g_assert_cmpstr(scenario->hosts[0].sysctls[0].value, ==, "1 4096 1048576");
}

TEST(tuning, a_route_wins_over_a_sysctl_and_an_override_over_both)
{
    g_autoptr(Scenario) scenario =
        BUILD(LINUX, (SYSCTL "net.ipv4.tcp_rto_min_us=20000"), "hosts.near.route.rto_min=40ms",
              "hosts.near.route.initcwnd=20", "hosts.near.overrides.kernel.congestion.initial=3");
    g_assert_cmpint(scenario->hosts[0].kernel.retransmit.min, ==, 40 * TIME_MS);
    g_assert_cmpint(scenario->hosts[0].kernel.congestion.initial, ==, 3);
}

TEST(tuning, a_model_file_adds_replaces_and_removes_sysctls)
{
    g_autoptr(Folder) folder = folder_new();
    folder_write(
        folder, "mine.json",
        "{'kind': 'kernel', 'extends': 'linux-6.12', 'sysctl': {'net.ipv4.tcp_sack': false,"
        " 'net.ipv4.tcp_delack_min': {'sets': 'ack.delay', 'unit': '1ms'},"
        " 'net.core.wmem_max': {'sets': 'buffers.send_ceiling'}}}");
    const char *mine = "hosts.near.kernel=mine.json";
    g_autoptr(Scenario) scenario =
        build_sample(folder, STRINGS(mine, SYSCTL "net.ipv4.tcp_delack_min=20",
                                     SYSCTL "net.core.wmem_max=9999"));
    g_assert_cmpint(scenario->hosts[0].kernel.ack.delay, ==, 20 * TIME_MS);
    g_assert_cmpint(scenario->hosts[0].kernel.buffers.send_ceiling, ==, 9999);
    g_assert_cmpint(scenario->hosts[0].kernel.buffers.send_max, ==, 212992);
    assert_refused(folder, STRINGS(mine, SYSCTL "net.ipv4.tcp_sack=0"), "has no sysctl");
}

TEST(tuning, every_built_in_mapping_has_a_script)
{
    g_autofree char *script = NULL;
    g_assert_true(
        g_file_get_contents(SOURCE_ROOT "/tests/sim/tcp/sysctl.script", &script, NULL, NULL));
    g_autoptr(GPtrArray) kernels = catalogue_list(BUILTIN_KERNEL);
    for (guint i = 0; i < kernels->len; i++) {
        g_autoptr(Model) model =
            model_load(BUILTIN_KERNEL, ((Builtin *)kernels->pdata[i])->name, NULL, NULL);
        g_autoptr(GPtrArray) all = g_ptr_array_new();
        g_ptr_array_extend(all, model->sysctls, NULL, NULL);
        g_ptr_array_extend(all, model->route_options, NULL, NULL);
        for (guint j = 0; j < all->len; j++) {
            g_autofree char *setting =
                g_strconcat(".", ((Tunable *)all->pdata[j])->name, "=", NULL);
            assert_contains(script, setting);
        }
    }
}

TEST(sysctl_file, gives_the_same_however_it_is_written)
{
    for (const char *const *text = STRINGS(
             "net.ipv4.tcp_rmem = 4096\t65536\t1048576\n", "net.ipv4.tcp_rmem=4096 65536 1048576",
             "\xef\xbb\xbf# a\r\n\r\n  ; b\r\n\tnet.ipv4.tcp_rmem = 4096 65536 1048576 \r\n",
             "# a\rnet.ipv4.tcp_rmem = 4096 65536 1048576\r",
             "net.ipv4.tcp_rmem\u00a0=\u00a04096\u00a065536 1048576\u00a0\n",
             "-net/ipv4/tcp_rmem = 4096 0200000 0x100000 # octal and hexadecimal\n",
             "net.ipv4.tcp_rmem = wrong\nnet/ipv4/tcp_rmem = 4096 65536 1048576\n",
             ("* Applying /etc/sysctl.conf ...\nsysctl: reading key \"a.b\"\nerror: permission "
              "denied\n"
              "-net.ipv4.conf.all.rp_filter\nkernel.domainname =\nkernel.core_pattern = |a=b\n"
              "net.ipv4.tcp_rmem = 4096 65536 1048576\n"));
         *text; text++) {
        g_autoptr(Folder) folder = folder_new();
        folder_write(folder, "web.conf", *text);
        g_autoptr(Scenario) scenario = build_sample(folder, STRINGS(LINUX, FILE_IS "web.conf"));
        assert_tcp_rmem(scenario, 65536, 1 << 20);
        g_assert_cmpint(scenario->hosts[0].sysctl_count, ==, 1);
    }
}

TEST(sysctl_file, a_later_file_wins_and_the_scenario_over_all)
{
    g_autoptr(Folder) folder = folder_new();
    folder_write(folder, "a.conf",
                 "net.core.rmem_max = 10000\nnet.core.wmem_max = 10000\n"
                 "net.ipv4.tcp_congestion_control = htcp\n");
    folder_write(folder, "b.conf", "net.core.wmem_max = 20000\n");
    g_autoptr(Scenario) scenario =
        build_sample(folder, STRINGS(LINUX, FILE_IS "['a.conf', 'b.conf']",
                                     SYSCTL "net.ipv4.tcp_congestion_control=reno"));
    const KernelModel *kernel = &scenario->hosts[0].kernel;
    g_assert_cmpint(kernel->buffers.receive_max, ==, 10000);
    g_assert_cmpint(kernel->buffers.send_max, ==, 20000);
    g_assert_cmpint(kernel->congestion.algorithm, ==, CONGESTION_RENO);
}

TEST(sysctl_file, a_bad_line_is_named)
{
    static const char *const rows[][2] = {
        {"\r\n\r\nnet.core.rmem_max = 16M",
         "web.conf:3: net.core.rmem_max: expected a whole number without a unit, not \"16M\""},
        {"net.core.rmem_max =", "web.conf:1: net.core.rmem_max: expected 1 number"},
        {"net.core.rmem_max = 1", "1 is out of range"},
        {"net.core.rmem_max = 99999999999999999999", "expected a whole number"},
        {"net.ipv4.tcp_rmem = 1 2", "expected 3 numbers"},
        {"net.ipv4.tcp_congestion_control = htcp", "unknown value \"htcp\""},
        {"#\nsysctl -w net.ipv4.tcp_sack=0", "web.conf:2: expected NAME = VALUE"},
        {"net.ipv4.tcp_sack 0", "expected NAME = VALUE"},
        {"net.inet.tcp.sendspace: 32768", "expected NAME = VALUE"},
        {"tcp_sack=0.5", "expected NAME = VALUE"},
    };
    g_autoptr(Folder) folder = folder_new();
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        folder_write(folder, "web.conf", rows[i][0]);
        assert_refused(folder, STRINGS(LINUX, FILE_IS "web.conf"), rows[i][1]);
    }
}

/* The warnings of two builds in which both hosts take the file. */
static char *warnings_of_file(const char *kernel, const char *text)
{
    g_autoptr(Folder) folder = folder_new();
    folder_write(folder, "web.conf", text);
    g_autoptr(ScenarioFile) source = open_sample(folder, "");
    const ScenarioChanges changes = {.settings = STRINGS(kernel, "hosts.*.sysctl_file=web.conf")};
    for (int i = 0; i < 2; i++)
        scenario_free(scenario_build(source, &changes, NULL));
    g_auto(GStrv) paths = scenario_file_paths_read(source);
    g_assert_true(g_str_has_suffix(paths[g_strv_length(paths) - 1], "web.conf"));
    g_auto(GStrv) warnings = scenario_file_take_warnings(source);
    GString *about_file = g_string_new(NULL);
    for (char **line = warnings; *line; line++) {
        if (strstr(*line, "web.conf"))
            g_string_append(about_file, strstr(*line, "web.conf"));
    }
    return g_string_free(about_file, FALSE);
}

TEST(sysctl_file, names_that_the_model_lacks_are_listed_once_with_tcps_first)
{
    g_autofree char *warnings =
        warnings_of_file(ALL_6_1, "vm.swappiness = 1\nnet.ipv4.tcp_sack = 1\nvm.swappiness = 2\n"
                                  "net/ipv4/conf/eth0.2/mtu = 1\nnet.ipv4.tcp_rto_min_us = 5000\n");
    g_assert_cmpstr(warnings, ==,
                    "web.conf: skipped, because the model linux-6.1 lacks them: "
                    "net.ipv4.tcp_rto_min_us, vm.swappiness, net.ipv4.conf.eth0/2.mtu");
    g_autofree char *none = warnings_of_file(ALL_6_1, "net.ipv4.tcp_sack = 1\n");
    g_assert_cmpstr(none, ==, "");
}

TEST(sysctl_file, a_name_that_the_kernel_ignores_is_warned_of)
{
    g_autofree char *warnings =
        warnings_of_file("hosts.*.kernel=linux-6.12", "\nnet.ipv4.tcp_adv_win_scale = -2");
    assert_contains(warnings,
                    "web.conf:2: net.ipv4.tcp_adv_win_scale: has no effect on linux-6.12");
}

TEST(sysctl_file, one_that_sets_nothing_is_warned_of)
{
    g_autofree char *warnings = warnings_of_file(ALL_6_1, "# net.ipv4.tcp_sack = 0\n");
    g_assert_cmpstr(warnings, ==, "web.conf: the file sets nothing");
}

TEST(sysctl_file, the_end_of_a_long_list_is_counted)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 1; i <= 1000; i++)
        g_string_append_printf(text, "vm.n%d = 1\n", i);
    g_autofree char *warnings = warnings_of_file(ALL_6_1, text->str);
    g_assert_true(g_str_has_suffix(warnings, "vm.n149, vm.n150 and 850 more"));
}

TEST(groups, have_the_kernels_defaults)
{
    g_autoptr(Scenario) scenario =
        BUILD(LINUX, (POD "quota=1ms"), "hosts.near.groups.free={}", "processes.app.group=free");
    const GroupSpec *groups = scenario->hosts[0].groups;
    g_assert_cmpint(groups[0].period, ==, 100 * TIME_MS);
    g_assert_cmpint(groups[1].quota, ==, 0);
    g_assert_cmpint(scenario->processes[0].group, ==, 1);
    g_assert_cmpint(scenario->processes[1].group, ==, NO_GROUP);
}

static const Refusal refusals[] = {
    {"sysctl_of_a_later_kernel",
     {"hosts.near.kernel=linux-6.1", SYSCTL "net.ipv4.tcp_rto_min_us=5000"},
     SYSCTL "net.ipv4.tcp_rto_min_us: the model linux-6.1 has no sysctl"},
    {"misspelt_sysctl",
     {LINUX, SYSCTL "net.ipv4.tcp_sac=0"},
     "did you mean \"net.ipv4.tcp_sack\"?"},
    {"kernel_without_sysctls", {SYSCTL "net.ipv4.tcp_sack=0"}, "it has none"},
    {"sysctl_out_of_range",
     {LINUX, SYSCTL "net.ipv4.tcp_pingpong_thresh=0"},
     "0 is out of range; it must be from 1 to 255"},
    {"too_few_numbers", {LINUX, RMEM "=65536"}, "expected 3 numbers"},
    {"unknown_congestion_control",
     {LINUX, SYSCTL "net.ipv4.tcp_congestion_control=cubik"},
     "did you mean \"cubic\"?"},
    {"missing_file", {LINUX, FILE_IS "none.conf"}, "hosts.near.sysctl_file: cannot read"},
    {"file_that_is_no_text", {LINUX, FILE_IS "[{}]"}, "hosts.near.sysctl_file.0: expected"},
    {"route_option_that_the_kernel_lacks",
     {"hosts.near.route.initcwnd=4"},
     "has no route option \"initcwnd\""},
    {"rto_min_without_a_unit", {LINUX, "hosts.near.route.rto_min=5"}, "a time needs a unit"},
    {"quota_below_the_least", {LINUX, POD "quota=999us"}, POD "quota: 999us is below the kernel"},
    {"period_below_the_least", {LINUX, POD "period=0"}, "least period, 1ms"},
    {"period_above_the_longest", {LINUX, POD "period=2s"}, "longest period, 1s"},
    {"kernel_without_quotas",
     {"hosts.near.kernel=linux-2.6.17", POD "quota=5ms"},
     "the kernel linux-2.6.17 has no CPU quotas"},
    {"scheduler_without_quotas",
     {LINUX, POD "quota=5ms", "hosts.near.overrides.kernel.scheduler.rule=o1"},
     "needs the scheduler.rule cfs or eevdf"},
    {"unknown_group",
     {LINUX, POD "quota=5ms", "processes.app.group=pdo"},
     "processes.app.group: unknown group \"pdo\"; did you mean \"pod\"?"},
    {"group_of_another_host",
     {"hosts.far.groups.pod={}", "processes.app.group=pod"},
     "the host near has no \"groups\""},
};

TEST_CASES(tuning_refusals)
{
    add_refusals("tuning", refusals, G_N_ELEMENTS(refusals));
}
