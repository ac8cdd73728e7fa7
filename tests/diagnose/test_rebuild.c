/* The rebuilt scenario, and the cures that are tested on it. */
#include "diagnose/packets.h"

static Outcome *rebuild(TempFolder *folder, const char *words)
{
    return STALLSIM("diagnose", capture_run(folder, split_request, "right", words), "--json",
                    "--scenario", temp_path(folder, "rebuilt.json"));
}

static void assert_rebuilt(TempFolder *folder, const char *query, const char *expected)
{
    g_autoptr(Outcome) part =
        run_program(folder, NULL, STRINGS("jq", "-jc", query, "rebuilt.json"));
    g_assert_cmpstr(g_strdelimit(part->out, "\"", '\''), ==, expected);
}

TEST(rebuild, a_pause_of_tcp_is_no_sleep)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    g_autoptr(Outcome) found = rebuild(folder, "");
    g_assert_true(cJSON_IsTrue(json_at(outcome_json(found), "fit.fits")));
    assert_rebuilt(folder, ".processes.client.program[0].do",
                   "[{'write':60},{'write':140},{'read':500},{'mark':'exchange'}]");
    assert_rebuilt(folder, ".processes.server.program[0].do", "[{'read':200},{'write':500}]");
    assert_between(outcome_number(found, "fit.simulated.bytes_per_s") /
                       outcome_number(found, "fit.captured.bytes_per_s"),
                   0.98, 1.02);
}

TEST(rebuild, predicts_the_gain_of_the_true_scenario)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    g_autoptr(Outcome) found = rebuild(folder, "");
    g_autoptr(Outcome) truth = STALLSIM_IN(folder, "explain", "run.json", "--json");
    g_assert_cmpstr(outcome_string(found, "fixes.0.name"), ==, "nodelay:connection.client");
    assert_between(outcome_number(found, "fixes.0.gain") / outcome_number(truth, "fixes.0.gain"),
                   0.9, 1.1);
}

TEST(rebuild, holds_no_address)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    g_autoptr(Outcome) found = rebuild(folder, "");
    const char *text = temp_read(folder, "rebuilt.json");
    for (const char *const *end = STRINGS("connections.0.client", "connections.0.server"); *end;
         end++) {
        g_auto(GStrv) parts = g_strsplit(outcome_string(found, *end), ":", 2);
        g_assert_null(strstr(text, parts[0]));
        g_assert_null(strstr(text, parts[1]));
    }
    g_assert_null(strstr(text, "run.pcap"));
    assert_contains(text, "\"assumptions\"");
}

TEST(rebuild, finds_the_kernel_or_takes_the_user_s)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    g_autoptr(Outcome) found = rebuild(folder, "--set kernel=windows-classic --set duration=4s");
    g_assert_cmpstr(outcome_string(found, "fit.kernels.server"), ==, "windows-classic");
    g_autoptr(Outcome) told =
        STALLSIM_IN(folder, "diagnose", "run.pcap", "--json", "--client-kernel=freebsd-4.4");
    g_assert_cmpstr(outcome_string(told, "fit.kernels.client"), ==, "freebsd-4.4");
    g_autoptr(Outcome) wrong =
        STALLSIM_IN(folder, "diagnose", "run.pcap", "--server-kernel=linux-7");
    assert_refused(wrong, 2, "--server-kernel");
}

static void assert_family(Outcome *found, const char *path, const char *kernel)
{
    const char *named = outcome_string(found, path);
    g_assert_cmpmem(named, strcspn(named, "-"), kernel, strcspn(kernel, "-"));
}

/* A server's SYN has only what the client offered, so some pairs show less than others. */
TEST(rebuild, tells_the_families_apart_at_either_end)
{
    const char *const *kernels =
        STRINGS("linux-6.12", "linux-4.18", "freebsd-14", "macos", "windows-11", "lwip-2.2");
    for (const char *const *client = kernels; !g_str_equal(*client, "lwip-2.2"); client++) {
        for (const char *const *server = kernels; *server; server++) {
            g_autoptr(TempFolder) folder = temp_folder_new();
            g_autofree char *words = g_strdup_printf(
                "--set hosts.left.kernel=%s --set hosts.right.kernel=%s", *client, *server);
            g_test_message("%s", words);
            g_autoptr(Outcome) found = rebuild(folder, words);
            g_assert_true(cJSON_IsTrue(json_at(outcome_json(found), "fit.fits")));
            assert_family(found, "fit.kernels.client", *client);
            assert_family(found, "fit.kernels.server", *server);
        }
    }
}

static void assert_stall_is_rebuilt(Outcome *found, const char *cause)
{
    g_assert_cmpstr(outcome_string(found, "main_cause"), ==, cause);
    g_assert_true(cJSON_IsTrue(json_at(outcome_json(found), "fit.fits")));
    assert_between(outcome_number(found, "fit.captured.stalled_share"), 0.6, 1);
    g_assert_cmpfloat(outcome_number(found, "fixes.0.gain"), >, 2);
}

