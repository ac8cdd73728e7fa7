/* The pieces are JSON with ' for its quotes and a comma after every value. Make one draw a
 * statement: compilers differ in the order in which they evaluate arguments. */
#include "explain/plant.h"

#include <stdbool.h>

#include "support/dice.h"

enum {
    CLIENT,
    SERVER
};

/* A client that asks a server, and is healthy until a fault is planted. */
typedef struct Plot {
    GRand *dice;
    const char *kernel;
    int round_trip_us; /* 0 within one host */
    int mbit_per_s;
    int sizes[2];      /* of each end's message */
    int first_part[2]; /* of a message that is written in two, or 0 */
    int rounds;        /* 0 for as many as `seconds` hold */
    int seconds;
    int think_ms;
    int work_us;
    int clients; /* above 1, each request has a connection of its own */
    bool has_mark;
    GString *host[2];
    GString *socket[2];
    GString *link;
    const char *group;
} Plot;

static void draw_healthy(Plot *plot)
{
    static const char *const kernels[] = {"linux-6.1", "linux-6.12", "linux-7.3"};
    plot->kernel = kernels[between(plot->dice, 0, G_N_ELEMENTS(kernels) - 1)];
    plot->round_trip_us = chance(plot->dice, 60) ? spread(plot->dice, 100, 20000) : 0;
    plot->mbit_per_s = spread(plot->dice, 100, 1000);
    plot->sizes[CLIENT] = spread(plot->dice, 20, 1400);
    plot->sizes[SERVER] = spread(plot->dice, 20, 1400);
    plot->rounds = chance(plot->dice, 30) ? 0 : spread(plot->dice, 30, 300);
    plot->think_ms = chance(plot->dice, 50) ? spread(plot->dice, 1, 1000) : 0;
    plot->work_us = chance(plot->dice, 50) ? spread(plot->dice, 10, 500) : 0;
    plot->seconds = plot->think_ms ? 10 + plot->think_ms / 10 : 3;
    plot->clients = 1;
    plot->has_mark = chance(plot->dice, 85);
}

/* Returns the side that sends it. */
static int draw_transfer(Plot *plot, int least_ms, int most_ms, int bytes)
{
    int sender = between(plot->dice, CLIENT, SERVER);
    plot->round_trip_us = 1000 * spread(plot->dice, least_ms, most_ms);
    plot->sizes[sender] = spread(plot->dice, bytes, 2 * bytes);
    plot->rounds = between(plot->dice, 2, 4);
    plot->think_ms = MIN(plot->think_ms, 100);
    g_string_append(plot->link, "'queue': 10000,");
    return sender;
}

static void plant_split_write(Plot *plot)
{
    static const char *const older[] = {"linux-2.4.16", "linux-2.6.17", "bsd-4.4"};
    int side = between(plot->dice, CLIENT, SERVER);
    plot->first_part[side] = between(plot->dice, 1, plot->sizes[side] / 2);
    if (chance(plot->dice, 25))
        plot->kernel = older[between(plot->dice, 0, G_N_ELEMENTS(older) - 1)];
    /* Linux waits for a reply to carry the ACK only if the last one came promptly. */
    if (side == SERVER)
        plot->think_ms = MIN(plot->think_ms, 20);
}

static void plant_small_buffer(Plot *plot)
{
    int sender = draw_transfer(plot, 10, 100, 1000000);
    bool sends = chance(plot->dice, 50);
    g_string_append_printf(plot->socket[sends ? sender : !sender], "'%s': %d,",
                           sends ? "sndbuf" : "rcvbuf", spread(plot->dice, 8000, 32000));
}

static void plant_cap(Plot *plot)
{
    int sender = draw_transfer(plot, 80, 200, 8000000);
    bool sends = chance(plot->dice, 50);
    int side = sends ? sender : !sender;
    plot->mbit_per_s = MAX(plot->mbit_per_s, 300);
    g_string_append_printf(plot->socket[side], "'%s': '8M',", sends ? "sndbuf" : "rcvbuf");
    g_string_append_printf(plot->host[side], "'sysctl': {'net.core.%cmem_max': 212992},",
                           sends ? 'w' : 'r');
}

