#include "diagnose/rebuild/draft.h"

#include <math.h>

#include "base/text/json_text.h"
#include "diagnose/rebuild/assumptions.h"
#include "diagnose/rebuild/fold.h"

enum {
    MOST_CPUS = 64,
    LEAST_MSS = 48,
    LEAST_MTU = 128,
    MOST_MTU = 65535,
};

#define CONNECTION "connection"

static const char *host_name(const Evidence *evidence, Side side)
{
    if (evidence->captured->on_loopback)
        return "host";
    return side == SIDE_CLIENT ? "client-host" : "server-host";
}

static cJSON *member(cJSON *object, const char *key)
{
    cJSON *found = cJSON_GetObjectItem(object, key);
    return found ? found : cJSON_AddObjectToObject(object, key);
}

static void set_sysctl(cJSON *host, const char *name, int64_t value)
{
    cJSON_DeleteItemFromObject(member(host, "sysctl"), name);
    cJSON_AddNumberToObject(member(host, "sysctl"), name, (double)value);
}

static void add_sysctls(cJSON *host, const Evidence *evidence, const EndGuess *end, Side side)
{
    const KernelModel *model = &end->kernel->model;
    const Greeting *own = &evidence->captured->greetings[side];
    const SynOptions may_name = captured_free_options(evidence->captured, side);
    if (own->seen && !own->options_cut) {
        if (own->window_scale == NO_WINDOW_SCALE && may_name.window_scale)
            set_sysctl(host, "net.ipv4.tcp_window_scaling", 0);
        if (!own->timestamps && may_name.timestamps)
            set_sysctl(host, "net.ipv4.tcp_timestamps", 0);
        if (!own->sack_permitted && may_name.sack_permitted)
            set_sysctl(host, "net.ipv4.tcp_sack", 0);
    }
    if (end->options.given & OPTION_RCVBUF && end->options.rcvbuf > model->buffers.receive_max)
        set_sysctl(host, "net.core.rmem_max", end->options.rcvbuf);
    if (end->options.given & OPTION_SNDBUF && end->options.sndbuf > model->buffers.send_max)
        set_sysctl(host, "net.core.wmem_max", end->options.sndbuf);
    if (end->keeps_cwnd)
        set_sysctl(host, "net.ipv4.tcp_slow_start_after_idle", 0);
}

/* What gives the simulated segments the captured size. */
static int mtu_of(const Evidence *evidence, const Guess *guess)
{
    const CapturedConnection *captured = evidence->captured;
    bool timestamps = true;
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
        const Greeting *syn = &captured->greetings[side];
        const KernelChoice *kernel = guess->ends[side].kernel;
        timestamps &= kernel->model.options.timestamps &&
                      !(kernel->has_sysctls && syn->seen && !syn->options_cut && !syn->timestamps);
    }
    int mss = captured->path[busier_side(&captured->excerpt.tally)].mss;
    return CLAMP(mss + captured_header_bytes(captured) + (timestamps ? TIMESTAMP_BYTES : 0),
                 LEAST_MTU, MOST_MTU);
}

static cJSON *overridden(cJSON *host, const char *group)
{
    return member(member(member(host, "overrides"), "kernel"), group);
}

/* A small stack's sizes are fixed when it is built, and each port has its own. */
static void add_sizes_of_port(cJSON *host, const CapturedConnection *captured, Side side)
{
    const Greeting *syn = &captured->greetings[side];
    int64_t in_flight = MAX(captured->excerpt.most_in_flight[side], 2 * (int64_t)syn->mss);
    cJSON_AddNumberToObject(overridden(host, "mss"), "max", MAX(syn->mss, LEAST_MSS));
    cJSON_AddNumberToObject(overridden(host, "buffers"), "send_default",
                            (double)MIN(in_flight, G_MAXUINT16));
    cJSON_AddNumberToObject(overridden(host, "buffers"), "receive_default", MAX(syn->window, 1));
}

