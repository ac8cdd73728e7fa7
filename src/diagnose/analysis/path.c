/* Measures the way from the capture to each end. With that, the time at which an end heard or sent
 * a packet is known wherever the capture was taken. */
#include <gsl/gsl_statistics_double.h>

#include "diagnose/analysis/packet.h"

enum {
    ETHERNET_MTU = 1500,
    LOOPBACK_MTU = 65535,
    LEAST_MSS = 48,
    LEAST_SPACINGS = 4,
    LEAST_FLIGHT = 8, /* segments */
};

/* Whole flights count only if they are this much slower than their single packets. */
#define BUNCHED 1.2

/* No path is longer. A slower answer waited for something else. */
#define LONGEST_ECHO (10 * TIME_S)

typedef struct Stretch {
    CapturedConnection *connection;
    const TracePacket *packets;
    int count;
} Stretch;

static void note_echo(PathEnd *end, SimTime echo)
{
    if (echo < LONGEST_ECHO && (!end->echo_known || echo < end->echo)) {
        end->echo = echo;
        end->echo_known = true;
    }
}

/* An ACK cannot pass sooner than an echo after the first copy of the data that it covers. After a
 * gap in the data, the copy that was seen may not have been the first. */
static void time_acks(const Stretch *stretch, Side end)
{
    int oldest = 0;
    int64_t highest = 0;
    for (int i = 0; i < stretch->count; i++) {
        const TracePacket *ack = &stretch->packets[i];
        for (; ack->side == end && oldest < i; oldest++) {
            const TracePacket *data = &stretch->packets[oldest];
            if (data->side == end || packet_end(data) == data->seq || packet_end(data) <= highest)
                continue;
            if (packet_end(data) > ack->ack)
                break;
            highest = packet_end(data);
            if (highest == ack->ack && !ack->duplicate_sack)
                note_echo(&stretch->connection->path[end], ack->time - data->time);
        }
    }
}

/* RFC 7323 4: nor can a timestamp come back sooner. This also times an end that gets no data. */
static void time_timestamps(const Stretch *stretch, Side end)
{
    int oldest = 0;
    const TracePacket *first_with_value = NULL;
    for (int i = 0; i < stretch->count; i++) {
        const TracePacket *reply = &stretch->packets[i];
        for (; reply->side == end && reply->timestamps && reply->ts_echo && oldest < i; oldest++) {
            const TracePacket *sent = &stretch->packets[oldest];
            if (sent->side == end || !sent->timestamps)
                continue;
            if ((int32_t)(sent->ts_value - reply->ts_echo) > 0)
                break;
            bool value_is_new = first_with_value && sent->ts_value != first_with_value->ts_value;
            if (value_is_new || !first_with_value)
                first_with_value = sent;
            if (value_is_new && sent->ts_value == reply->ts_echo)
                note_echo(&stretch->connection->path[end], reply->time - sent->time);
        }
    }
}

/* Without a handshake or timestamps, the best sign is data that follows the ACK of all before it,
 * after a silence. */
static void time_restarts(const Stretch *stretch, Side end)
{
    int64_t sent = 0;
    for (int i = 2; i < stretch->count; i++) {
        const TracePacket *data = &stretch->packets[i];
        const TracePacket *ack = data - 1;
        if (data->side != end || data->length == 0)
            continue;
        SimTime silence = ack->time - ack[-1].time;
        if (ack->side != end && ack->ack == sent && data->seq == sent &&
            data->time - ack->time < silence / 4)
            note_echo(&stretch->connection->path[end], data->time - ack->time);
        sent = MAX(sent, packet_end(data));
    }
}

static int announced_mss(const CapturedConnection *connection, bool timestamps)
{
    int mss = 0;
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
        int given = connection->greetings[side].mss;
        mss = given > 0 && (mss == 0 || given < mss) ? given : mss;
    }
    if (mss == 0)
        mss = (connection->on_loopback ? LOOPBACK_MTU : ETHERNET_MTU) -
              captured_header_bytes(connection);
    return MAX(mss - (timestamps ? TIMESTAMP_BYTES : 0), LEAST_MSS);
}

/* The path may allow less than the SYNs say, or they may be missing. Then the largest segment
 * shows it, if it comes without a push and so in the middle of a write. */
