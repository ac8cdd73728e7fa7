#include "sim/net/loopback.h"

typedef struct LoopbackWork {
    Work work;
    Loopback *loopback;
    int packets; /* how many this CPU has yet to take in */
} LoopbackWork;

static void take_one_in(Work *work, Cpu *cpu)
{
    LoopbackWork *mine = OWNER_OF(work, LoopbackWork, work);
    Packet *packet = packet_list_take(&mine->loopback->packets);
    if (--mine->packets > 0)
        cpu_raise(cpu, work);
    cpu_wait_until(cpu, packet->arrives);
    packet_deliver(mine->loopback->network, packet, cpu);
}

void loopback_init(Loopback *loopback, Network *network, const Host *host)
{
    *loopback = (Loopback){.network = network, .work = g_new(LoopbackWork, host->cpu_count)};
    for (int i = 0; i < host->cpu_count; i++)
        loopback->work[i] = (LoopbackWork){.work.run = take_one_in, .loopback = loopback};
}

void loopback_clear(Loopback *loopback)
{
    g_free(loopback->work);
}

void loopback_send(Endpoint *from, Packet *packet, Reason reason, Cpu *cpu)
{
    packet->arrives = from->last_arrives = cpu->clock;
    packet_note_sent(from, packet, reason, cpu->clock);
    if (ledger_wants(from->network->ledger, RECORD_ARRIVED))
        packet_record(packet, RECORD_ARRIVED, REASON_NONE, cpu->clock);
    packet_list_add(&from->loopback->packets, packet);
    LoopbackWork *mine = &from->loopback->work[cpu->index];
    mine->packets++;
    cpu_raise(cpu, &mine->work);
}
