/* Captures as tshark reads them. */

#include <stdbool.h>

#include "support/views.h"

#define TSHARK                                                                  \
    "tshark -n -r c.pcap -o ip.check_checksum:TRUE -o tcp.check_checksum:TRUE " \
    "-o udp.check_checksum:TRUE -o tcp.relative_sequence_numbers:FALSE "

typedef enum {
    FIELD_TIME,
    FIELD_FRAME_LENGTH,
    FIELD_MALFORMED,
    FIELD_IP_CHECKSUM,
    FIELD_UDP_CHECKSUM,
    FIELD_TCP_CHECKSUM,
    FIELD_SEQ,
    FIELD_ACK,
    FIELD_LENGTH,
    FIELD_WINDOW,
    FIELD_MSS,
    FIELD_TS_VALUE,
    FIELD_TS_ECHO,
    FIELD_SACK_START,
    FIELD_SACK_END,
    FIELD_COUNT,
} Field;

#define FIELDS                                                                                    \
    "-T fields -E occurrence=f -E separator=, -e frame.time_epoch -e frame.len -e _ws.malformed " \
    "-e ip.checksum.status -e udp.checksum.status -e tcp.checksum.status -e tcp.seq_raw "         \
    "-e tcp.ack_raw -e tcp.len -e tcp.window_size -e tcp.options.mss_val "                        \
    "-e tcp.options.timestamp.tsval -e tcp.options.timestamp.tsecr -e tcp.options.sack_le "       \
    "-e tcp.options.sack_re"

#define CHECKSUM_GOOD "1"

/* The field is empty where the event lacks the key. */
static void assert_field(const char *field, const cJSON *event, const char *key)
{
    if (!json_at(event, key)) {
        g_assert_cmpstr(field, ==, "");
        return;
    }
    g_assert_cmpstr(field, !=, "");
    g_assert_cmpfloat(g_ascii_strtod(field, NULL), ==, json_number_at(event, key));
}

/* Returns whether the packet is TCP. */
static bool assert_packet(const char *row, const char *line, bool ipv6)
{
    g_auto(GStrv) fields = g_strsplit(row, ",", 0);
    g_assert_cmpuint(g_strv_length(fields), ==, FIELD_COUNT);
    cJSON *event = json_parsed(line);
    bool tcp = json_at(event, "seq") != NULL;
    ipv6 |= g_str_equal(json_string_at(event, "connection"), "rpc");

    g_assert_cmpstr(fields[FIELD_MALFORMED], ==, "");
    g_assert_cmpstr(fields[FIELD_IP_CHECKSUM], ==, ipv6 ? "" : CHECKSUM_GOOD);
    g_assert_cmpstr(fields[tcp ? FIELD_TCP_CHECKSUM : FIELD_UDP_CHECKSUM], ==, CHECKSUM_GOOD);
    double length = json_number_at(event, "header_bytes") + json_number_at(event, "bytes");
    g_assert_cmpfloat(g_ascii_strtod(fields[FIELD_FRAME_LENGTH], NULL), ==, 14 + length);
    static const char *const keys[FIELD_COUNT] = {
        [FIELD_TIME] = "time_s",
        [FIELD_SEQ] = "seq",
        [FIELD_ACK] = "ack",
        [FIELD_LENGTH] = "bytes",
        [FIELD_WINDOW] = "window",
        [FIELD_MSS] = "mss",
        [FIELD_TS_VALUE] = "ts_value",
        [FIELD_TS_ECHO] = "ts_echo",
        [FIELD_SACK_START] = "sacks.0.0",
        [FIELD_SACK_END] = "sacks.0.1",
    };
    for (Field field = 0; field < (tcp ? FIELD_COUNT : FIELD_TIME + 1); field++) {
        if (keys[field])
            assert_field(fields[field], event, keys[field]);
    }
    cJSON_Delete(event);
    return tcp;
}