static void add_host(cJSON *hosts, const Evidence *evidence, const Guess *guess, Side side)
{
    const EndGuess *end = &guess->ends[side];
    cJSON *host = member(hosts, host_name(evidence, side));
    if (!host->child) {
        int processes = evidence->clients * (evidence->captured->on_loopback ? 2 : 1);
        cJSON_AddStringToObject(host, "kernel", end->kernel->name);
        if (processes > 1)
            cJSON_AddNumberToObject(host, "cpus", MIN(processes, MOST_CPUS));
        int mtu = mtu_of(evidence, guess);
        if (evidence->captured->on_loopback && evidence->captured->greetings[side].mss > 0 &&
            mtu != MIN(end->kernel->model.loopback.mtu, MOST_MTU))
            cJSON_AddNumberToObject(host, "loopback_mtu", mtu);
        if (end->kernel->model.mss.max > 0 && evidence->captured->greetings[side].mss > 0)
            add_sizes_of_port(host, evidence->captured, side);
    }
    if (end->kernel->has_sysctls)
        add_sysctls(host, evidence, end, side);
    if (end->ack_delay > 0 && !overridden(host, "ack")->child) {
        cJSON *ack = overridden(host, "ack");
        cJSON_AddItemToObject(ack, "delay", rounded_quantity(end->ack_delay, UNIT_TIME));
        if (end->kernel->model.ack.max_delay > 0 &&
            end->kernel->model.ack.max_delay < end->ack_delay)
            cJSON_AddItemToObject(ack, "max_delay", rounded_quantity(end->ack_delay, UNIT_TIME));
    }
}

static double rounded_share(double share)
{
    return ceil(share * 1e5) / 1e5;
}

static void add_link(cJSON *root, const Evidence *evidence, const Guess *guess)
{
    cJSON *link = member(member(root, "links"), "path");
    const char *hosts[] = {host_name(evidence, SIDE_CLIENT), host_name(evidence, SIDE_SERVER)};
    cJSON_AddItemToObject(link, "between", cJSON_CreateStringArray(hosts, 2));
    cJSON_AddItemToObject(link, "rate", rounded_quantity(guess->bits_per_s, UNIT_RATE));
    cJSON_AddItemToObject(link, "delay", rounded_quantity(guess->delay, UNIT_TIME));
    cJSON_AddNumberToObject(link, "mtu", mtu_of(evidence, guess));
    if (guess->queue > 0)
        cJSON_AddNumberToObject(link, "queue", (double)guess->queue);
    if (guess->loss > 0)
        cJSON_AddNumberToObject(link, "loss", rounded_share(guess->loss));
    if (guess->reorder > 0) {
        cJSON_AddNumberToObject(link, "reorder", rounded_share(guess->reorder));
        cJSON_AddItemToObject(link, "reorder_delay",
                              rounded_quantity(guess->reorder_delay, UNIT_TIME));
    }
    if (guess->loss > 0 || guess->reorder > 0)
        cJSON_AddNumberToObject(root, "seed", guess->seed);
}

static void add_process(cJSON *root, const Evidence *evidence, const Guess *guess, Side side,
                        const GArray *actions, cJSON *sequences)
{
    bool serves = side == SIDE_SERVER && evidence->shared_server;
    /* A sleep that lasts whole ticks could not give the captured pause. */
    bool may_sleep = !serves && guess->ends[side].kernel->model.clock.precise_sleep;
    const FoldStyle style = {.name = side_name(side),
                             .mark = side == SIDE_CLIENT ? "exchange" : NULL,
                             .least_sleep = may_sleep ? TIME_MS : TIME_NEVER};
    cJSON *steps = fold_actions(actions, &style, sequences);
    /* A close would release what Nagle or a cork holds of a last write. After many rounds that is
     * of no account. */
    const SocketOptions *options = &guess->ends[side].options;
    const cJSON *last = cJSON_GetArrayItem(steps, cJSON_GetArraySize(steps) - 1);
    const CapturedConnection *captured = evidence->captured;
    bool stays_open = (options->given & OPTION_CORK && options->cork) ||
                      (!captured->is_traced && !captured->habits[side].closes_first);
    bool ends_in_write =
        actions->len > 0 && g_array_index(actions, Action, actions->len - 1).kind == ACTION_WRITE;
    if (stays_open && ends_in_write && !cJSON_HasObjectItem(last, "repeat"))
        cJSON_AddStringToObject(json_add_list_object(steps), "read", "all");
    cJSON *process = member(member(root, "processes"), side_name(side));
    cJSON_AddStringToObject(process, "host", host_name(evidence, side));
    if (serves) {
        cJSON_AddTrueToObject(process, "background");
        cJSON *loop = json_add_list_object(cJSON_AddArrayToObject(process, "program"));
        cJSON_AddStringToObject(loop, "serve", CONNECTION);
        cJSON_AddItemToObject(loop, "do", steps);
        return;
    }
    if (evidence->clients > 1)
        cJSON_AddNumberToObject(process, "copies", evidence->clients);
    cJSON_AddItemToObject(process, "program", steps);
}

