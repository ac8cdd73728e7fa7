/* Compiles a program's steps. */
#include "scenario/build/amount.h"
#include "scenario/build/compiler.h"
#include "scenario/document/host_copies.h"

Step *add_step(const Compiler *compiler, StepKind kind)
{
    const Step step = {.kind = kind};
    g_array_append_val(compiler->steps, step);
    return step_at(compiler, (int)compiler->steps->len - 1);
}

/* The first of the process's ends from `from` on whose connection is a copy of `name`; or -1. */
static int next_copied_end(const Compiler *compiler, const char *name, int from)
{
    for (int end = from; end < compiler->process->end_count; end++) {
        if (is_name_of_copy(connection_of(compiler, end)->name, name))
            return end;
    }
    return -1;
}

/* Of several copies, the first. */
bool find_end(const Compiler *compiler, const cJSON *node, const char *name, int *end)
{
    int count = compiler->process->end_count;
    for (*end = 0; *end < count; ++*end) {
        if (g_str_equal(connection_of(compiler, *end)->name, name))
            return true;
    }
    *end = next_copied_end(compiler, name, 0);
    if (*end >= 0 && name_index_find(compiler->builder->connection_names, name) < 0)
        return true;
    int named = name_index_find(compiler->builder->connection_names, name);
    const Scenario *scenario = compiler->builder->scenario;
    if (named >= 0 && scenario->connections[named].one_port &&
        &scenario->processes[scenario->connections[named].ends[SIDE_SERVER].process] ==
            compiler->process)
        return reader_fail(compiler->reader, node,
                           "\"%s\" comes in at the same listener as its other copies; leave out "
                           "its number",
                           name);
    if (named >= 0)
        return reader_fail(compiler->reader, node,
                           "the process \"%s\" is at neither end of the connection \"%s\"",
                           compiler->process->name, name);
    return reader_find(compiler->reader, node, name, compiler->builder->connections, "connection",
                       end);
}

/* The end after `end` that `name` also stands for, or -1. */
static int further_end(const Compiler *compiler, const char *name, int end)
{
    return name && !g_str_equal(connection_of(compiler, end)->name, name)
               ? next_copied_end(compiler, name, end + 1)
               : -1;
}

static bool choose_end(const Compiler *compiler, const cJSON *node, Step *step)
{
    const ProcessSpec *process = compiler->process;
    const cJSON *on = reader_member(node, "on");
    const char *name = NULL;
    if (on)
        return reader_text(compiler->reader, on, &name) && find_end(compiler, on, name, &step->end);
    if (compiler->task >= 0 && step_at(compiler, compiler->task)->kind == STEP_SERVE) {
        step->end = step_at(compiler, compiler->task)->end;
        return true;
    }
    if (process->end_count == 0)
        return reader_fail(compiler->reader, node,
                           "this step needs a socket, but no connection has the process \"%s\"",
                           process->name);
    return process->end_count == 1 ||
           reader_fail(compiler->reader, node,
                       "the process \"%s\" has %d connections; say which with \"on\"",
                       process->name, process->end_count);
}

/* Looks through the enclosing "each" loops, the innermost first. */
static const ColumnSummary *find_column(const Compiler *compiler, const cJSON *node,
                                        const char *name, Amount *amount)
{
    const SequenceSpec *nearest = NULL;
    for (const Loop *loop = compiler->loop; loop; loop = loop->outer) {
        if (loop->sequence < 0)
            continue;
        const SequenceSpec *sequence = &compiler->builder->scenario->sequences[loop->sequence];
        nearest = nearest ? nearest : sequence;
        for (int column = 0; column < sequence->column_count; column++) {
            if (g_str_equal(sequence->columns[column], name)) {
                amount->loop = loop->depth;
                amount->column = column;
                return &compiler->builder->sequence_summaries[loop->sequence].columns[column];
            }
        }
    }
    if (nearest)
        reader_fail_unknown(compiler->reader, node, "column", name,
                            (const char *const *)nearest->columns);
    else
        reader_fail(compiler->reader, node, "a column can be used only within an \"each\" step");
    return NULL;
}

