/* However the same packets are saved, the findings are the same. */
#include <pcap/pcap.h>

#include "diagnose/packets.h"
#include "sim/record/record.h"

#define MACS "020000000001 020000000002 "
#define OUTER_IPV4(protocol) "45000000 00000000 40" protocol "0000 c0000201 c0000202 "
#define STALLED "connections.0.stalls.by_cause.nagle-delayed-ack"

typedef struct Fixture {
    TempFolder *folder;
    GArray *packets;
    Outcome *plain;
} Fixture;

static Fixture fixture_with(const char *words)
{
    Fixture fixture = {.folder = temp_folder_new()};
    fixture.packets = packets_load(capture_run(fixture.folder, split_request, "left", words));
    fixture.plain = diagnose_packets(fixture.folder, fixture.packets);
    assert_between(outcome_number(fixture.plain, STALLED), 0.75, 0.9);
    return fixture;
}

static void fixture_clear(Fixture *fixture)
{
    temp_folder_free(fixture->folder);
    g_array_unref(fixture->packets);
    outcome_free(fixture->plain);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fixture, fixture_clear)

/* Takes `outcome`. */
static void assert_same(const Fixture *fixture, Outcome *outcome)
{
    g_assert_cmpstr(outcome_string(outcome, "main_cause"), ==, "nagle-delayed-ack");
    for (const char *const *path =
             STRINGS(STALLED, "connections.0.stalls.count", "connections.0.client_to_server.bytes",
                     "connections.0.client_to_server.retransmits");
         *path; path++)
        g_assert_cmpfloat_with_epsilon(outcome_number(outcome, *path),
                                       outcome_number(fixture->plain, *path), 1e-4);
    outcome_free(outcome);
}

typedef struct Wrapping {
    const char *name;
    int link_type;
    const char *prefix;
} Wrapping;

static const Wrapping wrappings[] = {
    {"ethernet", DLT_EN10MB, MACS "0800"},
    {"vlan", DLT_EN10MB, MACS "8100 0007 0800"},
    {"two_vlans", DLT_EN10MB, MACS "88a8 0001 8100 0007 0800"},
    {"mpls", DLT_EN10MB, MACS "8847 00001040 00002140"},
    {"pppoe", DLT_EN10MB, MACS "8864 110000010000 0021"},
    {"cooked", DLT_LINUX_SLL, "0000 0001 0006 0200000000010000 0800"},
    {"cooked_2", DLT_LINUX_SLL2, "0800 0000 00000002 0001 00 06 0200000000010000"},
    {"bsd_loopback", DLT_NULL, "02000000"},
    {"openbsd_loopback", DLT_LOOP, "00000002"},
    {"ppp", DLT_PPP, "ff03 0021"},
    {"cisco_hdlc", DLT_C_HDLC, "0f00 0800"},
    {"fddi", DLT_FDDI, "50 " MACS "aaaa03 000000 0800"},
    {"ip_in_ip", DLT_RAW, OUTER_IPV4("04")},
    {"gre", DLT_RAW, OUTER_IPV4("2f") "0000 0800"},
    {"gre_with_key", DLT_RAW, OUTER_IPV4("2f") "2000 6558 0000002a " MACS "0800"},
    {"erspan", DLT_RAW, OUTER_IPV4("2f") "1000 88be 00000001 1000000100000000 " MACS "0800"},
    {"vxlan", DLT_RAW, OUTER_IPV4("11") "c000 12b5 0000 0000 08000000 00002a00 " MACS "0800"},
    {"geneve", DLT_RAW,
     OUTER_IPV4("11") "c000 17c1 0000 0000 01006558 00002a00 00000000 " MACS "0800"},
    {"in_ipv6_with_options", DLT_RAW,
     "60000000 0000 3c 40 fd000000000000000000000000000001 fd000000000000000000000000000002 "
     "04 00 010400000000"},
};