static void assert_capture_matches_events(const char *kernel, bool ipv6)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    g_autoptr(Outcome) run =
        STALLSIM_IN(folder, "run", mixed_path, "--set", kernel, "--set", ipv6 ? "ip=6" : "ip=4",
                    "--json", "--pcap", "c.pcap", "--events", "e.jsonl", "--event-kinds", "sent");
    assert_status(run, 0);
    g_auto(GStrv) rows = g_strsplit(shell_text(folder, TSHARK FIELDS), "\n", 0);
    g_auto(GStrv) events = g_strsplit(shell_text(folder, "grep -v '\"pipe\"' e.jsonl"), "\n", 0);
    g_assert_cmpuint(g_strv_length(rows), ==, g_strv_length(events));
    int segments = 0;
    for (int i = 0; rows[i]; i++)
        segments += assert_packet(rows[i], events[i], ipv6);
    g_assert_cmpint(segments, >, 100);
    g_assert_cmpfloat(segments, ==, outcome_number(run, "engine.segments"));
    g_assert_cmpint(g_strv_length(rows) - segments, ==, 2);
}

static void check_kernel(const void *kernel)
{
    assert_capture_matches_events(kernel, false);
}

TEST_CASES(captures)
{
    add_case_for_each_kernel("capture/matches_the_events", check_kernel);
}

TEST(capture, ipv6_matches_the_events)
{
    assert_capture_matches_events("kernel=linux-7.3", true);
}

static double count_packets(TempFolder *folder, const char *filter)
{
    return shell_number(folder, TSHARK "-Y '%s' | wc -l", filter);
}

TEST(capture, tshark_flags_what_was_resent_and_what_never_came)
{
    for (const char *const *kernel = STRINGS("kernel=linux-7.3", "kernel=freebsd-4.4"); *kernel;
         kernel++) {
        g_autoptr(TempFolder) folder = temp_folder_new();
        g_autoptr(Outcome) run =
            STALLSIM_IN(folder, "run", bulk_path, "--set", *kernel, "--json", "--pcap", "c.pcap");
        double resent = outcome_number(run, "connections.stream.client_to_server.retransmits");
        g_assert_cmpfloat(resent, >=, 3);
        /* Where each duplicate ACK opens the window too, tshark calls the resend out of order. */
        g_assert_cmpfloat(
            count_packets(folder, "tcp.analysis.retransmission || tcp.analysis.out_of_order"), ==,
            resent);

        shell_text(folder, "stallsim run '%s' --set %s --pcap c.pcap --pcap-at right", bulk_path,
                   *kernel);
        g_assert_cmpfloat(count_packets(folder, "tcp.analysis.lost_segment"), ==, 3);
        g_assert_cmpfloat(count_packets(folder, "tcp.srcport == 61000 && tcp.seq_raw == 0"), ==, 1);
    }
}

TEST(capture, a_clean_transfer_raises_no_flag)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    shell_text(folder, "stallsim run '%s' --variant clean --pcap - > c.pcap", bulk_path);
    g_assert_cmpfloat(count_packets(folder, "tcp"), >, 150);
    g_assert_cmpfloat(count_packets(folder, "tcp.analysis.flags && !tcp.analysis.window_update"),
                      ==, 0);
}

TEST(capture, a_host_sees_a_packet_when_it_arrives)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    shell_text(folder, "stallsim run '%s' --pcap c.pcap --pcap-at right", bulk_path);
    assert_between(shell_number(folder, TSHARK "-c 1 -T fields -e frame.time_epoch"), 0.010, 0.011);
}

TEST(capture, a_host_sees_each_loopback_packet_once)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    shell_text(folder, "stallsim run moskal --pcap all.pcap && stallsim run moskal --pcap box.pcap "
                       "--pcap-at box && cmp all.pcap box.pcap");
}

TEST(capture, each_opening_of_each_copy_is_a_stream_of_its_own)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    shell_text(folder, "stallsim run '%s' --set loss=0 --pcap c.pcap", mixed_path);
    const char *ports = TSHARK "-Y 'tcp.flags == 2' -T fields -e tcp.srcport | sort -u | wc -l";
    g_assert_cmpfloat(shell_number(folder, "%s", ports), ==, 2 + 2 * 3);
    g_assert_cmpfloat(count_packets(folder, "tcp.len > 60000 && tcp.checksum.status == 1"), >, 0);
    g_assert_cmpfloat(count_packets(folder, "tcp.window_size > 65535"), >, 0);
}

