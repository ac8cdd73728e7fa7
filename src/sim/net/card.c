#include "sim/net/card.h"

#include "sim/net/transit.h"

static void free_reported_frames(Card *card, Cpu *cpu)
{
    while (card->reported > 0) {
        SentFrame frame = *RING_FIRST(&card->sent, SentFrame);
        ring_pop(&card->sent);
        card->reported--;
        card->completed--;
        if (frame.charge > 0 && frame.generation == frame.from->generation)
            frame.from->hooks->release(frame.from, frame.charge, cpu);
    }
}

static void take_one_in(Work *work, Cpu *cpu)
{
    Card *card = OWNER_OF(work, Card, input);
    const MachineModel *machine = &cpu->host->machine;
    if (card->interrupt_unpaid)
        cpu_spend(cpu, machine->costs.interrupt);
    card->interrupt_unpaid = false;
    free_reported_frames(card, cpu);
    Packet *packet = packet_list_take(&card->taken);
    if (!packet)
        return;
    if (card->taken.first)
        cpu_raise(cpu, work);
    cpu_spend(cpu, machine->costs.driver_receive);
    packet_deliver(card->network, packet, cpu);
}

/* The handler takes every frame that has arrived. While earlier ones still wait for input, the
 * new ones join them without the cost of another interrupt. */
static void run_handler(Card *card)
{
    packet_list_move(&card->taken, &card->arrived);
    card->interrupt_unpaid |= !card->input.raised;
    cpu_interrupt(&card->host->cpus[0], &card->input);
}

static void handle_interrupt(Event *event)
{
    run_handler(OWNER_OF(event, Card, handler));
}

/* The throttle is a least gap between interrupts, shared by arrivals and completions. */
static void ask_for_interrupt(Card *card)
{
    if (card->interrupts_at_once) {
        run_handler(card);
        return;
    }
    if (event_pending(&card->handler))
        return;
    EventQueue *queue = card->host->queue;
    const CardModel *model = card->model;
    card->last_interrupt = greatest(queue->now, card->last_interrupt + model->interrupts.min_gap);
    SimTime latency = model->interrupts.latency;
    if (model->interrupts.jitter > 0)
        latency += random_between(&card->jitter, 0, model->interrupts.jitter);
    event_schedule(queue, &card->handler, card->last_interrupt + latency);
}

void card_receive(Card *card, Packet *packet)
{
    if (ledger_wants(card->network->ledger, RECORD_ARRIVED))
        packet_record(packet, RECORD_ARRIVED, REASON_NONE, packet->arrives);
    packet_list_add(&card->arrived, packet);
    ask_for_interrupt(card);
}

static void report_completions(Event *event)
{
    Card *card = OWNER_OF(event, Card, completion_delay);
    card->reported = card->completed;
    ask_for_interrupt(card);
}

/* A driver asks to hear of every Nth frame, and of the last that it queued (eepro100, 3c59x). */
static void complete_frame(Event *event)
{
    Card *card = OWNER_OF(event, Card, completion);
    EventQueue *queue = card->host->queue;
    bool more = ++card->completed < card->sent.count;
    if (more)
        event_schedule(queue, event, RING_AT(&card->sent, SentFrame, card->completed)->left);
    if (++card->since_batch < card->model->interrupts.completion_batch && more)
        return;
    card->since_batch = 0;
    event_schedule_by(queue, &card->completion_delay,
                      queue->now + card->model->interrupts.completion_delay);
}

static void await_completion(Card *card, Endpoint *from, int32_t charge, SimTime left)
{
    *RING_PUSH(&card->sent, SentFrame) = (SentFrame){left, from, from->generation, charge};
    if (!event_pending(&card->completion))
        event_schedule(card->host->queue, &card->completion, left);
}