static void check_wrapping(const void *data)
{
    const Wrapping *wrapping = data;
    g_auto(Fixture) fixture = fixture_with("");
    const char *path = packets_save(fixture.folder, "wrapped.pcap", fixture.packets,
                                    wrapping->link_type, wrapping->prefix);
    assert_same(&fixture, STALLSIM("diagnose", path, "--json"));
}

typedef struct Conversion {
    const char *name;
    const char *script; /* makes `saved` of run.pcap */
} Conversion;

static const Conversion conversions[] = {
    {"pcapng", "editcap -F pcapng run.pcap saved"},
    {"microseconds", "editcap -F pcap run.pcap saved"},
    {"snoop", "editcap -F snoop run.pcap saved"},
    {"gzip", "editcap -F pcapng run.pcap - | gzip >saved"},
    {"without_options", "editcap -s 54 run.pcap saved"},
    {"two_link_types", "editcap -r run.pcap first 1-40 && editcap edited.pcap second 1-40 && "
                       "mergecap -F pcapng -w saved first second"},
    {"each_packet_twice", "editcap -t 0.00001 edited.pcap second && "
                          "mergecap -F pcapng -w saved run.pcap second"},
    {"each_packet_twice_on_one_interface",
     "editcap -t 0.00001 run.pcap second && mergecap -F nsecpcap -w saved run.pcap second"},
};

static void check_conversion(const void *data)
{
    const Conversion *conversion = data;
    g_auto(Fixture) fixture = fixture_with("");
    g_autoptr(Outcome) made = run_shell(fixture.folder, conversion->script);
    assert_status(made, 0);
    assert_same(&fixture, STALLSIM_IN(fixture.folder, "diagnose", "saved", "--json"));
    assert_same(&fixture, run_shell(fixture.folder, "cat saved | stallsim diagnose - --json"));
    assert_same(&fixture, run_shell(fixture.folder, "stallsim diagnose <(cat saved) --json"));
}

TEST_CASES(formats)
{
    for (size_t i = 0; i < G_N_ELEMENTS(wrappings); i++) {
        g_autofree char *path = g_strconcat("/formats/", wrappings[i].name, NULL);
        g_test_add_data_func(path, &wrappings[i], check_wrapping);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(conversions); i++) {
        g_autofree char *path = g_strconcat("/formats/", conversions[i].name, NULL);
        g_test_add_data_func(path, &conversions[i], check_conversion);
    }
}

static void append_big_endian(GByteArray *file, guint32 value)
{
    value = GUINT32_TO_BE(value);
    g_byte_array_append(file, (const guint8 *)&value, sizeof value);
}

TEST(formats, big_endian)
{
    g_auto(Fixture) fixture = fixture_with("");
    g_autoptr(GByteArray) file = g_byte_array_new();
    const guint32 header[] = {0xA1B23C4D, 0x00020004, 0, 0, SAVED_BYTES, 101};
    for (size_t i = 0; i < G_N_ELEMENTS(header); i++)
        append_big_endian(file, header[i]);
    for (guint i = 0; i < fixture.packets->len; i++) {
        const TestPacket *packet = packet_at(fixture.packets, i);
        append_big_endian(file, packet->time / TIME_S);
        append_big_endian(file, packet->time % TIME_S);
        append_big_endian(file, MIN(packet->length, SAVED_BYTES));
        append_big_endian(file, packet->length);
        g_byte_array_append(file, packet->bytes, MIN(packet->length, SAVED_BYTES));
    }
    const char *path = temp_path(fixture.folder, "big.pcap");
    g_assert_true(g_file_set_contents(path, (const char *)file->data, file->len, NULL));
    assert_same(&fixture, STALLSIM("diagnose", path, "--json"));
}

TEST(formats, ipv6)
{
    g_auto(Fixture) fixture = fixture_with("--set connections.c.ip=6");
    g_assert_cmpstr(outcome_string(fixture.plain, "connections.0.server"), ==, "[fd00::2]:50000");
    assert_contains(outcome_string(fixture.plain, "filter"), "ipv6.addr == fd00::1 ");
}

