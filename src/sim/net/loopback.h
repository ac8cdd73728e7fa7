/* A host's loopback device. A packet crosses it whole, and is taken in as softirq work on the
 * CPU that sent it. All CPUs share one queue, so that packets stay in order. */
#pragma once

#include "sim/net/packet.h"

typedef struct Loopback {
    Network *network;
    PacketList packets;
    struct LoopbackWork *work; /* one for each CPU */
} Loopback;

void loopback_init(Loopback *loopback, Network *network, const Host *host);
void loopback_clear(Loopback *loopback);
void loopback_send(Endpoint *from, Packet *packet, Reason reason, Cpu *cpu);