static bool read_column_offset(const Reader *reader, const cJSON *node, const char *text,
                               Range range, int64_t *offset)
{
    if (!*text)
        return true;
    if (*text != '+' && expression_minus_length(text) == 0)
        return reader_fail_expected(reader, node,
                                    "\"@column\", \"@column + N\" or \"@column - N\"");
    Quantity quantity = {0};
    if (!expression_evaluate(text, reader->lookup, reader->context, &quantity, reader->error) ||
        !units_to_integer(quantity, range.unit, offset, reader->error))
        return reader_blame(reader, node);
    return ABS(*offset) <= range.max || reader_fail(reader, node, "the number is too large");
}

static bool read_column(const Compiler *compiler, const cJSON *node, Range range, Amount *amount)
{
    const Reader *reader = compiler->reader;
    const char *text = node->valuestring + 1;
    size_t length = expression_name_length(text);
    g_autofree char *name = g_strndup(text, length);
    *amount = (Amount){.kind = AMOUNT_COLUMN, .min = range.min};
    const ColumnSummary *summary = find_column(compiler, node, name, amount);
    if (!summary ||
        !read_column_offset(reader, node, units_skip_spaces(text + length), range, &amount->value))
        return false;
    if (range.unit == UNIT_TIME ? summary->has_numbers : summary->has_times)
        return reader_fail(reader, node, "expected %s, which the column \"%s\" does not hold",
                           units_noun(range.unit), name);
    if (summary->least_fixed < range.min - amount->value ||
        summary->most_fixed > range.max - amount->value) {
        g_autofree char *least = units_format(range.min, range.unit);
        g_autofree char *most = units_format(range.max, range.unit);
        return reader_fail(reader, node, "in some row this is out of range; expected %s to %s",
                           least, most);
    }
    amount->max = CLAMP(summary->most + amount->value, range.min, range.max);
    return true;
}

bool read_amount(const Compiler *compiler, const cJSON *node, Range range, Amount *amount)
{
    if (cJSON_IsString(node) && node->valuestring[0] == '@')
        return read_column(compiler, node, range, amount);
    return amount_read(compiler->reader, node, range, amount);
}

/* An unbounded distribution is cut off at the limit. A stated size above it is an error. */
static bool limit_datagram(const Compiler *compiler, const cJSON *node, Amount *amount)
{
    int64_t most = amount_most(amount);
    bool is_unbounded = amount->kind != AMOUNT_FIXED && most > LIMIT_TRANSFER / 2;
    if ((is_unbounded ? MAX(amount->value, amount->min) : most) > LIMIT_DATAGRAM)
        return reader_fail(compiler->reader, node, "a UDP datagram holds at most %d bytes",
                           LIMIT_DATAGRAM);
    amount->max = MIN(amount->max, LIMIT_DATAGRAM);
    return true;
}

static bool read_manner_of_waiting(const Reader *reader, const cJSON *node, Step *step)
{
    const cJSON *nonblocking = reader_member(node, "nonblocking");
    return reader_flag(reader, reader_member(node, "waitall"), &step->waitall) &&
           reader_flag(reader, reader_member(node, "poll"), &step->poll) &&
           reader_flag(reader, nonblocking, &step->nonblocking) &&
           (!step->nonblocking || !(step->waitall || step->poll) ||
            reader_fail(reader, nonblocking,
                        "a non-blocking step never waits, so it takes no \"%s\"",
                        step->poll ? "poll" : "waitall"));
}

static bool compile_write(const Compiler *compiler, const cJSON *node, const cJSON *size,
                          Step *step)
{
    const cJSON *more = reader_member(node, "more");
    EndRef end = compiler->process->ends[step->end];
    bool has_cork = builder_end_host(compiler->builder, end)->kernel.options.cork;
    return read_amount(compiler, size, RANGE_SIZE, &step->amount) &&
           read_manner_of_waiting(compiler->reader, node, step) &&
           reader_flag(compiler->reader, more, &step->more) &&
           (!step->more ||
            builder_require_tcp(compiler->builder, more, end, "MSG_MORE", has_cork)) &&
           (connection_of(compiler, step->end)->transport != TRANSPORT_UDP ||
            limit_datagram(compiler, size, &step->amount));
}

