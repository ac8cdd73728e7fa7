#include "support/injection.h"

#include "sim/tcp/sender.h"
#include "support/script.h"

typedef struct Injection {
    Event due;
    Work input;
    World *world;
    Socket *sender;
    EndpointHooks deaf;
    char **words; /* time, side, length, flags, and then KEY=VALUE */
} Injection;

struct Injector {
    Injection *injections;
    guint count;
};

static void hear_only_the_handshake(Endpoint *endpoint, Packet *packet, Cpu *cpu)
{
    if (socket_of(endpoint)->connected)
        packet_free(endpoint->network, packet);
    else
        tcp_calls.hooks.input(endpoint, packet, cpu);
}

static uint8_t parse_flags(const char *letters)
{
    return TCP_ACK | (strchr(letters, 'P') ? TCP_PSH : 0) | (strchr(letters, 'F') ? TCP_FIN : 0) |
           (strchr(letters, 'S') ? TCP_SYN : 0) | (strchr(letters, 'R') ? TCP_RST : 0);
}

static void parse_sacks(Packet *packet, const char *list)
{
    g_auto(GStrv) ends = g_strsplit_set(list, ",-", 2 * MAX_SACK_BLOCKS);
    for (char **end = ends; end[0] && end[1]; end += 2)
        packet->sacks[packet->sack_count++] =
            (SeqRange){g_ascii_strtoll(end[0], NULL, 10), g_ascii_strtoll(end[1], NULL, 10)};
}

static void set_field(Packet *packet, const char *word)
{
    g_auto(GStrv) parts = g_strsplit(word, "=", 2);
    g_assert_nonnull(parts[1]);
    int64_t value = g_ascii_strtoll(parts[1], NULL, 10);
    if (g_str_equal(parts[0], "seq"))
        packet->seq = value;
    else if (g_str_equal(parts[0], "ack"))
        packet->ack = value;
    else if (g_str_equal(parts[0], "win"))
        packet->window = (int32_t)value;
    else if (g_str_equal(parts[0], "echo"))
        packet->echo = value * TIME_MS;
    else if (g_str_equal(parts[0], "sack"))
        parse_sacks(packet, parts[1]);
    else
        g_error("an injected segment has no field \"%s\"", parts[0]);
}

/* What is not given says nothing new: the next sequence number, and the last ACK and window. */
static void deliver(Work *work, Cpu *cpu)
{
    const Injection *injection = OWNER_OF(work, Injection, input);
    Socket *sender = injection->sender;
    const Tcp *receiver = tcp_of(socket_peer(sender));
    char **words = injection->words;
    sender->cpu = cpu;
    Packet *packet = tcp_new_packet(sender, receiver->receive.nxt,
                                    g_ascii_strtoll(words[2], NULL, 10), parse_flags(words[3]));
    packet->ack = receiver->send.una;
    packet->window = (int32_t)receiver->send.window;
    for (char **word = words + 4; *word; word++)
        set_field(packet, *word);
    packet->to = sender->endpoint.peer;
    packet->generation = sender->endpoint.generation;
    packet->arrives = cpu->clock;
    packet_deliver(sender->endpoint.network, packet, cpu);
}

static void interrupt(Event *event)
{
    Injection *injection = OWNER_OF(event, Injection, due);
    cpu_interrupt(&injection->sender->endpoint.peer->host->cpus[0], &injection->input);
}

/* The connection's sockets exist once time 0 has passed. */
static void stand_in_for_sender(Event *event)
{
    Injection *injection = OWNER_OF(event, Injection, due);
    Side side = injection->words[1][0] == 'C' ? SIDE_CLIENT : SIDE_SERVER;
    injection->sender = injection->world->flows[0].made->ends[side];
    injection->deaf = tcp_calls.hooks;
    injection->deaf.input = hear_only_the_handshake;
    injection->sender->endpoint.hooks = &injection->deaf;
    event->fire = interrupt;
    event_schedule(&injection->world->queue, event,
                   (SimTime)(g_ascii_strtod(injection->words[0], NULL) * TIME_MS));
}

Injector *injector_new(World *world, const GPtrArray *setup)
{
    Injector *injector = g_new(Injector, 1);
    *injector = (Injector){.injections = g_new(Injection, setup->len)};
    for (guint i = 0; i < setup->len; i++) {
        if (!g_str_has_prefix(setup->pdata[i], "inject: "))
            continue;
        Injection *injection = &injector->injections[injector->count++];
        *injection = (Injection){.due.fire = stand_in_for_sender,
                                 .input.run = deliver,
                                 .world = world,
                                 .words = script_words(strchr(setup->pdata[i], ' '))};
        g_assert_cmpuint(g_strv_length(injection->words), >=, 4);
        event_schedule(&world->queue, &injection->due, 1);
        CHECK(skip_sockets(world));
    }
    return injector;
}

void injector_free(Injector *injector)
{
    for (guint i = 0; i < injector->count; i++)
        g_strfreev(injector->injections[i].words);
    g_free(injector->injections);
    g_free(injector);
}
