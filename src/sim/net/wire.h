/* One direction of a full-duplex Ethernet link. A frame's whole journey is worked out when it is
 * queued, so it costs one event: its arrival. */
#pragma once

#include "base/random.h"
#include "sim/net/packet.h"

/* What follows from a packet's size. */
typedef struct FrameTiming {
    int32_t length;
    uint8_t header_bytes;
    int64_t frames;
    SimTime sending;
    int64_t spare_bits;
} FrameTiming;

typedef struct Wire {
    Event arrival;
    EventQueue *queue;
    Network *network;
    const LinkSpec *spec;
    struct Card *receiver; /* NULL if it leads to a router */
    int direction;
    bool loses;
    SimTime free_at;    /* when the last frame queued has been sent */
    int64_t spare_bits; /* the fraction of a nanosecond that it ran over, times the rate */
    FrameTiming timing; /* of the latest packet, since most repeat its size */
    SimTime last_arrival;
    PacketList frames;    /* queued or travelling, lost ones included */
    Packet *first_queued; /* no earlier frame still waits to be sent; may lag behind */
    int64_t queued;       /* from that one on */
    int64_t offered;      /* frames so far, to find those that are lost on purpose */
    int next_drop;
    RandomStream loss;
    RandomStream jitter;
} Wire;

/* Makes two wires for each of the links of the network's scenario. */
void wires_init(Network *network, EventQueue *queue);
void wires_clear(Network *network);

static inline Wire *network_wire(const Network *network, Hop hop)
{
    return &network->wires[2 * hop.link + hop.from];
}

/* Takes the packet over at `ready`, and sets when it departs and arrives. Returns why it will be
 * lost, or REASON_NONE. After REASON_DROP_QUEUE the packet is still the caller's. */
Reason wire_send(Wire *wire, Packet *packet, SimTime ready);
