/* The packets of a simulated run, to be damaged or wrapped and saved as another capture. */
#pragma once

#include <stdbool.h>

#include "base/sim_time.h"
#include "support/program.h"

/* Offsets in an IPv4 packet. */
enum {
    AT_IP_LENGTH = 2,
    AT_IP_ID = 4,
    AT_SOURCE_PORT = 20,
    AT_TARGET_PORT = 22,
    AT_SEQ = 24,
    AT_ACK = 28,
    AT_FLAGS = 33,
    AT_CHECKSUM = 36,
    SAVED_BYTES = 128,
};

typedef struct TestPacket {
    SimTime time;
    int length;                /* from the IP header on */
    guint8 bytes[SAVED_BYTES]; /* likewise */
} TestPacket;

/* A client that writes each request in two parts, over a link of 2 ms each way. Its hosts are
 * "left" and "right", and its connection is "c". */
extern const char split_request[];

/* Runs the scenario with further words for `run`, and returns the path of its capture at `host`. */
const char *capture_run(TempFolder *folder, const char *scenario, const char *host,
                        const char *words);

/* Of TestPacket. */
GArray *packets_load(const char *path);

static inline TestPacket *packet_at(GArray *packets, guint index)
{
    return &g_array_index(packets, TestPacket, index);
}

/* `prefix` is hexadecimal, and goes before each packet. Returns the file's path. */
const char *packets_save(TempFolder *folder, const char *name, const GArray *packets, int link_type,
                         const char *prefix);

/* Saves the packets as raw IP, and diagnoses them as JSON without a rebuild. */
Outcome *diagnose_packets(TempFolder *folder, const GArray *packets);

guint32 packet_get(const TestPacket *packet, int at, int size);
void packet_put(TestPacket *packet, int at, int size, guint32 value);
bool packet_is_from_client(const TestPacket *packet);

/* Tries `usual_count` numbers from 1, or what DRAW_COUNT and DRAW_FIRST say. */
void assert_draws_agree(bool (*agrees)(uint32_t number), uint32_t usual_count, uint32_t percent);
