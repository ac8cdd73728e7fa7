#include "diagnose/packets.h"

#include <pcap/pcap.h>

enum {
    ETHERNET_HEADER = 14
};

const char split_request[] =
    "{\"duration\": \"1s\", \"params\": {\"kernel\": \"linux-7.3\"},"
    " \"hosts\": {\"left\": {\"kernel\": \"$kernel\"}, \"right\": {\"kernel\": \"$kernel\"}},"
    " \"links\": {\"wire\": {\"between\": [\"left\", \"right\"], \"rate\": \"100Mbit/s\","
    "   \"delay\": \"2ms\"}},"
    " \"connections\": {\"c\": {\"client\": {\"process\": \"a\"}, \"server\": {\"process\": "
    "\"b\"}}},"
    " \"processes\": {"
    "  \"a\": {\"host\": \"left\", \"program\": [{\"repeat\": \"forever\", \"do\": ["
    "    {\"write\": 60}, {\"write\": 140}, {\"read\": 500}, {\"mark\": \"exchange\"}]}]},"
    "  \"b\": {\"host\": \"right\", \"program\": [{\"repeat\": \"forever\", \"do\": ["
    "    {\"read\": 200}, {\"write\": 500}]}]}}}";

const char *capture_run(TempFolder *folder, const char *scenario, const char *host,
                        const char *words)
{
    temp_write(folder, "run.json", scenario);
    g_autofree char *script = g_strdup_printf(
        "stallsim run run.json --pcap run.pcap --pcap-snaplen 128 --pcap-at %s %s", host, words);
    g_autoptr(Outcome) run = run_shell(folder, script);
    assert_status(run, 0);
    return temp_path(folder, "run.pcap");
}

GArray *packets_load(const char *path)
{
    char error[PCAP_ERRBUF_SIZE];
    pcap_t *file = pcap_open_offline_with_tstamp_precision(path, PCAP_TSTAMP_PRECISION_NANO, error);
    g_assert_nonnull(file);
    GArray *packets = g_array_new(false, false, sizeof(TestPacket));
    struct pcap_pkthdr *header;
    const u_char *bytes;
    while (pcap_next_ex(file, &header, &bytes) == 1) {
        TestPacket packet = {.time = header->ts.tv_sec * TIME_S + header->ts.tv_usec,
                             .length = (int)header->len - ETHERNET_HEADER};
        memcpy(packet.bytes, bytes + ETHERNET_HEADER,
               MIN(header->caplen - ETHERNET_HEADER, SAVED_BYTES));
        g_array_append_val(packets, packet);
    }
    pcap_close(file);
    return packets;
}

const char *packets_save(TempFolder *folder, const char *name, const GArray *packets, int link_type,
                         const char *prefix)
{
    guint8 frame[2 * SAVED_BYTES];
    int start = 0;
    for (const char *digit = prefix; *digit; digit += *digit == ' ' ? 1 : 2) {
        if (*digit != ' ')
            frame[start++] = g_ascii_xdigit_value(digit[0]) << 4 | g_ascii_xdigit_value(digit[1]);
    }
    pcap_t *handle =
        pcap_open_dead_with_tstamp_precision(link_type, sizeof frame, PCAP_TSTAMP_PRECISION_NANO);
    const char *path = temp_path(folder, name);
    pcap_dumper_t *file = pcap_dump_open(handle, path);
    g_assert_nonnull(file);
    for (guint i = 0; i < packets->len; i++) {
        const TestPacket *packet = &g_array_index(packets, TestPacket, i);
        memcpy(frame + start, packet->bytes, SAVED_BYTES);
        struct pcap_pkthdr header = {.ts = {packet->time / TIME_S, packet->time % TIME_S},
                                     .caplen = start + MIN(packet->length, SAVED_BYTES),
                                     .len = start + packet->length};
        pcap_dump((u_char *)file, &header, frame);
    }
    pcap_dump_close(file);
    pcap_close(handle);
    return path;
}

Outcome *diagnose_packets(TempFolder *folder, const GArray *packets)
{
    return STALLSIM("diagnose", packets_save(folder, "edited.pcap", packets, DLT_RAW, ""), "--json",
                    "--packets-only");
}

guint32 packet_get(const TestPacket *packet, int at, int size)
{
    guint32 value = 0;
    for (int i = 0; i < size; i++)
        value = value << 8 | packet->bytes[at + i];
    return value;
}

void packet_put(TestPacket *packet, int at, int size, guint32 value)
{
    for (int i = size; i-- > 0; value >>= 8)
        packet->bytes[at + i] = value & 0xFF;
}

bool packet_is_from_client(const TestPacket *packet)
{
    return packet_get(packet, AT_SOURCE_PORT, 2) > packet_get(packet, AT_TARGET_PORT, 2);
}

void assert_draws_agree(bool (*agrees)(uint32_t number), uint32_t usual_count, uint32_t percent)
{
    uint32_t count = test_setting("DRAW_COUNT", usual_count);
    uint32_t first = test_setting("DRAW_FIRST", 1);
    uint32_t agreed = 0;
    for (uint32_t number = first; number < first + count; number++)
        agreed += agrees(number);
    g_test_message("%u of %u agree", agreed, count);
    g_assert_cmpuint(100 * agreed, >=, percent * count);
}