static bool compile_read(const Compiler *compiler, const cJSON *node, const cJSON *size, Step *step)
{
    const Reader *reader = compiler->reader;
    if (step->kind == STEP_READ && reader_is_word(size, "all"))
        step->kind = STEP_READ_ALL;
    else if (!read_amount(compiler, size, RANGE_SIZE, &step->amount))
        return false;
    return reader_integer(reader, reader_member(node, "chunk"), RANGE_SIZE, &step->chunk) &&
           read_manner_of_waiting(reader, node, step);
}

bool compile_opening(const Compiler *compiler, const cJSON *verb, const Step *step)
{
    ConnectionSpec *connection = connection_of(compiler, step->end);
    Side side = compiler->process->ends[step->end].side;
    if (connection->transport == TRANSPORT_UDP)
        return reader_fail(compiler->reader, verb,
                           "the connection \"%s\" is of type udp, which needs no opening",
                           connection->name);
    if ((side == SIDE_CLIENT) != (step->kind == STEP_CONNECT))
        return reader_fail(compiler->reader, verb, "the process \"%s\" is the %s of \"%s\"; use %s",
                           compiler->process->name, side == SIDE_CLIENT ? "client" : "server",
                           connection->name, side == SIDE_CLIENT ? "\"connect\"" : "\"accept\"");
    if (step->kind == STEP_ACCEPT && compiler->task >= 0)
        return reader_fail(compiler->reader, verb,
                           "a task cannot accept; \"serve\" accepts for its tasks");
    const Scenario *scenario = compiler->builder->scenario;
    const EndRef own = compiler->process->ends[step->end];
    for (int i = own.connection; scenario_end_covers(scenario, own, i); i++) {
        EndSpec *end = &scenario->connections[i].ends[side];
        end->opened_by_program = true;
        end->opened_by_tasks |= compiler->task >= 0 || step->kind == STEP_SERVE;
    }
    return true;
}

static bool compile_call(const Compiler *compiler, const cJSON *node, const cJSON *verb, Step *step)
{
    EndRef end = compiler->process->ends[step->end];
    switch (step->kind) {
    case STEP_WRITE:
        return compile_write(compiler, node, verb, step);
    case STEP_READ:
    case STEP_RECV:
        return compile_read(compiler, node, verb, step);
    case STEP_SET:
        return shape_check(compiler->reader, verb, &options_shape) &&
               build_options(compiler->builder, verb, end, &step->options);
    case STEP_DRAIN:
        return builder_require_tcp(compiler->builder, verb, end, "waiting for ACKs", true);
    case STEP_CONNECT:
    case STEP_ACCEPT:
        return compile_opening(compiler, verb, step);
    default:
        return true;
    }
}

/* A step on a connection of which the process has several copies is done on each in turn. */
static bool compile_socket_step(const Compiler *compiler, const cJSON *node, const cJSON *verb,
                                Step *step)
{
    const StepKind kind = step->kind;
    const char *on = cJSON_GetStringValue(reader_member(node, "on"));
    if (!choose_end(compiler, node, step) || !compile_call(compiler, node, verb, step))
        return false;
    for (int end = step->end; (end = further_end(compiler, on, end)) >= 0;) {
        if (++compiler->builder->copied_steps > LIMIT_VALUES)
            return reader_fail(compiler->reader, node,
                               "with their copies, the steps exceed the limit of %d", LIMIT_VALUES);
        step = add_step(compiler, kind);
        step->end = end;
        step->is_further_copy = true;
        if (!compile_call(compiler, node, verb, step))
            return false;
    }
    return true;
}

