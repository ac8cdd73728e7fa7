/* Keeps a few packets for a ladder diagram. */
#include "diagnose/analysis/rules.h"

enum {
    GLIMPSE_PACKETS = 48,
    GLIMPSE_LEAD_IN = 16,
};

void glimpse_packet(CapturedConnection *connection, const TracePacket *packet)
{
    if (connection->glimpse->len >= GLIMPSE_PACKETS)
        return;
    const GlimpsedPacket kept = {.time = packet->time,
                                 .frame = packet->frame,
                                 .length = packet->length,
                                 .window = (int32_t)packet_window(connection, packet),
                                 .side = packet->side,
                                 .flags = packet->flags};
    g_array_append_val(connection->glimpse, kept);
}

/* The glimpse moves on only to a stall that is much longer than the one that it has. */
void glimpse_stall(Follower *follower, const CapturedStall *stall)
{
    GArray *glimpse = follower->connection->glimpse;
    if (!follower->packets)
        return;
    if (stall->length > 2 * follower->glimpsed_stall) {
        follower->glimpsed_stall = stall->length;
        g_array_set_size(glimpse, 0);
        for (int i = MAX(follower->next - GLIMPSE_LEAD_IN, 0); i <= follower->next; i++)
            glimpse_packet(follower->connection, &follower->packets[i]);
    }
    GlimpsedPacket *last = &g_array_index(glimpse, GlimpsedPacket, glimpse->len - 1);
    if (last->frame == stall->last_frame) {
        last->stalled = stall->length;
        last->cause = stall->cause;
    }
}
