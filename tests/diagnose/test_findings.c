/* What the packets alone show, in simulated runs whose truth is known. */
#include "diagnose/packets.h"

#define ONE_WRITE \
    "--set 'processes.a.program.0.do=[{\"write\":200},{\"read\":500},{\"mark\":\"exchange\"}]' "
#define STREAM(reader)                                                        \
    "--set duration=4s --set 'processes.a.program.0.do=[{\"write\":16384}]' " \
    "--set 'processes.b.program.0.do=[" reader "]' "
#define EAGER "{\"recv\":65536}"

typedef struct Case {
    const char *name;
    const char *words; /* that change split_request */
    const char *cause; /* NULL for none */
    const char *limit;
    const char *held_by;
} Case;

static const Case cases[] = {
    {"split_write", "", "nagle-delayed-ack", "stalls", NULL},
    {"half_a_segment_passes_on_2.2",
     "--set kernel=linux-2.2.19 --set links.wire.delay=500us --set "
     "'processes.a.program.0.do=[{\"write\":4},{\"write\":1180},"
     "{\"write\":16},{\"read\":500}]' --set processes.b.program.0.do.0.read=1200",
     "nagle-delayed-ack", "stalls", NULL},
    {"nodelay", "--set connections.c.client.nodelay=true", NULL, "round-trips", NULL},
    {"an_application's_40_ms",
     ONE_WRITE "--set 'processes.b.program.0.do=[{\"read\":200},{\"sleep\":\"40ms\"},"
               "{\"write\":500}]'",
     NULL, "application", NULL},
    {"40_ms_between_two_writes",
     "--set connections.c.client.nodelay=true --set 'processes.a.program.0.do=[{\"write\":60},"
     "{\"sleep\":\"45ms\"},{\"write\":140},{\"read\":500}]'",
     NULL, "application", NULL},
    {"a_round_trip_of_40_ms", ONE_WRITE "--set links.wire.delay=20ms", NULL, "round-trips", NULL},
    {"a_sleep_as_long_as_a_cork",
     "--set duration=5s --set 'processes.a.program.0.do=[{\"write\":200},{\"read\":500},"
     "{\"sleep\":\"200ms\"}]'",
     NULL, "application", NULL},
    {"cork", ONE_WRITE "--set duration=5s --set connections.c.client.cork=true", "cork", "stalls",
     NULL},
    {"small_window",
     STREAM(EAGER) "--set links.wire.delay=20ms --set connections.c.server.rcvbuf=16384", NULL,
     "round-trips", "peer-window"},
    {"slow_reader", STREAM("{\"recv\":16384},{\"sleep\":\"13ms\"}"), NULL, "application", NULL},
    {"full_link", STREAM(EAGER) "--set links.wire.rate=5Mbit/s", NULL, "link", NULL},
};

static const char *text_at(Outcome *outcome, const char *path)
{
    return cJSON_GetStringValue(json_at(outcome_json(outcome), path));
}

static Outcome *findings_at(const char *host, const char *words)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    return STALLSIM("diagnose", capture_run(folder, split_request, host, words), "--json",
                    "--packets-only");
}

static void check_at_both_ends(const void *data)
{
    const Case *known = data;
    for (const char *const *host = STRINGS("left", "right"); *host; host++) {
        g_autoptr(Outcome) found = findings_at(*host, known->words);
        g_assert_cmpstr(text_at(found, "main_cause"), ==, known->cause);
        g_assert_cmpstr(text_at(found, "limit.kind"), ==, known->limit);
        g_assert_cmpstr(text_at(found, "limit.held_by"), ==, known->held_by);
        g_assert_null(json_at(outcome_json(found), "fixes.0"));
    }
}

TEST_CASES(findings)
{
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = g_strconcat("/findings/", cases[i].name, NULL);
        g_test_add_data_func(path, &cases[i], check_at_both_ends);
    }
}

/* Packets from the client pass a millisecond after they left it, and the server's as much sooner.
 */
TEST(findings, in_the_middle)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    g_autoptr(GArray) packets = packets_load(capture_run(folder, split_request, "left", ""));
    for (guint i = 0; i < packets->len; i++)
        packet_at(packets, i)->time +=
            packet_is_from_client(packet_at(packets, i)) ? 2 * TIME_MS : 0;
    g_autoptr(Outcome) found = diagnose_packets(folder, packets);
    g_assert_cmpstr(text_at(found, "main_cause"), ==, "nagle-delayed-ack");
    g_assert_cmpstr(text_at(found, "connections.0.taken_at"), ==, "between");
    assert_between(outcome_number(found, "connections.0.round_trip_ms"), 4, 4.3);
}

TEST(findings, cite_frames_that_the_filter_shows)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    capture_run(folder, split_request, "left", "");
    g_autoptr(Outcome) lengths = run_shell(
        folder, "stallsim diagnose run.pcap --json >found.json;"
                "frames=$(jq -r '.stall.frames | join(\",\")' found.json);"
                "tshark -r run.pcap -Y \"$(jq -r .filter found.json) && frame.number in {$frames}\""
                " -T fields -e tcp.len");
    g_assert_cmpstr(lengths->out, ==, "60\n0\n140\n");
}

TEST(findings, the_group_that_loses_most_leads)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    g_autoptr(GArray) stalled = packets_load(capture_run(folder, split_request, "left", ""));
    g_autoptr(GArray) packets = packets_load(capture_run(folder, split_request, "left", ONE_WRITE));
    for (guint i = 0; i < 2 * stalled->len; i++) {
        TestPacket packet = *packet_at(stalled, i % stalled->len);
        bool from_client = packet_is_from_client(&packet);
        packet.time += (1 + i / stalled->len) * 2 * TIME_S;
        packet_put(&packet, from_client ? AT_TARGET_PORT : AT_SOURCE_PORT, 2, 80);
        packet_put(&packet, from_client ? AT_SOURCE_PORT : AT_TARGET_PORT, 2,
                   4000 + i / stalled->len);
        g_array_append_val(packets, packet);
    }
    g_autoptr(Outcome) found = diagnose_packets(folder, packets);
    g_assert_cmpstr(text_at(found, "main_cause"), ==, "nagle-delayed-ack");
    g_assert_cmpint(cJSON_GetArraySize(json_at(outcome_json(found), "groups.0.connections")), ==,
                    2);
    g_assert_cmpfloat(outcome_number(found, "groups.1.connection"), ==, 0);
    for (const char *const *choice = STRINGS("--connection=0", "--port=50000"); *choice; choice++) {
        g_autoptr(Outcome) chosen =
            STALLSIM_IN(folder, "diagnose", "edited.pcap", "--json", *choice);
        g_assert_null(text_at(chosen, "main_cause"));
        g_assert_cmpint(cJSON_GetArraySize(json_at(outcome_json(chosen), "connections")), ==, 1);
    }
}