static int find_mss(const Stretch *stretch, Side end)
{
    const CapturedConnection *connection = stretch->connection;
    bool timestamps = false;
    int largest = 0;
    int unpushed = 0;
    for (int i = 0; i < stretch->count; i++) {
        const TracePacket *packet = &stretch->packets[i];
        if (packet->side != end || packet->length == 0)
            continue;
        timestamps = packet->timestamps;
        unpushed = packet->length > largest ? 0 : unpushed;
        largest = MAX(largest, packet->length);
        unpushed += packet->length == largest && !(packet->flags & TCP_PSH);
    }
    if (largest == 0 && connection->path[end].mss > 0)
        return connection->path[end].mss;
    /* Cut-off options hide the timestamps, but the segments are then shorter by their size. */
    int mss = announced_mss(connection, timestamps);
    if (mss > 2 * TIMESTAMP_BYTES + LEAST_MSS && largest > 0 &&
        largest % (mss - TIMESTAMP_BYTES) == 0)
        return mss - TIMESTAMP_BYTES;
    bool greeted = connection->greetings[SIDE_CLIENT].mss || connection->greetings[SIDE_SERVER].mss;
    bool shows_mss = unpushed >= 2 && largest >= LEAST_MSS && largest % mss != 0;
    return shows_mss && (largest < mss || !greeted) ? largest : mss;
}

/* While a reader leaves data unread, the window's edge stays where it is: the field falls by what
 * is acknowledged, in the unit of the scale. NO_WINDOW_SCALE unless that is seen repeatedly. */
static int shift_of_falling_window(const Stretch *stretch, Side end, int least)
{
    int sightings[MOST_WINDOW_SCALE + 1] = {0};
    const TracePacket *last = NULL;
    for (int i = 0; i < stretch->count; i++) {
        const TracePacket *ack = &stretch->packets[i];
        if (ack->side != end || (ack->flags & (TCP_ACK | TCP_SYN)) != TCP_ACK)
            continue;
        int64_t fall = last ? last->window - ack->window : 0;
        for (int shift = least; fall >= 8 && shift <= MOST_WINDOW_SCALE; shift++) {
            if (ABS(ack->ack - last->ack - (fall << shift)) < 1 << shift && ++sightings[shift] == 3)
                return shift;
        }
        last = ack;
    }
    return NO_WINDOW_SCALE;
}

/* Without the SYNs, the least shift under which the peer never overran the window. */
static void find_window_shift(const Stretch *stretch, Side end)
{
    const Greeting *greetings = stretch->connection->greetings;
    PathEnd *path = &stretch->connection->path[end];
    bool refused = false;
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++)
        refused |= greetings[side].seen && !greetings[side].options_cut &&
                   greetings[side].window_scale == NO_WINDOW_SCALE;
    if (refused || (greetings[end].seen && greetings[end].window_scale != NO_WINDOW_SCALE)) {
        path->window_shift = refused ? 0 : greetings[end].window_scale;
        path->window_shift_known = true;
        return;
    }
    int64_t edge = 0;
    const TracePacket *offer = NULL;
    for (int i = 0; i < stretch->count; i++) {
        const TracePacket *packet = &stretch->packets[i];
        if (packet->side == end && packet->window > 0 && packet->flags & TCP_ACK) {
            offer = packet;
            edge = MAX(edge, offer->ack + packet_window(stretch->connection, offer));
        }
        while (packet->side != end && packet->length > 1 && offer &&
               path->window_shift < MOST_WINDOW_SCALE && packet_data_end(packet) > edge) {
            path->window_shift++;
            edge = MAX(edge, offer->ack + packet_window(stretch->connection, offer));
        }
    }
    int shown = shift_of_falling_window(stretch, end, path->window_shift);
    path->window_shift_known |= shown != NO_WINDOW_SCALE;
    path->window_shift = MAX(path->window_shift, shown);
}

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

void path_measure(CapturedConnection *connection, const TracePacket *packets, int count)
{
    const Stretch stretch = {connection, packets, count};
    for (Side end = SIDE_CLIENT; end <= SIDE_SERVER; end++) {
        time_acks(&stretch, end);
        time_timestamps(&stretch, end);
        if (!connection->greetings[side_other(end)].seen && !packets[count - 1].timestamps)
            time_restarts(&stretch, end);
        connection->path[end].timestamps |= packets[count - 1].timestamps;
        connection->path[end].mss = find_mss(&stretch, end);
        find_window_shift(&stretch, end);
    }
    for (Side end = SIDE_CLIENT; end <= SIDE_SERVER && !connection->on_loopback; end++) {
        double from_data = data_spacing(&stretch, end);
        double from_acks = ack_spacing(&stretch, end);
        double of_packets = MAX(from_data, from_acks);
        double of_flights = flight_spacing(&stretch, end);
        if (of_packets > 0 || of_flights > 0)
            connection->path[end].byte_time =
                of_flights > BUNCHED * of_packets ? of_flights : of_packets;
    }
}
