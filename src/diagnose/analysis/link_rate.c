/* The rate of the slowest link, from the spacing of packets that have passed it. */
#include <gsl/gsl_statistics_double.h>

#include "diagnose/analysis/packet.h"

enum {
    LEAST_SPACINGS = 4,
    LEAST_FLIGHT = 8, /* segments */
};

/* Whole flights count only if they are this much slower than their single packets. */
#define BUNCHED 1.2

/* Idle time only lengthens a spacing, and batching only shortens a few. */
static double lower_quartile(GArray *samples)
{
    if (samples->len < LEAST_SPACINGS)
        return 0;
    return gsl_stats_select((double *)(void *)samples->data, 1, samples->len, samples->len / 4);
}

/* A slow link before the capture spaces out successive full segments. */
static double data_spacing(const Stretch *stretch, Side end)
{
    g_autoptr(GArray) samples = g_array_new(false, false, sizeof(double));
    const PathEnd *path = &stretch->connection->path[end];
    const TracePacket *last = NULL;
    for (int i = 0; i < stretch->count; i++) {
        const TracePacket *data = &stretch->packets[i];
        if (data->length == 0)
            continue;
        /* A segment that the last one's ACK may have released is spaced by the round trip. */
        bool clocked = i > 0 && data[-1].side != end && data[-1].ack >= data->seq &&
                       data->time - data[-1].time >= path->echo;
        if (data->side == end && last && !clocked && data->seq == packet_end(last) &&
            MIN(last->length, data->length) >= path->mss) {
            double spacing = (double)(data->time - last->time) / data->length;
            g_array_append_val(samples, spacing);
        }
        last = data->side == end ? data : NULL;
    }
    return lower_quartile(samples);
}

/* One behind the capture spaces out the ACKs of data that queued for it. The ACK of a flight's last
 * lone segment may have waited for a timer instead. */
static double ack_spacing(const Stretch *stretch, Side end)
{
    g_autoptr(GArray) samples = g_array_new(false, false, sizeof(double));
    const PathEnd *path = stretch->connection->path;
    const TracePacket *last = NULL;
    int covered = 0;
    int64_t sent = 0;
    for (int i = 0; i < stretch->count; i++) {
        const TracePacket *ack = &stretch->packets[i];
        sent = ack->side == end ? MAX(sent, packet_end(ack)) : sent;
        if (ack->side == end || (last && ack->ack <= last->ack))
            continue;
        while (covered < i && (stretch->packets[covered].side != end ||
                               packet_end(&stretch->packets[covered]) < ack->ack))
            covered++;
        bool queued = last && covered < i &&
                      stretch->packets[covered].time + path[ack->side].echo <= last->time;
        if (queued && ack->ack - last->ack >= (int64_t)path[end].mss * (ack->ack < sent ? 1 : 2)) {
            double spacing = (double)(ack->time - last->time) / (double)(ack->ack - last->ack);
            g_array_append_val(samples, spacing);
        }
        last = ack;
    }
    return lower_quartile(samples);
}

/* Loss, or a program that pauses between its writes, spreads flights out until the sender rests. */
typedef struct Spreading {
    const TracePacket *last_data;
    bool is_on;
} Spreading;

static void note_spreading(Spreading *spreading, const Stretch *stretch, Side end,
                           const TracePacket *packet)
{
    spreading->is_on |= packet->side != end && packet->sack;
    if (packet->side != end || packet->length == 0)
        return;
    const TracePacket *last = spreading->last_data ? spreading->last_data : packet;
    SimTime round_trip = captured_round_trip(stretch->connection);
    SimTime gap = packet->time - last->time;
    if (gap >= 4 * round_trip)
        spreading->is_on = false;
    else if (gap < round_trip / 4 && last->length % stretch->connection->path[end].mss != 0)
        spreading->is_on = true;
    spreading->last_data = packet;
}

/* Packets between two silences. */
typedef struct Flight {
    SimTime start;
    SimTime end;
    int64_t from; /* this and the next: how far its first packet and its last reach */
    int64_t to;
    bool is_spread;
} Flight;

/* Jitter bunches packets, so that single spacings are too short. A whole flight still takes the
 * link's time. It is timed by that end's data where that has passed the link, or else by the ACKs.
 */
static double flight_spacing(const Stretch *stretch, Side end)
{
    g_autoptr(GArray) samples = g_array_new(false, false, sizeof(double));
    const CapturedConnection *connection = stretch->connection;
    SimTime round_trip = captured_round_trip(connection);
    bool by_data = captured_near(connection, side_other(end));
    Spreading spreading = {0};
    Flight flight = {0};
    for (const TracePacket *packet = stretch->packets; packet < stretch->packets + stretch->count;
         packet++) {
        note_spreading(&spreading, stretch, end, packet);
        int64_t reach = by_data ? packet_data_end(packet) : packet->ack;
        if ((packet->side == end) != by_data || reach <= flight.to)
            continue;
        if (packet->time - flight.end > round_trip / 4 || flight.to == 0) {
            int64_t bytes = flight.to - flight.from;
            double spacing = (double)(flight.end - flight.start) / (double)MAX(bytes, 1);
            if (bytes >= (int64_t)LEAST_FLIGHT * connection->path[end].mss &&
                flight.end - flight.start < round_trip && !flight.is_spread)
                g_array_append_val(samples, spacing);
            flight = (Flight){.start = packet->time, .from = reach};
        }
        flight.end = packet->time;
        flight.to = reach;
        flight.is_spread |= spreading.is_on;
    }
    return lower_quartile(samples);
}

double link_byte_time(const Stretch *stretch, Side end)
{
    double from_data = data_spacing(stretch, end);
    double from_acks = ack_spacing(stretch, end);
    double of_packets = MAX(from_data, from_acks);
    double of_flights = flight_spacing(stretch, end);
    return of_flights > BUNCHED * of_packets ? of_flights : of_packets;
}
