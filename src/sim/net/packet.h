/* Packets, which carry lengths and never bytes, and the endpoints between which they travel. */
#pragma once

#include "sim/host/host.h"

typedef struct Packet Packet;
typedef struct Endpoint Endpoint;

typedef struct EndpointHooks {
    /* Takes the packet over. */
    void (*input)(Endpoint *endpoint, Packet *packet, Cpu *cpu);
    /* The card has freed a packet that was sent with this `held_charge`. */
    void (*release)(Endpoint *endpoint, int32_t charge, Cpu *cpu);
    /* Optional. A fair queue has settled when the frame with this id leaves the card. */
    void (*departs)(Endpoint *endpoint, uint64_t id, SimTime time);
} EndpointHooks;

/* What the network knows of a socket. Its storage outlives it and is used again. */
struct Endpoint {
    const EndpointHooks *hooks;
    Endpoint *peer;
    Host *host;
    struct Network *network;
    struct Card *card; /* NULL on loopback */
    struct Loopback *loopback;
    DirectionSummary *sent;
    SimTime last_leaves;  /* when the latest packet sent has left the card; TIME_NEVER if open */
    SimTime last_arrives; /* the latest arrival, at any node, that is set for one of them */
    union {
        int64_t unshared_to; /* on loopback: the peer has freed its copy of the data before this */
        struct {
            int32_t in_fair_queues;    /* with a card: its frames that wait under fq_codel */
            int32_t in_own_fair_queue; /* and those of them that are still in its host */
        };
    };
    Place place;
    uint32_t generation; /* tells this socket's packets from those of the last in its place */
};

struct Packet {
    /* The network sets these. */
    Packet *next;
    Endpoint *to;
    SimTime departs; /* when its first bit goes on the wire */
    SimTime arrives;
    uint64_t id;
    /* From here to the SACK blocks, a new packet is all zeros. */
    int64_t seq;
    int64_t ack;
    SimTime stamp; /* the timestamp option, as the sender's time */
    SimTime echo;
    uint32_t generation;
    int32_t length;
    int32_t window;
    int32_t segment_size; /* less than the length in a packet of several segments */
    int32_t charge;       /* the memory that it takes, if it crosses loopback */
    int32_t held_charge;  /* what its sender is charged until the card frees it */
    uint16_t mss_option;
    uint8_t header_bytes;
    uint8_t flags;
    int8_t window_scale;
    uint8_t sack_count;
    uint8_t hop; /* how many links it has crossed */
    bool is_tcp : 1;
    bool timestamps : 1;
    bool sack_permitted : 1;
    bool retransmission : 1;
    bool by_timer : 1; /* belongs to src/sim/stall */
    bool is_probe : 1;
    bool lost : 1;
    SeqRange sacks[MAX_SACK_BLOCKS];
};

/* A packet that has waited in a long queue has left the processor's cache. NULL is harmless. */
G_ALWAYS_INLINE static inline void packet_prefetch(const Packet *packet)
{
    if (!packet)
        return;
    __builtin_prefetch(packet);
    __builtin_prefetch(&packet->stamp);
    __builtin_prefetch(&packet->sack_count);
}

/* All zeros is an empty list. */
typedef struct PacketList {
    Packet *first;
    Packet *last;
} PacketList;

static inline void packet_list_add(PacketList *list, Packet *packet)
{
    packet->next = NULL;
    if (list->first)
        list->last->next = packet;
    else
        list->first = packet;
    list->last = packet;
}

/* Moves all of `from` to the end of `list`. */
static inline void packet_list_move(PacketList *list, PacketList *from)
{
    if (!from->first)
        return;
    if (list->first)
        list->last->next = from->first;
    else
        list->first = from->first;
    list->last = from->last;
    from->first = NULL;
}

/* NULL if the list is empty. */
static inline Packet *packet_list_take(PacketList *list)
{
    Packet *packet = list->first;
    if (packet)
        list->first = packet->next;
    return packet;
}

enum {
    PACKETS_A_BLOCK = 32
};

/* The links of one run, and its store of packets. */
typedef struct Network {
    Ledger *ledger;
    const Scenario *scenario;
    struct Wire *wires; /* two for each link */
    Packet *spare;
    GSList *blocks;
    uint64_t last_id;
    /* Optional. When a frame arrives, it is shown the list of those behind it. */
    void (*look_ahead)(const Packet *next);
} Network;

void network_clear(Network *network);
void network_add_packets(Network *network);

static inline Packet *packet_new(Network *network)
{
    if (G_UNLIKELY(!network->spare))
        network_add_packets(network);
    Packet *packet = network->spare;
    network->spare = packet->next;
    memset(&packet->seq, 0, offsetof(Packet, sacks) - offsetof(Packet, seq));
    return packet;
}

static inline void packet_free(Network *network, Packet *packet)
{
    packet->next = network->spare;
    network->spare = packet;
}

/* `kind` is RECORD_SENT, RECORD_FORWARDED, RECORD_ARRIVED or RECORD_DROPPED. */
void packet_record(const Packet *packet, RecordKind kind, Reason reason, SimTime time);

/* Counts, records and reports a drop. The caller still owns the packet. */
void packet_note_drop(const Packet *packet, Reason reason, SimTime time);

static inline bool packet_is_stale(const Packet *packet)
{
    return packet->generation != packet->to->generation;
}

/* Numbers, counts and records a packet that is on its way. */
static inline void packet_note_sent(Endpoint *from, Packet *packet, Reason reason, SimTime time)
{
    Ledger *ledger = from->network->ledger;
    packet->id = ++from->network->last_id;
    if (time <= ledger->end) {
        ledger->summary->segments += packet->is_tcp;
        ledger->latest = MAX(ledger->latest, time);
        if (time >= ledger->start) {
            from->sent->segments++;
            from->sent->retransmits += packet->retransmission;
        }
    }
    if (ledger_wants(ledger, RECORD_SENT))
        packet_record(packet, RECORD_SENT, reason, time);
}

static inline void packet_deliver(Network *network, Packet *packet, Cpu *cpu)
{
    if (G_UNLIKELY(packet_is_stale(packet)))
        packet_free(network, packet);
    else
        packet->to->hooks->input(packet->to, packet, cpu);
}