TEST(capture, a_packet_too_long_for_the_length_field_is_still_valid)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    for (int ip = 4; ip <= 6; ip += 2) {
        /* Fifteen such segments are 65535 bytes. */
        int mtu = 4369 + (ip == 4 ? 52 : 72);
        shell_text(folder,
                   "stallsim run '%s' --variant clean --set size=4M --set links=null --set "
                   "hosts.right=null --set processes.sink.host=left --set connections.stream.ip=%d "
                   "--set hosts.left.loopback_mtu=%d "
                   "--set hosts.left.overrides.kernel.mss.max_packet=65535 --pcap c.pcap",
                   bulk_path, ip, mtu);
        g_assert_cmpfloat(count_packets(folder, "tcp.len == 65535"), >, 0);
        g_assert_cmpfloat(count_packets(folder, "_ws.malformed || !(tcp.checksum.status == 1)"), ==,
                          0);
    }
}

TEST(capture, ports_that_run_out_go_on_at_another_address)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    shell_text(folder,
               "stallsim run moskal --set 'processes.*.copies=5000' --set 'processes.*.program=[]' "
               "--pcap c.pcap");
    const char *clients =
        TSHARK "-Y 'tcp.flags == 2' -T fields -e ip.src -e tcp.srcport | sort -u | wc -l";
    g_assert_cmpfloat(shell_number(folder, "%s", clients), ==, 5000);
}

TEST(capture, the_copies_of_a_host_reach_one_port)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    temp_write(folder, "desks.json",
               "{\"hosts\": {\"desk\": {\"kernel\": \"linux-6.12\", \"copies\": 3},"
               " \"box\": {\"kernel\": \"linux-6.12\"}},"
               " \"links\": {\"lan\": {\"between\": [\"desk\", \"box\"], \"rate\": \"1Gbit/s\"}},"
               " \"connections\": {\"c\": {\"client\": {\"process\": \"user\"},"
               " \"server\": {\"process\": \"node\"}}}, \"processes\": {"
               " \"user\": {\"host\": \"desk\", \"program\": [{\"write\": 1}]},"
               " \"node\": {\"host\": \"box\", \"background\": true,"
               " \"program\": [{\"serve\": \"c\", \"do\": [{\"read\": 1}]}]}}}");
    shell_text(folder, "stallsim run desks.json --pcap c.pcap");
    g_assert_cmpfloat(count_packets(folder, "tcp.flags == 2 && tcp.dstport == 50000"), ==, 3);
}

TEST(capture, the_snap_length_cuts_what_is_kept_but_not_the_length)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    shell_text(folder, "stallsim run '%s' --pcap c.pcap --pcap-snaplen 128", bulk_path);
    const char *longest = TSHARK "-T fields -e frame.len -e frame.cap_len | sort -n | tail -n 1";
    g_assert_cmpstr(shell_text(folder, "%s", longest), ==, "1514\t128");
}

TEST(capture, bad_options_are_refused)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    g_autoptr(Outcome) host =
        STALLSIM_IN(folder, "run", bulk_path, "--pcap", "c", "--pcap-at", "lefts");
    assert_refused(host, 2, "--pcap-at: unknown host \"lefts\"; did you mean \"left\"?");
    g_autoptr(Outcome) snap =
        STALLSIM_IN(folder, "run", bulk_path, "--pcap", "c", "--pcap-snaplen", "-1");
    assert_refused(snap, 2, "--pcap-snaplen");
    g_assert_cmpstr(temp_listing(folder), ==, "");
}

TEST(capture, a_full_disk_fails_the_run)
{
    g_autoptr(Outcome) run = STALLSIM("run", bulk_path, "--pcap", "/dev/full");
    assert_refused(run, 1, "No space left");
}
