#include "diagnose/rebuild/fold.h"

#include "base/text/json_text.h"

enum {
    FEWEST_ROUNDS = 4,
    LONGEST_ROUND = 10, /* calls, each with up to three of a table's 32 columns */
    MOST_ALTERNATION = 4,
    LEAST_REPEATS = 3,
    LEAST_ROUNDS_ALONE = 8, /* of equal size, that leave a table for a loop of their own */
    STREAM_WRITE = 65536,
};

/* Pauses that differ by no more than this and a quarter are the same pause. */
#define SCHEDULING_NOISE (200 * TIME_US)

/* An action, with the pause that follows it. */
typedef struct Call {
    Action action;
    int64_t count; /* of successive ones that are alike */
    SimTime pause;
    bool marks;
} Call;

typedef enum {
    FIELD_BYTES,
    FIELD_COUNT,
    FIELD_PAUSE
} Field;

typedef struct Folder {
    const FoldStyle *style;
    const Call *end;
    cJSON *sequences;
    int tables;
} Folder;

/* Successive rounds of `length` calls each, which differ only in their amounts. */
typedef struct Loop {
    const Call *calls;
    int length;
    int rounds;
    cJSON *table; /* once an amount varies */
} Loop;

cJSON *rounded_quantity(int64_t value, Unit unit)
{
    int64_t step = 1;
    while (value / step >= 1000)
        step *= 10;
    g_autofree char *text = units_format((value + step / 2) / step * step, unit);
    return cJSON_CreateString(text);
}

void add_socket_options(cJSON *object, const SocketOptions *options)
{
    if (options->given & OPTION_NODELAY)
        cJSON_AddBoolToObject(object, "nodelay", options->nodelay);
    if (options->given & OPTION_CORK)
        cJSON_AddBoolToObject(object, "cork", options->cork);
    if (options->given & OPTION_QUICKACK)
        cJSON_AddBoolToObject(object, "quickack", options->quickack);
    if (options->given & OPTION_SNDBUF)
        cJSON_AddNumberToObject(object, "sndbuf", (double)options->sndbuf);
    if (options->given & OPTION_RCVBUF)
        cJSON_AddNumberToObject(object, "rcvbuf", (double)options->rcvbuf);
    if (options->given & OPTION_RCVLOWAT)
        cJSON_AddNumberToObject(object, "rcvlowat", (double)options->rcvlowat);
    if (options->given & OPTION_NOTSENT_LOWAT)
        cJSON_AddNumberToObject(object, "notsent_lowat", (double)options->notsent_lowat);
    if (options->given & OPTION_CONGESTION)
        cJSON_AddStringToObject(object, "congestion", congestion_names[options->congestion]);
}

static bool same_shape(const Call *first, const Call *second)
{
    const Action *one = &first->action;
    const Action *other = &second->action;
    return one->kind == other->kind && one->more == other->more && one->waitall == other->waitall &&
           one->endless == other->endless && one->chunk == other->chunk &&
           one->time == other->time && first->marks == second->marks &&
           (one->time == 0 || one->bytes == other->bytes) &&
           options_equal(&one->options, &other->options);
}

static bool same_size(const Call *first, const Call *second)
{
    return first->action.bytes == second->action.bytes && first->count == second->count;
}

static GArray *calls_of(const GArray *actions)
{
    GArray *calls = g_array_new(false, false, sizeof(Call));
    for (guint i = 0; i < actions->len; i++) {
        const Call call = {.action = g_array_index(actions, Action, i), .count = 1};
        if (call.action.kind != ACTION_PAUSE)
            g_array_append_val(calls, call);
        else if (calls->len > 0)
            g_array_index(calls, Call, calls->len - 1).pause += call.action.time;
    }
    return calls;
}

/* A single answer needs no mark: the run's length says it all. A few, such as those of a TLS
 * handshake and one request, are not alike, and count as one piece of work. */
static void mark_answers(GArray *calls)
{
    g_autoptr(GPtrArray) answers = g_ptr_array_new();
    Call *last_read = NULL;
    bool asked = false;
    for (guint i = 0; i <= calls->len; i++) {
        Call *call = i < calls->len ? &g_array_index(calls, Call, i) : NULL;
        if (call && call->action.endless)
            break;
        if (call && call->action.kind == ACTION_READ && asked)
            last_read = call;
        if (call && call->action.kind != ACTION_WRITE)
            continue;
        if (last_read)
            g_ptr_array_add(answers, g_steal_pointer(&last_read));
        asked = true;
    }
    for (guint i = 0; answers->len > 1 && i < answers->len; i++)
        ((Call *)answers->pdata[i])->marks = answers->len >= FEWEST_ROUNDS || i == answers->len - 1;
}

