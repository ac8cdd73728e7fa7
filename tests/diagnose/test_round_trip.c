/* Draws a scenario, captures its run at either end, and sets `diagnose` beside `explain`. */
#include "diagnose/packets.h"
#include "scenario/models/catalogue.h"
#include "support/dice.h"

enum {
    CLIENT,
    SERVER
};

typedef struct Sketch {
    GRand *dice;
    char *kernel;
    bool is_linux;
    int round_trip_us; /* 0 within one host */
    int loss_permille;
    GString *socket[2];
    GString *round[2]; /* the steps of each end's loop */
} Sketch;

static void draw_message(Sketch *sketch, int sender, int parts)
{
    int total = 0;
    for (int part = 0; part < parts; part++) {
        int size = spread(sketch->dice, 4, chance(sketch->dice, 70) ? 1400 : 20000);
        g_string_append_printf(sketch->round[sender], "{'write': %d},", size);
        total += size;
    }
    g_string_append_printf(sketch->round[!sender], "{'read': %d},", total);
}

static void draw_exchange(Sketch *sketch)
{
    int splitter = chance(sketch->dice, 60) ? between(sketch->dice, CLIENT, SERVER) : -1;
    int parts = between(sketch->dice, 2, 3);
    draw_message(sketch, CLIENT, splitter == CLIENT ? parts : 1);
    if (chance(sketch->dice, 40))
        g_string_append_printf(sketch->round[SERVER], "{'compute': '%dus'},",
                               spread(sketch->dice, 50, 60000));
    draw_message(sketch, SERVER, splitter == SERVER ? parts : 1);
    g_string_append(sketch->round[CLIENT], "{'mark': 'round'},");
    if (chance(sketch->dice, 30))
        g_string_append_printf(sketch->round[CLIENT], "{'sleep': '%dms'},",
                               spread(sketch->dice, 1, 300));
    for (int side = CLIENT; side <= SERVER; side++) {
        if (chance(sketch->dice, 20))
            g_string_append(sketch->socket[side], "'nodelay': true,");
        else if (sketch->is_linux && chance(sketch->dice, 8))
            g_string_append(sketch->socket[side], "'cork': true,");
    }
}

static void draw_stream(Sketch *sketch)
{
    int sender = between(sketch->dice, CLIENT, SERVER);
    g_string_append_printf(sketch->round[sender], "{'write': %d},",
                           spread(sketch->dice, 512, 131072));
    g_string_append_printf(sketch->round[!sender], "{'recv': %d},",
                           spread(sketch->dice, 4096, 65536));
    if (chance(sketch->dice, 20))
        g_string_append_printf(sketch->round[!sender], "{'sleep': '%dms'},",
                               spread(sketch->dice, 1, 80));
    if (chance(sketch->dice, 50))
        g_string_append_printf(sketch->socket[sender], "'sndbuf': %d,",
                               spread(sketch->dice, 1024, 65536));
    if (chance(sketch->dice, 40))
        g_string_append_printf(sketch->socket[!sender], "'rcvbuf': %d,",
                               spread(sketch->dice, 1024, 65536));
}

static char *text_of(Sketch *sketch)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "{'duration': '6s', 'hosts': {'server': {'kernel': '%s'},",
                    sketch->kernel);
    if (sketch->round_trip_us > 0)
        g_string_append_printf(
            text,
            "'client': {'kernel': '%s'}}, 'links': {'wire': {'between': ['client', "
            "'server'], 'rate': '%dMbit/s', 'delay': '%dus', 'loss': '%d / 1000'}",
            sketch->kernel, spread(sketch->dice, 5, 100), sketch->round_trip_us / 2,
            sketch->loss_permille);
    g_string_append_printf(
        text,
        "}, 'connections': {'c': {'client': {'process': 'a', %s}, 'server': {'process': 'b', %s}}},"
        "'processes': {'a': {'host': '%s', 'program': [{'repeat': 3000, 'do': [%s]}]},"
        "'b': {'host': 'server', 'program': [{'repeat': 3000, 'do': [%s]}]}}}",
        sketch->socket[CLIENT]->str, sketch->socket[SERVER]->str,
        sketch->round_trip_us > 0 ? "client" : "server", sketch->round[CLIENT]->str,
        sketch->round[SERVER]->str);
    return g_strdelimit(g_string_free(text, FALSE), "'", '"');
}

/* The kernels take turns. Sets `host` to where the capture is taken. */
static char *draw_scenario(uint32_t number, const char **host)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(number);
    g_autoptr(GPtrArray) kernels = catalogue_list(BUILTIN_KERNEL);
    g_autoptr(GString) client = g_string_new(NULL);
    g_autoptr(GString) server = g_string_new(NULL);
    g_autoptr(GString) client_round = g_string_new(NULL);
    g_autoptr(GString) server_round = g_string_new(NULL);
    Sketch sketch = {.dice = dice,
                     .kernel = ((Builtin *)kernels->pdata[number % kernels->len])->name,
                     .socket = {client, server},
                     .round = {client_round, server_round}};
    sketch.is_linux = g_str_has_prefix(sketch.kernel, "linux") && !strstr(sketch.kernel, "-2.1");
    if (chance(sketch.dice, 70)) {
        sketch.round_trip_us = spread(sketch.dice, 200, 100000);
        sketch.loss_permille = chance(sketch.dice, 15) ? spread(sketch.dice, 5, 50) : 0;
    }
    (chance(sketch.dice, 70) ? draw_exchange : draw_stream)(&sketch);
    *host = sketch.round_trip_us > 0 && chance(sketch.dice, 50) ? "client" : "server";
    return text_of(&sketch);
}

static const char *cause_in(Outcome *outcome)
{
    const char *cause = cJSON_GetStringValue(json_at(outcome_json(outcome), "main_cause"));
    return cause ? cause : "none";
}

static bool agrees(uint32_t number)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    const char *host;
    g_autofree char *text = draw_scenario(number, &host);
    temp_write(folder, "drawn.json", text);
    g_autoptr(Outcome) run = STALLSIM_IN(folder, "run", "drawn.json", "--pcap=drawn.pcap",
                                         "--pcap-snaplen=128", "--pcap-at", host);
    assert_status(run, 0);
    g_autoptr(Outcome) explained = STALLSIM_IN(folder, "explain", "drawn.json", "--json");
    g_autoptr(Outcome) diagnosed = STALLSIM_IN(folder, "diagnose", "drawn.pcap", "--json");
    if (g_str_equal(cause_in(explained), cause_in(diagnosed)))
        return true;
    g_test_message("draw %u at the %s: explain says %s and diagnose %s: %s", number, host,
                   cause_in(explained), cause_in(diagnosed), text);
    return false;
}

TEST(round_trip, finds_the_cause_that_explain_does)
{
    assert_draws_agree(agrees, 60, 95);
}