TEST(formats, what_offloading_leaves_in_the_headers)
{
    g_auto(Fixture) fixture = fixture_with("");
    for (guint i = 0; i < fixture.packets->len; i++) {
        packet_put(packet_at(fixture.packets, i), AT_CHECKSUM, 2, 0xBAD);
        packet_put(packet_at(fixture.packets, i), AT_IP_LENGTH, 2, 0);
    }
    assert_same(&fixture, diagnose_packets(fixture.folder, fixture.packets));
}

static void shift_numbers(TestPacket *packet, guint32 shift)
{
    packet_put(packet, AT_SEQ, 4, packet_get(packet, AT_SEQ, 4) + shift);
    packet_put(packet, AT_ACK, 4, packet_get(packet, AT_ACK, 4) + shift);
}

TEST(formats, wrapping_sequence_numbers)
{
    g_auto(Fixture) fixture = fixture_with("");
    for (guint i = 0; i < fixture.packets->len; i++)
        shift_numbers(packet_at(fixture.packets, i), UINT32_MAX - 2000);
    assert_same(&fixture, diagnose_packets(fixture.folder, fixture.packets));
}

TEST(formats, reused_ports)
{
    g_auto(Fixture) fixture = fixture_with("");
    for (guint i = 0, count = fixture.packets->len; i < count; i++) {
        TestPacket again = *packet_at(fixture.packets, i);
        again.time += 2 * TIME_S;
        shift_numbers(&again, 1000000);
        g_array_append_val(fixture.packets, again);
    }
    Outcome *outcome = diagnose_packets(fixture.folder, fixture.packets);
    g_assert_cmpfloat(outcome_number(outcome, "connections.1.stalls.count"), ==,
                      outcome_number(fixture.plain, "connections.0.stalls.count"));
    g_assert_cmpint(cJSON_GetArraySize(json_at(outcome_json(outcome), "groups")), ==, 1);
    assert_same(&fixture, outcome);
}

TEST(formats, a_start_in_mid_connection)
{
    g_auto(Fixture) fixture = fixture_with("");
    for (int cut = 0; cut < 8; cut++) {
        g_array_remove_range(fixture.packets, 0, 3);
        g_autoptr(Outcome) outcome = diagnose_packets(fixture.folder, fixture.packets);
        g_assert_cmpstr(outcome_string(outcome, "main_cause"), ==, "nagle-delayed-ack");
        g_assert_cmpstr(outcome_string(outcome, "side"), ==, "client");
        assert_between(outcome_number(outcome, "connections.0.round_trip_ms"), 4, 4.3);
    }
}

TEST(formats, missed_packets_are_no_loss)
{
    g_auto(Fixture) fixture = fixture_with("");
    for (guint i = 10; i < fixture.packets->len; i += 12)
        g_array_remove_index(fixture.packets, i);
    g_autoptr(Outcome) outcome = diagnose_packets(fixture.folder, fixture.packets);
    g_assert_cmpstr(outcome_string(outcome, "main_cause"), ==, "nagle-delayed-ack");
    g_assert_cmpfloat(outcome_number(outcome, "connections.0.stalls.by_cause.loss"), ==, 0);
    g_assert_cmpfloat(outcome_number(outcome, "connections.0.missed_bytes"), >, 0);
}

TEST(formats, one_direction_gets_no_verdict)
{
    g_auto(Fixture) fixture = fixture_with("");
    for (guint i = fixture.packets->len; i-- > 0;) {
        if (!packet_is_from_client(packet_at(fixture.packets, i)))
            g_array_remove_index(fixture.packets, i);
    }
    g_autoptr(Outcome) outcome = diagnose_packets(fixture.folder, fixture.packets);
    g_assert_true(cJSON_IsNull(json_at(outcome_json(outcome), "main_cause")));
    assert_contains(outcome_string(outcome, "limit.text"), "only one direction");
    g_assert_cmpfloat(outcome_number(outcome, "connections.0.client_to_server.bytes"), ==,
                      outcome_number(fixture.plain, "connections.0.client_to_server.bytes"));
}