static bool find_single_end(const Compiler *compiler, const cJSON *node, const char *name, int *end)
{
    return find_end(compiler, node, name, end) &&
           (further_end(compiler, name, *end) < 0 ||
            reader_fail(compiler->reader, node,
                        "the process \"%s\" has several copies of \"%s\"; name one, such as \"%s\"",
                        compiler->process->name, name, connection_of(compiler, *end)->name));
}

static bool compile_relay(const Compiler *compiler, const cJSON *node, const cJSON *routes,
                          Step *step)
{
    const Reader *reader = compiler->reader;
    if (!cJSON_IsObject(routes) || !routes->child)
        return reader_fail(reader, routes, "expected connections, as in {\"FROM\": \"TO\"}");
    step->routes = g_new0(RelayRoute, cJSON_GetArraySize(routes));
    bool sends_datagrams = false;
    FOR_EACH_CHILD (member, routes) {
        RelayRoute *route = &step->routes[step->route_count++];
        const char *to = NULL;
        if (!find_single_end(compiler, member, member->string, &route->from) ||
            !reader_text(reader, member, &to) || !find_single_end(compiler, member, to, &route->to))
            return false;
        if (compiler->task >= 0 && !end_of(compiler, route->from)->opened_by_tasks)
            return reader_fail(reader, member,
                               "a task relays only from the connection that it serves, or one "
                               "that it has opened with \"connect\"");
        sends_datagrams |= connection_of(compiler, route->to)->transport == TRANSPORT_UDP;
    }
    step->end = step->routes[0].from;
    step->chunk = sends_datagrams ? LIMIT_DATAGRAM : 0;
    const Range range = {UNIT_SIZE, 1, sends_datagrams ? LIMIT_DATAGRAM : LIMIT_TRANSFER};
    return reader_integer(reader, reader_member(node, "chunk"), range, &step->chunk);
}

bool compile_pace(const Compiler *compiler, const cJSON *node, Step *step)
{
    const cJSON *every = reader_member(node, "every");
    if (every && !read_amount(compiler, every, RANGE_TIME, &step->every))
        return false;
    step->paced = every && amount_most(&step->every) > 0;
    return true;
}

static bool compile_loop_head(const Compiler *compiler, const cJSON *verb, Step *step)
{
    Builder *builder = compiler->builder;
    if (step->kind == STEP_EACH)
        return reader_reference(compiler->reader, verb, builder->sequences, "sequence",
                                &step->sequence);
    if (!reader_is_word(verb, "forever"))
        return read_amount(compiler, verb, RANGE_COUNT, &step->amount);
    step->kind = STEP_FOREVER;
    note_endless(compiler, verb);
    return true;
}

static bool compile_loop(Compiler *compiler, const cJSON *node, const cJSON *verb, Step *step)
{
    if (!compile_loop_head(compiler, verb, step) || !reader_require(compiler->reader, node, "do"))
        return false;
    const Loop loop = {.outer = compiler->loop,
                       .depth = compiler->loop ? compiler->loop->depth + 1 : 0,
                       .sequence = step->kind == STEP_EACH ? step->sequence : -1};
    bool is_skipped = step->kind == STEP_REPEAT && amount_most(&step->amount) == 0;
    int head = (int)compiler->steps->len - 1;
    int timed_before = compiler->timed_steps;
    Program *program = &compiler->process->program;
    program->loop_depth = MAX(program->loop_depth, loop.depth + 1);
    compiler->loop = &loop;
    bool compiled =
        compile_pace(compiler, node, step) && compile_steps(compiler, reader_member(node, "do"));
    compiler->loop = loop.outer;
    if (!compiled)
        return false;
    bool paced = step_at(compiler, head)->paced;
    compiler->timed_steps += paced;
    if (is_skipped)
        compiler->timed_steps = timed_before;
    else if (compiler->timed_steps == timed_before)
        return reader_fail(compiler->reader, node,
                           "this loop takes no time; it needs a socket call, or a \"compute\" or "
                           "\"sleep\" above 0");
    step_at(compiler, head)->partner = (int)compiler->steps->len;
    Step *end = add_step(compiler, STEP_LOOP_END);
    end->partner = head;
    end->paced = paced;
    return true;
}