static bool is_endless(const Dialogue *dialogue)
{
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
        if (dialogue_last(dialogue, side) && dialogue_last(dialogue, side)->endless)
            return true;
    }
    return false;
}

SimTime expected_duration(const Evidence *evidence)
{
    const Tally *tally = &evidence->captured->excerpt.tally;
    double bytes = (double)dialogue_written(evidence->dialogue);
    return (SimTime)((double)tally->duration * MIN(bytes / (double)MAX(tally_bytes(tally), 1), 1));
}

static void add_body(cJSON *root, const Evidence *evidence, const Guess *guess)
{
    const CapturedConnection *captured = evidence->captured;
    g_autoptr(Dialogue) dialogue = guess_dialogue(evidence, guess);
    if (is_endless(dialogue)) {
        SimTime duration = expected_duration(evidence) + captured_round_trip(captured);
        cJSON_AddItemToObject(root, "duration",
                              rounded_quantity(MAX(duration, TIME_MS), UNIT_TIME));
    } else if (expected_duration(evidence) > 600 * TIME_S) {
        cJSON_AddItemToObject(root, "duration",
                              rounded_quantity(4 * expected_duration(evidence), UNIT_TIME));
    }
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++)
        add_host(member(root, "hosts"), evidence, guess, side);
    if (!captured->on_loopback)
        add_link(root, evidence, guess);
    cJSON *connection = member(member(root, "connections"), CONNECTION);
    if (captured->ends->ip_version == 6)
        cJSON_AddNumberToObject(connection, "ip", 6);
    cJSON *sequences = cJSON_CreateObject();
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
        cJSON *end = member(connection, side_name(side));
        cJSON_AddStringToObject(end, "process", side_name(side));
        SocketOptions early = guess->ends[side].options;
        if (guess->ends[side].late_rcvbuf)
            early.given &= ~OPTION_RCVBUF;
        add_socket_options(end, &early);
        add_process(root, evidence, guess, side, dialogue->parties[side].actions, sequences);
    }
    if (sequences->child)
        cJSON_AddItemToObject(root, "sequences", sequences);
    else
        cJSON_Delete(sequences);
}

cJSON *draft_scenario(const Evidence *evidence, const Guess *guess)
{
    cJSON *root = cJSON_CreateObject();
    add_body(root, evidence, guess);
    return root;
}

/* The program's only step, if that is a counted loop. */
static cJSON *only_loop(cJSON *root, Side side)
{
    cJSON *process = member(member(root, "processes"), side_name(side));
    cJSON *step = cJSON_GetObjectItem(process, "program")->child;
    if (cJSON_HasObjectItem(step, "serve"))
        step = cJSON_GetObjectItem(step, "do")->child;
    return step && !step->next && cJSON_IsNumber(cJSON_GetObjectItem(step, "repeat")) ? step : NULL;
}

static void name_the_rounds(cJSON *root)
{
    cJSON *loops[] = {only_loop(root, SIDE_CLIENT), only_loop(root, SIDE_SERVER)};
    if (!loops[0] || !loops[1] || !cJSON_Compare(loops[0]->child, loops[1]->child, true) ||
        cJSON_HasObjectItem(root, "duration")) {
        cJSON_DeleteItemFromObject(root, "params");
        return;
    }
    cJSON_AddNumberToObject(member(root, "params"), DRAFT_ROUNDS, loops[0]->child->valuedouble);
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++)
        cJSON_ReplaceItemInObject(loops[side], "repeat", cJSON_CreateString("$" DRAFT_ROUNDS));
}

int64_t draft_rounds(const cJSON *draft)
{
    const cJSON *rounds = cJSON_GetObjectItem(cJSON_GetObjectItem(draft, "params"), DRAFT_ROUNDS);
    return rounds ? (int64_t)rounds->valuedouble : 0;
}

cJSON *draft_annotated(const Evidence *evidence, const Guess *guess, bool fits)
{
    cJSON *root = cJSON_CreateObject();
    cJSON_AddNumberToObject(root, "format", 1);
    cJSON_AddStringToObject(root, "title", "Rebuilt by stallsim diagnose");
    if (!fits)
        cJSON_AddStringToObject(root, "description",
                                "This is the nearest that was found. It does not behave as the "
                                "real connection did.");
    cJSON_AddItemToObject(root, "assumptions", assumptions_of(evidence, guess));
    cJSON_AddObjectToObject(root, "params");
    add_body(root, evidence, guess);
    name_the_rounds(root);
    return root;
}