static void count_repeats(GArray *calls)
{
    Call *all = &g_array_index(calls, Call, 0);
    guint kept = 0;
    for (guint i = 0; i < calls->len;) {
        guint count = 1;
        SimTime paused = all[i].pause;
        for (; i + count < calls->len; paused += all[i + count++].pause) {
            const Call *next = &all[i + count];
            SimTime usual = paused / count;
            if (!same_shape(&all[i], next) || !same_size(&all[i], next) ||
                (ABS(next->pause - usual) > usual / 4 + SCHEDULING_NOISE &&
                 i + count + 1 < calls->len))
                break;
        }
        all[kept] = all[i];
        if (count >= LEAST_REPEATS) {
            all[kept].count = count;
            all[kept].pause = paused / (i + count == calls->len ? count - 1 : count);
        }
        i += all[kept++].count;
    }
    g_array_set_size(calls, kept);
}

static int64_t field_of(const Loop *loop, int round, int position, Field field)
{
    const Call *call = &loop->calls[round * loop->length + position];
    if (field == FIELD_PAUSE)
        return call->pause;
    return field == FIELD_BYTES ? call->action.bytes : call->count;
}

/* The mean over the rounds. Returns whether that will do for each of them. */
static bool is_steady(const Folder *folder, const Loop *loop, int position, Field field,
                      int64_t *mean)
{
    /* The pause after the very last call was not seen. */
    const Call *last = &loop->calls[(loop->rounds - 1) * loop->length + position];
    int rounds =
        loop->rounds - (field == FIELD_PAUSE && last + 1 == folder->end && loop->rounds > 1);
    int64_t sum = 0;
    for (int round = 0; round < rounds; round++)
        sum += field_of(loop, round, position, field);
    *mean = sum / rounds;
    int64_t deviation = 0;
    for (int round = 0; round < rounds; round++)
        deviation += ABS(field_of(loop, round, position, field) - *mean);
    return field == FIELD_PAUSE ? deviation / rounds <= *mean / 4 + SCHEDULING_NOISE
                                : deviation == 0;
}

static cJSON *value_of(int64_t amount, Field field)
{
    return field == FIELD_PAUSE ? rounded_quantity(amount, UNIT_TIME)
                                : cJSON_CreateNumber((double)amount);
}

/* A value, or a reference to a column that is added to the loop's table. */
static cJSON *amount_of(const Folder *folder, Loop *loop, int position, Field field,
                        const char *word)
{
    int64_t mean;
    if (is_steady(folder, loop, position, field, &mean))
        return value_of(mean, field);
    if (!loop->table) {
        loop->table = cJSON_CreateObject();
        cJSON_AddArrayToObject(loop->table, "columns");
        cJSON *rows = cJSON_AddArrayToObject(loop->table, "rows");
        for (int round = 0; round < loop->rounds; round++)
            cJSON_AddItemToArray(rows, cJSON_CreateArray());
    }
    g_autofree char *reference = g_strdup_printf("@%s%d", word, position + 1);
    cJSON_AddItemToArray(cJSON_GetObjectItem(loop->table, "columns"),
                         cJSON_CreateString(reference + 1));
    int round = 0;
    for (cJSON *row = cJSON_GetObjectItem(loop->table, "rows")->child; row; row = row->next)
        cJSON_AddItemToArray(row, value_of(field_of(loop, round++, position, field), field));
    return cJSON_CreateString(reference);
}

static cJSON *add_step(cJSON *steps, const char *key, cJSON *value)
{
    cJSON *step = json_add_list_object(steps);
    cJSON_AddItemToObject(step, key, value);
    return step;
}

/* Returns the loop's body. */
static cJSON *add_repeat(cJSON *steps, cJSON *count)
{
    return cJSON_AddArrayToObject(add_step(steps, "repeat", count), "do");
}

static const char *pause_key(const Folder *folder, SimTime pause)
{
    return pause < folder->style->least_sleep ? "compute" : "sleep";
}

static void add_slow_read(const Folder *folder, cJSON *steps, const Action *read)
{
    int64_t chunks = (read->bytes - 1) / read->chunk;
    if (read->endless || chunks > 0) {
        cJSON *body = add_repeat(steps, read->endless ? cJSON_CreateString("forever")
                                                      : cJSON_CreateNumber((double)chunks));
        add_step(body, "read", cJSON_CreateNumber((double)read->chunk));
        add_step(body, pause_key(folder, read->time), rounded_quantity(read->time, UNIT_TIME));
    }
    if (!read->endless)
        add_step(steps, "read", cJSON_CreateNumber((double)(read->bytes - chunks * read->chunk)));
}

static void add_action(const Folder *folder, Loop *loop, int position, cJSON *steps)
{
    const Action *action = &loop->calls[position].action;
    bool writes = action->kind == ACTION_WRITE;
    const char *key = writes ? "write" : "read";
    cJSON *step;
    if (action->kind == ACTION_SET) {
        add_socket_options(cJSON_AddObjectToObject(json_add_list_object(steps), "set"),
                           &action->options);
        return;
    }
    if (!writes && action->chunk > 0 && action->time > 0) {
        add_slow_read(folder, steps, action);
        return;
    }
    if (!action->endless)
        step = add_step(steps, key, amount_of(folder, loop, position, FIELD_BYTES, key));
    else if (writes)
        step = add_step(add_repeat(steps, cJSON_CreateString("forever")), key,
                        cJSON_CreateNumber((double)MIN(action->bytes, STREAM_WRITE)));
    else
        step = add_step(steps, key, cJSON_CreateString("all"));
    if (action->chunk > 0)
        cJSON_AddNumberToObject(step, "chunk", (double)action->chunk);
    if (action->more)
        cJSON_AddTrueToObject(step, "more");
    if (action->polls)
        cJSON_AddTrueToObject(step, "poll");
    if (action->waitall)
        cJSON_AddTrueToObject(step, "waitall");
}

