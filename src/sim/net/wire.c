#include "sim/net/wire.h"

#include "sim/net/card.h"

/* IEEE 802.3: preamble, header, checksum and gap; and the least payload. */
enum {
    ETHERNET_FRAMING = 38,
    ETHERNET_MIN_PAYLOAD = 46,
    UDP_HEADER = 8,
};

/* A router stores a whole frame, and queues it for the next link at no cost. */
static void forward(Network *network, Packet *packet)
{
    Endpoint *from = packet->to->peer;
    const ConnectionSpec *spec = &network->scenario->connections[from->place.connection];
    SimTime now = packet->arrives;
    Wire *next = network_wire(network, connection_hop(spec, from->place.side, ++packet->hop));
    Reason drop = wire_send(next, packet, now);
    if (!packet_is_stale(packet)) {
        from->last_arrives = greatest(from->last_arrives, packet->arrives);
        fact_packet_travels(packet);
        if (drop != REASON_NONE)
            packet_note_drop(packet, drop, now);
    }
    if (drop == REASON_DROP_QUEUE)
        packet_free(network, packet);
}

static void arrive(Event *event)
{
    Wire *wire = OWNER_OF(event, Wire, arrival);
    Packet *packet = packet_list_take(&wire->frames);
    if (packet == wire->first_queued) {
        wire->first_queued = wire->frames.first;
        wire->queued--;
    }
    if (wire->frames.first) {
        event_schedule(wire->queue, event, wire->frames.first->arrives);
        packet_prefetch(wire->frames.first->next);
        if (G_UNLIKELY(wire->network->look_ahead))
            wire->network->look_ahead(wire->frames.first);
    }
    if (packet->lost)
        packet_free(wire->network, packet);
    else if (wire->receiver)
        card_receive(wire->receiver, packet);
    else
        forward(wire->network, packet);
}

void wires_init(Network *network, EventQueue *queue)
{
    const Scenario *scenario = network->scenario;
    network->wires = g_new(Wire, 2 * scenario->link_count);
    for (int i = 0; i < 2 * scenario->link_count; i++) {
        const LinkSpec *spec = &scenario->links[i / 2];
        int direction = i % 2;
        network->wires[i] = (Wire){
            .arrival.fire = arrive,
            .queue = queue,
            .network = network,
            .spec = spec,
            .direction = direction,
            .loses = spec->loss > 0 || spec->drop_count[direction] > 0,
            .loss = random_stream(scenario->seed, "loss", spec->name, direction),
            .jitter = random_stream(scenario->seed, "jitter", spec->name, direction),
        };
    }
}

void wires_clear(Network *network)
{
    for (int i = 0; i < 2 * network->scenario->link_count; i++) {
        random_stream_clear(&network->wires[i].loss);
        random_stream_clear(&network->wires[i].jitter);
    }
    g_free(network->wires);
}

static bool queue_is_full(Wire *wire, SimTime now)
{
    while (wire->queued >= wire->spec->queue && wire->first_queued &&
           wire->first_queued->departs <= now) {
        wire->first_queued = wire->first_queued->next;
        wire->queued--;
    }
    return wire->queued >= wire->spec->queue && wire->free_at > now;
}

/* Only a datagram can be longer than the MTU. IP sends it as fragments. */
static int64_t count_frames(const Wire *wire, const Packet *packet)
{
    if (packet->is_tcp)
        return 1;
    int64_t ip_header = packet->header_bytes - UDP_HEADER;
    return divide_up(packet->length + UDP_HEADER, wire->spec->mtu - ip_header);
}

static FrameTiming time_frames(const Wire *wire, const Packet *packet)
{
    int64_t rate = wire->spec->bits_per_s;
    int64_t frames = count_frames(wire, packet);
    int64_t bytes = greatest(packet->length + packet->header_bytes, ETHERNET_MIN_PAYLOAD) +
                    frames * ETHERNET_FRAMING + (frames - 1) * (packet->header_bytes - UDP_HEADER);
    return (FrameTiming){packet->length, packet->header_bytes, frames, bytes * 8 * TIME_S / rate,
                         bytes * 8 * TIME_S % rate};
}

static SimTime sending_time(Wire *wire, const Packet *packet)
{
    FrameTiming *timing = &wire->timing;
    if (packet->length != timing->length || packet->header_bytes != timing->header_bytes)
        *timing = time_frames(wire, packet);
    wire->spare_bits += timing->spare_bits;
    if (wire->spare_bits < wire->spec->bits_per_s)
        return timing->sending;
    wire->spare_bits -= wire->spec->bits_per_s;
    return timing->sending + 1;
}

static bool is_lost(Wire *wire, int64_t frames)
{
    const LinkSpec *spec = wire->spec;
    bool lost = false;
    wire->offered++;
    for (; wire->next_drop < spec->drop_count[wire->direction] &&
           spec->drops[wire->direction][wire->next_drop] <= wire->offered;
         wire->next_drop++)
        lost = true;
    for (int64_t i = 0; spec->loss > 0 && i < frames; i++)
        lost |= random_fraction(&wire->loss) < spec->loss;
    return lost;
}

Reason wire_send(Wire *wire, Packet *packet, SimTime ready)
{
    const LinkSpec *spec = wire->spec;
    if (queue_is_full(wire, ready)) {
        packet->lost = true;
        packet->departs = packet->arrives = ready;
        return REASON_DROP_QUEUE;
    }
    SimTime length = sending_time(wire, packet);
    packet->departs = greatest(ready, wire->free_at);
    wire->free_at = packet->departs + length;
    SimTime arrives = wire->free_at + spec->switches * length + spec->delay;
    if (spec->jitter > 0)
        arrives += random_between(&wire->jitter, 0, spec->jitter);
    /* Frames stay in order, and behind a switch they are still sent one at a time. */
    arrives = greatest(arrives, wire->last_arrival + (spec->switches > 0 ? length : 0));
    packet->arrives = wire->last_arrival = arrives;
    if (wire->loses)
        packet->lost = is_lost(wire, wire->timing.frames);

    if (!wire->frames.first)
        event_schedule(wire->queue, &wire->arrival, arrives);
    packet_list_add(&wire->frames, packet);
    if (wire->queued++ == 0)
        wire->first_queued = packet;
    return packet->lost ? REASON_DROP_LOSS : REASON_NONE;
}
