#include "sim/net/card.h"

void network_clear(Network *network)
{
    g_slist_free_full(network->blocks, g_free);
    *network = (Network){0};
}

void network_add_packets(Network *network)
{
    Packet *block = g_new(Packet, PACKETS_A_BLOCK);
    network->blocks = g_slist_prepend(network->blocks, block);
    for (int i = PACKETS_A_BLOCK - 1; i >= 0; i--)
        packet_free(network, &block[i]);
}

/* It starts at 1, because an echo of 0 means none. */
static uint32_t header_timestamp(const Host *host, SimTime time)
{
    if (host->kernel->options.millisecond_timestamps)
        return (uint32_t)(time / TIME_MS + 1);
    return (uint32_t)(clock_ticks_at(&host->clock, time) + 1);
}

void packet_record(const Packet *packet, RecordKind kind, Reason reason, SimTime time)
{
    const Endpoint *to = packet->to;
    const Endpoint *from = to->peer;
    Place place = kind == RECORD_SENT || kind == RECORD_FORWARDED ? from->place : to->place;
    if (packet_is_stale(packet))
        return;
    SegmentRecord *segment = &ledger_add(to->network->ledger, kind, reason, time, &place)->segment;
    *segment = (SegmentRecord){
        .id = packet->id,
        .seq = packet->seq,
        .ack = packet->ack,
        .length = packet->length,
        .window = packet->window,
        .header_bytes = packet->header_bytes,
        .flags = packet->flags,
        .window_scale = packet->window_scale,
        .retransmission = packet->retransmission,
        .timestamps = packet->timestamps,
        .sack_permitted = packet->sack_permitted,
        .mss_option = packet->mss_option,
        .sack_count = packet->sack_count,
        .hop = packet->hop,
        .arrival = packet->lost ? TIME_NEVER : packet->arrives,
    };
    if (kind == RECORD_SENT && from->card && !from->card->wire->direct && !packet->lost) {
        SimTime delay = scenario_route_delay(from->network->scenario, place.connection);
        segment->arrival = greatest(segment->arrival, time + delay);
        segment->arrival_is_open = true;
    }
    memcpy(segment->sacks, packet->sacks, packet->sack_count * sizeof(SeqRange));
    if (packet->timestamps) {
        segment->ts_value = header_timestamp(from->host, packet->stamp);
        segment->ts_echo = packet->flags & TCP_ACK ? header_timestamp(to->host, packet->echo) : 0;
    }
}

void packet_note_drop(const Packet *packet, Reason reason, SimTime time)
{
    Endpoint *from = packet->to->peer;
    Ledger *ledger = from->network->ledger;
    if (ledger_counts(ledger, time))
        from->sent->drops++;
    if (ledger_wants(ledger, RECORD_DROPPED))
        packet_record(packet, RECORD_DROPPED, reason, time);
    fact_packet_dropped(packet, reason);
}