static void plant_idle_restart(Plot *plot)
{
    draw_transfer(plot, 30, 200, spread(plot->dice, 60000, 200000));
    plot->think_ms = spread(plot->dice, 1000, 5000);
    plot->rounds = between(plot->dice, 15, 30);
}

static void plant_no_scaling(Plot *plot)
{
    draw_transfer(plot, 40, 200, 3000000);
    g_string_append(plot->host[between(plot->dice, CLIENT, SERVER)],
                    "'sysctl': {'net.ipv4.tcp_window_scaling': 0},");
}

static void plant_loss(Plot *plot)
{
    draw_transfer(plot, 10, 80, 1000000);
    g_string_append_printf(plot->link, "'loss': '%d / 1000',", spread(plot->dice, 10, 40));
}

static void plant_backlog(Plot *plot)
{
    int backlog = spread(plot->dice, 2, 16);
    plot->clients = backlog * between(plot->dice, 3, 5);
    plot->rounds = between(plot->dice, 3, 6);
    plot->work_us = spread(plot->dice, 500, 3000);
    plot->think_ms = MIN(plot->think_ms, 50);
    plot->round_trip_us = MIN(plot->round_trip_us, 1000);
    plot->has_mark = true;
    if (chance(plot->dice, 70))
        g_string_append_printf(plot->socket[SERVER], "'listener': {'backlog': %d},", backlog);
    else
        g_string_append_printf(plot->host[SERVER], "'sysctl': {'net.core.somaxconn': %d},",
                               backlog);
}

static void plant_quota(Plot *plot)
{
    plot->work_us = spread(plot->dice, 5000, 20000);
    plot->think_ms = MIN(plot->think_ms, 2);
    plot->round_trip_us = MIN(plot->round_trip_us, 2000);
    plot->group = "'group': 'pod',";
    g_string_append_printf(plot->host[SERVER],
                           "'groups': {'pod': {'quota': '%dms', 'period': '100ms'}},",
                           between(plot->dice, 10, 35));
}

static void plant(Plot *plot, Fault fault)
{
    static void (*const planters[FAULT_COUNT])(Plot *) = {[FAULT_SPLIT_WRITE] = plant_split_write,
                                                          [FAULT_SMALL_BUFFER] = plant_small_buffer,
                                                          [FAULT_CAP] = plant_cap,
                                                          [FAULT_IDLE_RESTART] = plant_idle_restart,
                                                          [FAULT_NO_SCALING] = plant_no_scaling,
                                                          [FAULT_LOSS] = plant_loss,
                                                          [FAULT_BACKLOG] = plant_backlog,
                                                          [FAULT_QUOTA] = plant_quota};
    if (fault == FAULT_CORK)
        g_string_append(plot->socket[between(plot->dice, CLIENT, SERVER)], "'cork': true,");
    else if (fault == FAULT_SLOW_APPLICATION)
        plot->work_us = 2 * plot->round_trip_us + spread(plot->dice, 5000, 200000);
    else if (fault != FAULT_NONE)
        planters[fault](plot);
}

static void put_write(GString *text, const Plot *plot, int side)
{
    if (plot->first_part[side] > 0)
        g_string_append_printf(text, "{'write': %d},", plot->first_part[side]);
    g_string_append_printf(text, "{'write': %d},", plot->sizes[side] - plot->first_part[side]);
}

static void put_client(GString *text, Plot *plot)
{
    bool reconnects = plot->clients > 1;
    g_string_append_printf(text, "'app': {'host': '%s', 'copies': %d, 'program': [",
                           plot->round_trip_us ? "near" : "far", plot->clients);
    if (chance(plot->dice, 30))
        g_string_append(text, "{'mark': 'begin'},");
    if (plot->rounds > 0)
        g_string_append_printf(text, "{'repeat': %d, 'do': [", plot->rounds);
    else
        g_string_append(text, "{'repeat': 'forever', 'do': [");
    if (plot->has_mark && (reconnects || chance(plot->dice, 40)))
        g_string_append(text, "{'start': 'request'},");
    g_string_append(text, reconnects ? "{'connect': true}," : "");
    put_write(text, plot, CLIENT);
    g_string_append_printf(text, "{'read': %d}, %s%s", plot->sizes[SERVER],
                           plot->has_mark ? "{'mark': 'request'}," : "",
                           reconnects ? "{'close': true}," : "");
    if (plot->think_ms > 0)
        g_string_append_printf(text, "{'sleep': '%dms'},", plot->think_ms);
    g_string_append(text, "]}]},");
}

