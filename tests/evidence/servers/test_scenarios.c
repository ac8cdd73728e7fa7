/* The built-in servers show what docs/servers.md says of them. */
#include "support/program.h"

#define RUN(...) STALLSIM("run", "--json", __VA_ARGS__)
#define RATE "marks.request.per_s"

TEST(busy_loop, only_more_workers_raise_the_rate)
{
    g_autoptr(Outcome) busy = RUN("busy-event-loop");
    g_autoptr(Outcome) nodelay = RUN("busy-event-loop", "--variant=nodelay");
    g_autoptr(Outcome) two = RUN("busy-event-loop", "--variant=two-workers", "--set=clients=40");
    assert_between(outcome_number(busy, RATE), 315, 1000 / 3.0);
    assert_between(outcome_number(nodelay, RATE), 315, 1000 / 3.0);
    assert_between(outcome_number(two, RATE), 630, 2000 / 3.0);
    g_assert_cmpfloat(outcome_number(nodelay, "processes.node.loop_busy"), >, 0.99);
    assert_between(outcome_number(nodelay, "marks.request.latency_ms.p50"), 60, 63);
}

TEST(listener_send_buffer, is_inherited_and_stalls_the_download)
{
    g_autoptr(Outcome) small = RUN("listener-send-buffer");
    g_autoptr(Outcome) usual = RUN("listener-send-buffer", "--variant=default-buffer");
    g_assert_cmpstr(outcome_string(small, "stalls.main_cause"), ==, "sndbuf-delayed-ack");
    assert_between(outcome_number(small, "connections.http.server_to_client.mbit_per_s"), 10, 60);
    g_assert_cmpfloat(outcome_number(usual, "stalls.count"), ==, 0);
}

TEST(full_listen_queue, costs_a_second)
{
    g_autoptr(Outcome) full = RUN("full-listen-queue");
    g_autoptr(Outcome) longer = RUN("full-listen-queue", "--variant=long-backlog");
    g_assert_cmpstr(outcome_string(full, "stalls.main_cause"), ==, "listen-overflow");
    g_assert_cmpfloat(outcome_number(full, "marks.request.latency_ms.p99"), >, 1000);
    assert_between(outcome_number(longer, "marks.request.latency_ms.max"), 78, 85);
}

TEST(loop_wait, is_named_in_the_report_the_timeline_and_the_replay)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    g_autoptr(Outcome) run = run_shell(
        folder, "stallsim run busy-event-loop --set warmup=0 --set duration=200ms --variant nodelay"
                " --timeline t.json --html r.html && grep -c ': event-loop' t.json &&"
                " grep -c 'for its event loop' r.html");
    assert_status(run, 0);
    assert_contains(run->out, "Ready connections that wait for it");
    assert_contains(run->out, "Latency of");
}

TEST(overload, ends_the_run_with_its_cause)
{
    g_autoptr(Outcome) run =
        STALLSIM("run", "busy-event-loop", "--set=clients=1", "--set=duration=1h",
                 ("--set=processes.user.program=[{\"spawn\": \"forever\", \"every\": \"10us\", "
                  "\"do\": [{\"write\": 100}, {\"read\": 600}]}]"));
    assert_refused(run, 2, "user");
    assert_contains(run->err, "100,0");
}