static Outcome *rebuild_at_sender(TempFolder *folder, const char *words)
{
    return STALLSIM("diagnose", capture_run(folder, split_request, "left", words), "--json");
}

TEST(rebuild, the_late_ack_of_a_lone_segment_is_no_slow_link)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    g_autoptr(Outcome) found = rebuild_at_sender(
        folder, "--set hosts.left.kernel=windows-classic --set hosts.right.kernel=linux-6.12 "
                "--set 'processes.a.program.0.do=[{\"write\": 5000}, {\"read\": 500}]' "
                "--set processes.b.program.0.do.0.read=5000");
    assert_stall_is_rebuilt(found, "nagle-delayed-ack");
}

TEST(rebuild, finds_winsock_s_wait_after_a_write_that_does_not_block)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    g_autoptr(Outcome) found = rebuild_at_sender(
        folder, "--set kernel=windows-11 --set links.wire.delay=200us "
                "--set connections.c.client.sndbuf=32k "
                "--set 'processes.a.program.0.do=[{\"write\": \"64k\", \"poll\": true}]' "
                "--set 'processes.b.program=[{\"read\": \"all\"}]'");
    assert_stall_is_rebuilt(found, "sndbuf-delayed-ack");
}

TEST(rebuild, a_resend_before_a_slow_ack_timer_is_no_loss)
{
    for (const char *const *host = STRINGS("left", "right"); *host; host++) {
        g_autoptr(TempFolder) folder = temp_folder_new();
        const char *capture = capture_run(folder, split_request, *host,
                                          "--set hosts.right.kernel=lwip-2.2 --set duration=4s");
        g_autoptr(Outcome) found = STALLSIM("diagnose", capture, "--packets-only");
        assert_contains(found->out, "Main cause: nagle-delayed-ack");
        assert_contains(found->out, "acknowledges frame 4 only after");
        g_assert_null(strstr(found->out, "  loss  "));
    }
}

TEST(rebuild, gives_a_small_stack_the_sizes_of_its_port)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    g_autoptr(Outcome) found =
        rebuild(folder, "--set hosts.right.kernel=lwip-2.2 --set duration=4s "
                        "--set hosts.right.overrides.kernel.mss.max=1440 "
                        "--set hosts.right.overrides.kernel.buffers.receive_default=5760");
    g_assert_cmpstr(outcome_string(found, "fit.basis.server"), ==, "measured");
    assert_rebuilt(folder, ".hosts[\"server-host\"].overrides.kernel | [.mss.max, .buffers[]]",
                   "[1440,2880,5760]");
}

typedef struct KnownRun {
    const char *name;
    const char *cause; /* NULL for none */
    const char *limit;
    const char *first_cure; /* part of its name; NULL if none helps */
} KnownRun;

static void check_builtin(const void *data)
{
    const KnownRun *known = data;
    g_autofree char *script = g_strdup_printf(
        "stallsim run %s --pcap - --pcap-snaplen 96 | stallsim diagnose - --json", known->name);
    g_autoptr(Outcome) found = run_shell(NULL, script);
    const cJSON *json = outcome_json(found);
    g_assert_cmpstr(cJSON_GetStringValue(json_at(json, "main_cause")), ==, known->cause);
    g_assert_cmpstr(json_string_at(json, "limit.kind"), ==, known->limit);
    g_assert_cmpint(cJSON_IsTrue(json_at(json, "fixes.0.helps")), ==, known->first_cure != NULL);
    if (known->first_cure)
        assert_contains(json_string_at(json, "fixes.0.name"), known->first_cure);
}

TEST_CASES(builtins)
{
    static const KnownRun runs[] = {
        {"dillon-stall", "persist", "stalls", "rcvbuf:"},
        {"small-receive-buffer", "persist", "stalls", "default-rcvbuf:"},
        {"full-listen-queue", "listen-overflow", "stalls", NULL},
        {"many-flows --set duration=1s", NULL, "link", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
        g_autofree char *path = g_strconcat("/rebuild/", runs[i].name, NULL);
        path[strcspn(path, " ")] = '\0';
        g_test_add_data_func(path, &runs[i], check_builtin);
    }
}

TEST(rebuild, one_pause_as_long_as_a_cork_may_be_either)
{
    g_autoptr(Outcome) text =
        run_shell(NULL, "stallsim run cork-left-on --pcap - | stallsim diagnose -");
    assert_contains(text->out, "A scenario with cork at the server fits too. An strace");
}

#define WORK(step) "--set 'processes.node.program.0.do.0.do.1=" step "'"

/* `words` change the built-in busy-event-loop, whose 12 clients leave its loop a fifth idle. */
static void assert_gain_of_many(const char *words, const char *limit)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    g_autofree char *run = g_strdup_printf(
        "set -- busy-event-loop --set duration=2s --set clients=12 %s;"
        "stallsim run \"$@\" --pcap run.pcap >/dev/null; stallsim explain \"$@\" --json",
        words);
    g_autoptr(Outcome) truth = run_shell(folder, run);
    g_autoptr(Outcome) found = STALLSIM_IN(folder, "diagnose", "run.pcap", "--json");
    g_assert_cmpstr(outcome_string(found, "limit.kind"), ==, limit);
    assert_between(outcome_number(found, "fixes.0.gain") / outcome_number(truth, "fixes.0.gain"),
                   0.85, 1.15);
}

