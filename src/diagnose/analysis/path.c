/* Measures the way from the capture to each end. With that, the time at which an end heard or sent
 * a packet is known wherever the capture was taken. */
#include "diagnose/analysis/packet.h"

enum {
    ETHERNET_MTU = 1500,
    LOOPBACK_MTU = 65535,
    LEAST_MSS = 48,
};

/* No path is longer. A slower answer waited for something else. */
#define LONGEST_ECHO (10 * TIME_S)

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
        double byte_time = link_byte_time(&stretch, end);
        if (byte_time > 0)
            connection->path[end].byte_time = byte_time;
    }
}