static const StepForm *check_step_keys(const Reader *reader, const cJSON *node)
{
    if (!cJSON_IsObject(node) || !node->child) {
        reader_fail(reader, node, "expected a step, such as {\"write\": 100}");
        return NULL;
    }
    const StepForm *form = step_form_find(node);
    const cJSON *stray = node->child;
    while (stray && (form ? g_strv_contains(form->keys, stray->string)
                          : stray->next && is_step_key(stray->string)))
        stray = stray->next;
    if (!stray)
        return form;
    g_autofree const char **verbs = step_verbs();
    if (!form)
        reader_fail_unknown(reader, stray, "step", stray->string, verbs);
    else if (g_strv_contains(verbs, stray->string))
        reader_fail(reader, stray, "a step does one thing; give \"%s\" and \"%s\" a step each",
                    form->keys[0], stray->string);
    else
        reader_fail_unknown(reader, stray, "key", stray->string, form->keys);
    return NULL;
}

static bool takes_flag(StepKind kind)
{
    return kind == STEP_DRAIN || kind == STEP_CONNECT || kind == STEP_ACCEPT ||
           kind == STEP_SHUTDOWN || kind == STEP_CLOSE;
}

static bool compile_step(Compiler *compiler, const cJSON *node)
{
    const StepForm *form = check_step_keys(compiler->reader, node);
    if (!form)
        return false;
    const cJSON *verb = cJSON_GetObjectItemCaseSensitive(node, form->keys[0]);
    bool is_wanted = true;
    if (takes_flag(form->kind) && !reader_flag(compiler->reader, verb, &is_wanted))
        return false;
    if (!is_wanted)
        return true;
    Step *step = add_step(compiler, form->kind);
    switch (form->kind) {
    case STEP_REPEAT:
    case STEP_EACH:
        return compile_loop(compiler, node, verb, step);
    case STEP_SERVE:
    case STEP_SPAWN:
        return compile_tasks(compiler, node, verb, step);
    case STEP_START:
    case STEP_MARK:
        return compile_mark(compiler, verb, step);
    case STEP_COMPUTE:
    case STEP_SLEEP:
        if (!read_amount(compiler, verb, RANGE_TIME, &step->amount))
            return false;
        compiler->timed_steps += amount_most(&step->amount) > 0;
        return true;
    case STEP_RELAY:
        compiler->timed_steps++;
        return compile_relay(compiler, node, verb, step);
    default:
        if (!compile_socket_step(compiler, node, verb, step))
            return false;
        step = step_at(compiler, (int)compiler->steps->len - 1);
        compiler->timed_steps += step->kind != STEP_SET || step->options.given;
        return true;
    }
}

bool compile_steps(Compiler *compiler, const cJSON *list)
{
    if (!reader_list(compiler->reader, list))
        return false;
    FOR_EACH_CHILD (node, list) {
        if (!compile_step(compiler, node))
            return false;
    }
    return true;
}

bool build_program(Builder *builder, const cJSON *process_node, int index)
{
    Compiler compiler = {.builder = builder,
                         .reader = builder->reader,
                         .process = &builder->scenario->processes[index],
                         .steps = g_array_new(FALSE, FALSE, sizeof(Step)),
                         .task = -1,
                         .marks = g_array_new(FALSE, FALSE, sizeof(MarkUse)),
                         .slots = g_array_new(FALSE, TRUE, sizeof(int))};
    bool compiled = compile_steps(&compiler, reader_member(process_node, "program")) &&
                    match_starts(&compiler, 0);
    g_array_unref(compiler.marks);
    g_array_unref(compiler.slots);
    Program *program = &compiler.process->program;
    program->step_count = (int)compiler.steps->len;
    program->steps = (Step *)(void *)g_array_free(compiler.steps, FALSE);
    return compiled;
}