static void add_call(const Folder *folder, Loop *loop, int position, cJSON *steps)
{
    int64_t mean;
    if (!is_steady(folder, loop, position, FIELD_COUNT, &mean) || mean > 1)
        steps = add_repeat(steps, amount_of(folder, loop, position, FIELD_COUNT, "count"));
    add_action(folder, loop, position, steps);
    if (loop->calls[position].marks)
        add_step(steps, "mark", cJSON_CreateString(folder->style->mark));
    is_steady(folder, loop, position, FIELD_PAUSE, &mean);
    if (mean >= 10 * TIME_US)
        add_step(steps, pause_key(folder, mean),
                 amount_of(folder, loop, position, FIELD_PAUSE, "pause"));
}

static void add_loop(Folder *folder, Loop loop, cJSON *steps)
{
    if (loop.rounds < LEAST_REPEATS) {
        for (int i = 0; i < loop.rounds * loop.length; i++)
            add_call(folder, &(Loop){.calls = loop.calls + i, .length = 1, .rounds = 1}, 0, steps);
        return;
    }
    cJSON *body = cJSON_CreateArray();
    for (int position = 0; position < loop.length; position++)
        add_call(folder, &loop, position, body);
    cJSON *step;
    if (loop.table) {
        g_autofree char *name = g_strdup_printf("%s-%d", folder->style->name, ++folder->tables);
        cJSON_AddItemToObject(folder->sequences, name, loop.table);
        step = add_step(steps, "each", cJSON_CreateString(name));
    } else {
        step = add_step(steps, "repeat", cJSON_CreateNumber(loop.rounds));
    }
    cJSON_AddItemToObject(step, "do", body);
}

/* How many rounds of that length, from the first on, are alike. */
static int count_rounds(const Call *calls, const Call *end, int length,
                        bool (*alike)(const Call *, const Call *))
{
    const Call *call = calls + length;
    while (call < end && alike(call, call - length))
        call++;
    return (int)(MIN(call, end) - calls) / length;
}

/* The loop that covers the most calls from here on; at worst, one round of one call. */
static Loop find_loop(const Call *calls, const Call *end)
{
    Loop best = {.calls = calls, .length = 1, .rounds = 1};
    for (int length = 1; length <= LONGEST_ROUND; length++) {
        int rounds = count_rounds(calls, end, length, same_shape);
        if (rounds >= LEAST_REPEATS && rounds * length > best.rounds * best.length + best.length)
            best = (Loop){.calls = calls, .length = length, .rounds = rounds};
    }
    /* Sizes that take turns make a longer round. */
    const Call *stop = calls + (ptrdiff_t)best.rounds * best.length;
    for (int turns = 1; turns <= MOST_ALTERNATION && best.rounds / turns >= LEAST_REPEATS;
         turns++) {
        if (count_rounds(calls, stop, turns * best.length, same_size) == best.rounds / turns)
            return (Loop){
                .calls = calls, .length = turns * best.length, .rounds = best.rounds / turns};
    }
    return best;
}

/* A greeting or a handshake often has the shape of the requests that follow it. */
static void add_loop_in_parts(Folder *folder, Loop loop, cJSON *steps)
{
    const Call *end = loop.calls + (ptrdiff_t)loop.rounds * loop.length;
    Loop varied = {.calls = loop.calls, .length = loop.length};
    for (const Call *next = loop.calls; next < end;) {
        int equal = count_rounds(next, end, loop.length, same_size);
        const Loop alone = {.calls = next, .length = loop.length, .rounds = equal};
        next += (ptrdiff_t)equal * loop.length;
        if (equal < LEAST_ROUNDS_ALONE) {
            varied.rounds += equal;
            continue;
        }
        add_loop(folder, varied, steps);
        add_loop(folder, alone, steps);
        varied = (Loop){.calls = next, .length = loop.length};
    }
    add_loop(folder, varied, steps);
}

cJSON *fold_actions(const GArray *actions, const FoldStyle *style, cJSON *sequences)
{
    cJSON *steps = cJSON_CreateArray();
    g_autoptr(GArray) calls = calls_of(actions);
    if (calls->len == 0)
        return steps;
    if (style->mark)
        mark_answers(calls);
    count_repeats(calls);
    const Call *next = &g_array_index(calls, Call, 0);
    Folder folder = {.style = style, .end = next + calls->len, .sequences = sequences};
    while (next < folder.end) {
        Loop loop = find_loop(next, folder.end);
        add_loop_in_parts(&folder, loop, steps);
        next += (ptrdiff_t)loop.rounds * loop.length;
    }
    return steps;
}