TEST(rebuild, a_saturated_loop_gains_nothing)
{
    assert_gain_of_many("--set clients=20", "application");
    assert_gain_of_many("--set clients=30 " WORK("{\"compute\":{\"exponential\":\"3ms\"}}"),
                        "application");
}

TEST(rebuild, a_loop_gains_only_its_idle_time)
{
    assert_gain_of_many("", "stalls");
    assert_gain_of_many("--set clients=4 " WORK("{\"compute\":{\"exponential\":\"3ms\"}}"),
                        "stalls");
}

TEST(rebuild, a_server_that_works_for_all_at_once_gains_more)
{
    assert_gain_of_many(WORK("{\"sleep\":\"10ms\"}"), "stalls");
    assert_gain_of_many(WORK("{\"sleep\":{\"exponential\":\"3ms\"}}"), "stalls");
}

TEST(rebuild, without_a_fit_or_a_trial_no_gain_is_claimed)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    capture_run(folder, split_request, "left", "");
    temp_write(
        folder, "prompt.json",
        "{\"kind\": \"kernel\", \"extends\": \"textbook\", \"ack\": {\"on_arrival\": \"always\"}}");
    for (const char *const *obstacle = STRINGS("--server-kernel=prompt.json", "--max-events=100");
         *obstacle; obstacle++) {
        g_autoptr(Outcome) found = STALLSIM_IN(folder, "diagnose", "run.pcap", "--json", *obstacle);
        g_assert_cmpstr(outcome_string(found, "main_cause"), ==, "nagle-delayed-ack");
        g_assert_true(cJSON_IsFalse(json_at(outcome_json(found), "fit.fits")));
        g_assert_null(json_at(outcome_json(found), "fixes.0"));
    }
}

TEST(rebuild, never_overwrites_the_capture)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    capture_run(folder, split_request, "left", "");
    g_autoptr(Outcome) found = STALLSIM_IN(folder, "diagnose", "run.pcap", "--scenario=./run.pcap");
    assert_refused(found, 2, "run.pcap");
}

TEST(rebuild, the_text_gives_cause_frames_and_cure)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    g_autoptr(Outcome) text = STALLSIM("diagnose", capture_run(folder, split_request, "left", ""));
    for (const char *const *part = STRINGS("Main cause: nagle-delayed-ack", "at the client.",
                                           "in frame ", "tcp.port == 50000", "  captured ",
                                           "  simulated ", "Set TCP_NODELAY on client's end");
         *part; part++)
        assert_contains(text->out, *part);
}

TEST(rebuild, doubts_nagle_where_requests_and_answers_cross)
{
    for (const char *const *words = STRINGS("pipelined-client", "pipelined-client --set tasks=1");
         *words; words++) {
        g_autofree char *command =
            g_strdup_printf("stallsim run %s --pcap - | stallsim diagnose - --json", *words);
        g_autoptr(Outcome) found = run_shell(NULL, command);
        const char *doubt = strstr(outcome_string(found, "limit.text"),
                                   "the client never has two short segments in flight");
        g_assert_cmpint(doubt == NULL, ==, g_str_has_suffix(*words, "tasks=1"));
    }
}

TEST(rebuild, one_host_has_one_kernel)
{
    g_autoptr(Outcome) found =
        run_shell(NULL, "stallsim run moskal --pcap - | stallsim diagnose - --json "
                        "--client-kernel linux-2.4.16 --server-kernel macos");
    g_assert_cmpstr(outcome_string(found, "fit.kernels.server"), ==, "linux-2.4.16");
    assert_contains(outcome_string(found, "warnings.0"), "both ends are on one host");
}

TEST(rebuild, names_the_usual_cure_of_a_stall_that_it_lacks)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    const char *capture = capture_run(
        folder, split_request, "right",
        "--set duration=20s --set hosts.right.kernel=windows-classic --set "
        "'processes.a.program=[{\"write\": 60}, {\"write\": 140}, {\"read\": 500}, {\"repeat\": 12,"
        " \"do\": [{\"sleep\": \"990ms\"}, {\"write\": 200}, {\"read\": 500}]}]'");
    g_autoptr(Outcome) found =
        STALLSIM("diagnose", capture, "--client-kernel=macos", "--server-kernel=macos");
    assert_contains(found->out, "Main cause: nagle-delayed-ack");
    assert_contains(found->out, "Rebuilt as a scenario");
    assert_contains(found->out, "The stalls take too little of the time to be in the rebuild");
    assert_contains(found->out, "TCP_NODELAY at the sender");
}