void card_note_departure(Card *card, const Packet *frame, SimTime time)
{
    if (packet_is_stale(frame))
        return;
    Endpoint *from = frame->to->peer;
    if (--from->in_own_fair_queue == 0)
        from->last_leaves = time;
    if (frame->held_charge > 0 || card->model->interrupts.on_completion)
        await_completion(card, from, frame->held_charge, time);
    if (from->hooks->departs)
        from->hooks->departs(from, frame->id, time);
}

/* Other flows' frames may yet go first, so it is not known when this one leaves. */
static void queue_fairly(Endpoint *from, Packet *frame, Reason reason, SimTime now, SimTime ready)
{
    from->in_own_fair_queue++;
    from->last_leaves = TIME_NEVER;
    frame->arrives = ready;
    packet_note_sent(from, frame, reason, now);
    transit_join_fair_queue(from->card->wire, frame, ready);
}

static void send_frame(Endpoint *from, Packet *frame, Reason reason, SimTime now)
{
    Card *card = from->card;
    SimTime ready = now + card->model->frames.send_latency;
    if (G_UNLIKELY(card->wire->fair)) {
        queue_fairly(from, frame, reason, now, ready);
        return;
    }
    Reason drop = wire_send(card->wire, frame, ready);
    from->last_leaves = card->wire->free_at;
    from->last_arrives = greatest(from->last_arrives, frame->arrives);
    packet_note_sent(from, frame, reason, now);
    if (frame->held_charge > 0 || card->model->interrupts.on_completion)
        await_completion(card, from, frame->held_charge, card->wire->free_at);
    if (drop != REASON_NONE)
        packet_note_drop(frame, drop, now);
    if (drop == REASON_DROP_QUEUE)
        packet_free(card->network, frame);
}

/* PSH, FIN and the charge stay with the last frame. */
static Packet *cut_first_frame(Network *network, Packet *packet)
{
    Packet *frame = packet_new(network);
    *frame = *packet;
    frame->length = packet->segment_size;
    frame->flags &= ~(TCP_PSH | TCP_FIN);
    frame->held_charge = 0;
    packet->seq += frame->length;
    packet->length -= frame->length;
    return frame;
}

void card_send(Endpoint *from, Packet *packet, Reason reason, Cpu *cpu)
{
    Card *card = from->card;
    SimTime cost = cpu->host->machine.costs.driver_send;
    cpu_spend(cpu, cost);
    packet->charge = 0;
    while (packet->length > packet->segment_size) {
        send_frame(from, cut_first_frame(card->network, packet), reason, cpu->clock);
        if (!card->model->offload.segmentation)
            cpu_spend(cpu, cost);
    }
    packet->segment_size = packet->length;
    send_frame(from, packet, reason, cpu->clock);
}

void card_init(Card *card, Host *host, Network *network, Hop hop)
{
    const Scenario *scenario = network->scenario;
    const LinkSpec *link = &scenario->links[hop.link];
    const HostSpec *spec = &scenario->hosts[link->nodes[hop.from]];
    const CardModel *model = &spec->card;
    *card = (Card){
        .host = host,
        .network = network,
        .model = model,
        .wire = network_wire(network, hop),
        .is_virtual =
            spec->kernel.memory.virtual_card && !spec->card_name && model->frames.copy_break == 0,
        .interrupts_at_once = model->interrupts.min_gap == 0 && model->interrupts.latency == 0 &&
                              model->interrupts.jitter == 0,
        .input.run = take_one_in,
        .handler.fire = handle_interrupt,
        .last_interrupt = -model->interrupts.min_gap,
        .completion.fire = complete_frame,
        .completion_delay.fire = report_completions,
        .jitter = random_stream(scenario->seed, "interrupt", link->name, hop.from),
    };
    card->wire->sender = card;
    network_wire(network, (Hop){hop.link, 1 - hop.from})->receiver = card;
}

void card_clear(Card *card)
{
    ring_clear(&card->sent);
    random_stream_clear(&card->jitter);
}

bool card_is_quiet(const Card *card)
{
    return !card->arrived.first && !card->taken.first && card->sent.count == 0;
}
