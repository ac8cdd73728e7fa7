/* A segment within its connection. */
#pragma once

#include "diagnose/analysis/connection.h"

enum {
    TCP_URG = 0x20
};

/* Sequence numbers never wrap, and the first byte that the capture knows of is 1. */
typedef struct TracePacket {
    SimTime time;
    int64_t frame;
    int64_t seq;
    int64_t ack; /* 0 without TCP_ACK */
    /* The follower's: how long the sender of this ACK waited before sending it. */
    SimTime ack_delay;
    uint32_t ts_value;
    uint32_t ts_echo;
    int32_t length;
    uint16_t window;
    uint16_t ip_id;
    uint16_t tap;
    uint8_t flags;
    uint8_t side;
    bool timestamps;
    bool sack;
    bool duplicate_sack;
    bool late;     /* the follower's: a pure ACK of all data, which must have waited for a timer */
    bool needless; /* the follower's: a copy of data whose ACK was only being delayed */
} TracePacket;

static inline int64_t packet_data_end(const TracePacket *packet)
{
    return packet->seq + !!(packet->flags & TCP_SYN) + packet->length;
}

static inline int64_t packet_end(const TracePacket *packet)
{
    return packet_data_end(packet) + !!(packet->flags & TCP_FIN);
}

/* RFC 7323 2.2: the window of a SYN is never scaled. */
static inline int64_t packet_window(const CapturedConnection *connection, const TracePacket *packet)
{
    int shift = packet->flags & TCP_SYN ? 0 : connection->path[packet->side].window_shift;
    return (int64_t)packet->window << shift;
}

/* A run of a connection's packets. */
typedef struct Stretch {
    CapturedConnection *connection;
    const TracePacket *packets;
    int count;
} Stretch;

/* What a byte from that end takes, in nanoseconds; 0 if the stretch does not show it. The path's
 * echoes and segment sizes have to be known. */
double link_byte_time(const Stretch *stretch, Side end);

/* Improves the connection's path from a run of its packets. */
void path_measure(CapturedConnection *connection, const TracePacket *packets, int count);