static void put_server(GString *text, Plot *plot)
{
    bool reconnects = plot->clients > 1;
    g_string_append_printf(text,
                           "'daemon': {'host': 'far', 'background': true, %s 'program': "
                           "[{'repeat': 'forever', 'do': [%s{'read': %d}, {'compute': '%dus'},",
                           plot->group ? plot->group : "", reconnects ? "{'accept': true}," : "",
                           plot->sizes[CLIENT], plot->work_us);
    put_write(text, plot, SERVER);
    g_string_append(text, plot->has_mark && chance(plot->dice, 30) ? "{'mark': 'served'}," : "");
    g_string_append(text, reconnects ? "{'close': true}]}]}," : "]}]},");
}

static void put_bystanders(GString *text, Plot *plot, bool has_heartbeat)
{
    if (has_heartbeat)
        g_string_append_printf(
            text,
            "'pinger': {'host': 'far', 'background': true, 'program': [{'repeat': 'forever', 'do': "
            "[{'write': 1}, {'read': 1}, {'mark': 'beat'}, {'sleep': '%dms'}]}]},"
            "'ponger': {'host': 'far', 'background': true, 'program': [{'repeat': 'forever', 'do': "
            "[{'read': 1}, {'write': 1}]}]},",
            spread(plot->dice, 20, 1000));
    if (chance(plot->dice, 30))
        g_string_append(
            text,
            "'cron': {'host': 'far', 'background': true, 'program': [{'repeat': "
            "'forever', 'do': [{'compute': '200us'}, {'mark': 'job'}, {'sleep': '50ms'}]}]},");
}

static char *text_of(Plot *plot)
{
    bool has_heartbeat = chance(plot->dice, 40);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "{'duration': '%ds', 'hosts': {'far': {'kernel': '%s', 'cpus': 2, %s},",
                    plot->rounds ? 3600 : plot->seconds, plot->kernel, plot->host[SERVER]->str);
    if (plot->round_trip_us > 0)
        g_string_append_printf(
            text,
            "'near': {'kernel': '%s', 'cpus': 2, %s}}, 'links': {'path': {'between': "
            "['near', 'far'], 'rate': '%dMbit/s', 'delay': '%dus', %s},",
            plot->kernel, plot->host[CLIENT]->str, plot->mbit_per_s, plot->round_trip_us / 2,
            plot->link->str);
    g_string_append_printf(
        text,
        "}, 'connections': {%s 'c': {'client': {'process': 'app', %s}, 'server': {'process': "
        "'daemon', %s}}}, 'processes': {",
        has_heartbeat
            ? "'beat': {'client': {'process': 'pinger'}, 'server': {'process': 'ponger'}},"
            : "",
        plot->socket[CLIENT]->str, plot->socket[SERVER]->str);
    put_bystanders(text, plot, has_heartbeat);
    put_server(text, plot);
    put_client(text, plot);
    return g_strdelimit(g_string_free(g_string_append(text, "}}"), FALSE), "'", '"');
}

char *plant_fault(Fault fault, uint32_t number)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(number);
    g_autoptr(GString) client_host = g_string_new(NULL);
    g_autoptr(GString) server_host = g_string_new(NULL);
    g_autoptr(GString) client = g_string_new(NULL);
    g_autoptr(GString) server = g_string_new(NULL);
    g_autoptr(GString) link = g_string_new(NULL);
    Plot plot = {
        .dice = dice, .host = {client_host, server_host}, .socket = {client, server}, .link = link};
    draw_healthy(&plot);
    plant(&plot, fault);
    return text_of(&plot);
}
