/* The cures that rewrite a program. None changes the bytes that it sends or reads. */
#include "base/text/input_limits.h"
#include "explain/cure/cure_edit.h"
#include "scenario/document/expression.h"
#include "scenario/document/reader.h"

/* A count that no run reaches. "forever" would need the scenario to have a duration. */
#define UNTIL_THE_END 1e12

static cJSON *body_of(const cJSON *loop)
{
    return cJSON_GetObjectItemCaseSensitive(loop, "do");
}

static bool is_write(const EditedEnd *end, const cJSON *node)
{
    return edited_step_is(end, node, STEP_WRITE);
}

/* Whether a write can be put off past this step, which is so if it does not wait for the peer. */
static bool is_private(const EditedEnd *end, const cJSON *node)
{
    const Step *step = edited_step(end, node);
    return step && (step->kind == STEP_MARK || step->kind == STEP_COMPUTE);
}

/* A counted loop of writes and computing alone. */
static bool is_write_loop(const EditedEnd *end, const cJSON *node)
{
    const Step *step = edited_step(end, node);
    if (!step || step->kind != STEP_REPEAT || step->paced)
        return false;
    bool writes = false;
    FOR_EACH_CHILD (inner, body_of(node)) {
        writes |= is_write(end, inner);
        if (!is_write(end, inner) &&
            !(is_private(end, inner) && edited_step(end, inner)->kind == STEP_COMPUTE))
            return false;
    }
    return writes;
}

static cJSON *skip_private(const EditedEnd *end, cJSON *node)
{
    while (node && is_private(end, node))
        node = node->next;
    return node;
}

/* Gives `node` a size of its own, which outlives the compiled one in later joins. */
static void resize_write(const EditedEnd *end, cJSON *node, const Amount *size, const char *column)
{
    Step *step = g_memdup2(edited_step(end, node), sizeof(Step));
    step->amount = *size;
    g_ptr_array_add(end->edit->made_steps, step);
    g_hash_table_insert(end->edit->steps, node, step);
    if (size->kind == AMOUNT_FIXED) {
        edit_put(node, "write", cJSON_CreateNumber((double)size->value));
        return;
    }
    g_autofree char *name = g_strndup(column + 1, expression_name_length(column + 1));
    g_autofree char *text = size->value == 0
                                ? g_strconcat("@", name, NULL)
                                : g_strdup_printf("@%s %c %" G_GINT64_FORMAT, name,
                                                  size->value < 0 ? '-' : '+', ABS(size->value));
    edit_put(node, "write", cJSON_CreateString(text));
}

/* A sum can be written down if one size is fixed, and the other fixed or a column. */
static bool add_write_to(const EditedEnd *end, const cJSON *added, cJSON *target)
{
    const cJSON *varying = edited_step(end, added)->amount.kind == AMOUNT_FIXED ? target : added;
    const Amount *fixed = &edited_step(end, varying == added ? target : added)->amount;
    Amount sum = edited_step(end, varying)->amount;
    sum.value += fixed->value;
    if (fixed->kind != AMOUNT_FIXED || sum.kind > AMOUNT_COLUMN || sum.value > LIMIT_TRANSFER)
        return false;
    resize_write(end, target, &sum,
                 cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(varying, "write")));
    return true;
}

/* A fixed count of one fixed write becomes one write. */
static void join_write_loop(const EditedEnd *end, cJSON *list, cJSON *loop)
{
    cJSON *write = body_of(loop)->child;
    const Amount *count = &edited_step(end, loop)->amount;
    Amount size = edited_step(end, write)->amount;
    if (write->next || count->kind != AMOUNT_FIXED || size.kind != AMOUNT_FIXED ||
        count->value < 2 || count->value > LIMIT_TRANSFER / size.value)
        return;
    size.value *= count->value;
    resize_write(end, write, &size, NULL);
    edit_insert(list, loop, cJSON_DetachItemViaPointer(body_of(loop), write));
    edit_remove(end, list, loop);
}

/* A loop that ends with a write and begins with another: the first write moves ahead of the loop,
 * and its later turns join the last. A counted loop's final turn follows it as it was. */
static void join_across_turns(const EditedEnd *end, cJSON *list, cJSON *loop)
{
    const Step *step = edited_step(end, loop);
    bool counted = step->kind == STEP_REPEAT;
    cJSON *head = body_of(loop)->child;
    cJSON *tail = head;
    for (cJSON *node = head; node; node = node->next)
        tail = is_private(end, node) ? tail : node;
    if (tail == head || !is_write(end, head) || !is_write(end, tail) || step->kind == STEP_EACH ||
        (counted && (step->amount.kind != AMOUNT_FIXED || step->amount.value < 2)))
        return;
    g_autoptr(cJSON) last_turn = cJSON_Duplicate(body_of(loop), true);
    if (!add_write_to(end, head, tail))
        return;
    edit_insert(list, loop, cJSON_DetachItemViaPointer(body_of(loop), head));
    if (!counted)
        return;
    edit_put(loop, "repeat", cJSON_CreateNumber((double)step->amount.value - 1));
    const cJSON *next = loop->next;
    while (last_turn->child->next)
        edit_insert(list, next, cJSON_DetachItemFromArray(last_turn, 1));
}

static void join_in_list(const EditedEnd *end, cJSON *list)
{
    for (cJSON *node = list->child, *next = NULL; node; node = next) {
        next = node->next;
        if (is_write_loop(end, node))
            join_write_loop(end, list, node);
        else if (edited_step(end, node) && body_of(node) &&
                 !step_makes_tasks(edited_step(end, node)) && !edited_step(end, node)->paced)
            join_across_turns(end, list, node);
    }
    for (cJSON *node = list->child, *next = NULL; node; node = next) {
        next = node->next;
        cJSON *later = skip_private(end, next);
        if (is_write(end, node) && is_write(end, later) && add_write_to(end, node, later))
            edit_remove(end, list, node);
    }
}

void edit_join_writes(const EditedEnd *end)
{
    edit_each_list(end, join_in_list);
}

static void cork_in_list(const EditedEnd *end, cJSON *list)
{
    for (cJSON *first = list->child; first; first = first->next) {
        cJSON *last = NULL;
        for (cJSON *node = first; is_write(end, node) || is_write_loop(end, node);
             node = skip_private(end, node->next))
            last = node;
        if (!last || (last == first && is_write(end, first)))
            continue;
        edit_insert_flag(end, list, first, "cork", true);
        edit_insert_flag(end, list, last->next, "cork", false);
        first = last;
    }
}

void edit_cork_writes(const EditedEnd *end)
{
    edit_each_list(end, cork_in_list);
}

static void remove_more(const EditedEnd *end, cJSON *list)
{
    for (cJSON *node = list->child; node; node = node->next) {
        if (is_write(end, node) && edited_step(end, node)->more)
            edit_put(node, "more", NULL);
    }
}

void edit_remove_cork(const EditedEnd *end)
{
    if (edited_flag_is_on(end, OPTION_CORK))
        edit_option(end, "cork", cJSON_CreateFalse());
    edit_each_list(end, remove_more);
}

/* A program's last step may become a loop of single calls, since the end of the stream ends both.
 */
static void unroll_read_all(const EditedEnd *end, cJSON *list, cJSON *node)
{
    int64_t chunk = edited_step(end, node)->chunk;
    cJSON *call = cJSON_Duplicate(node, true);
    edit_put(call, "read", NULL);
    edit_put(call, "chunk", NULL);
    edit_put(call, "recv", cJSON_CreateNumber(chunk > 0 ? (double)chunk : 1 << 30));
    cJSON *loop = cJSON_CreateObject();
    cJSON_AddNumberToObject(loop, "repeat", UNTIL_THE_END);
    cJSON *body = cJSON_AddArrayToObject(loop, "do");
    edit_insert_flag(end, body, NULL, "quickack", true);
    edit_insert(body, NULL, call);
    edit_insert(list, NULL, loop);
    edit_remove(end, list, node);
}

static bool is_read(const EditedEnd *end, const cJSON *node)
{
    return edited_step_is(end, node, STEP_READ) || edited_step_is(end, node, STEP_RECV) ||
           edited_step_is(end, node, STEP_READ_ALL);
}

static void quickack_in_list(const EditedEnd *end, cJSON *list)
{
    for (cJSON *node = list->child, *next = NULL; node; node = next) {
        next = node->next;
        if (list == end->program && !next && edited_step_is(end, node, STEP_READ_ALL))
            unroll_read_all(end, list, node);
        else if (is_read(end, node))
            edit_insert_flag(end, list, node, "quickack", true);
    }
}

void edit_quickack_reads(const EditedEnd *end)
{
    edit_each_list(end, quickack_in_list);
}

static void plain_in_list(const EditedEnd *end, cJSON *list)
{
    for (cJSON *node = list->child; node; node = node->next) {
        if (is_read(end, node) && edited_step(end, node)->waitall)
            edit_put(node, "waitall", NULL);
        if (is_read(end, node) && edited_step(end, node)->poll)
            edit_put(node, "poll", NULL);
    }
}

static bool ever_writes(const EditedEnd *end)
{
    const Program *program = &end->process->program;
    for (int i = 0; i < program->step_count; i++) {
        if (program->steps[i].kind == STEP_WRITE)
            return true;
    }
    return false;
}

static void enlarge_chunks(const EditedEnd *end, cJSON *list)
{
    for (cJSON *node = list->child; node; node = node->next) {
        const Step *step = edited_step(end, node);
        if (is_read(end, node) && step->chunk > 0 && step->chunk < LARGE_READ)
            edit_put(node, "chunk", cJSON_CreateNumber(LARGE_READ));
    }
}

static void enlarge_calls(const EditedEnd *end, cJSON *list)
{
    for (cJSON *node = list->child; node; node = node->next) {
        const Step *step = edited_step(end, node);
        if (edited_step_is(end, node, STEP_RECV) && step->amount.kind == AMOUNT_FIXED &&
            step->amount.value < LARGE_READ && !step->waitall)
            edit_put(node, "recv", cJSON_CreateNumber(LARGE_READ));
    }
}

/* A program that answers each call would answer less often if its calls took more. */
void edit_larger_reads(const EditedEnd *end)
{
    edit_each_list(end, enlarge_chunks);
    if (!ever_writes(end))
        edit_each_list(end, enlarge_calls);
}

void edit_plain_reads(const EditedEnd *end)
{
    edit_each_list(end, plain_in_list);
    if (edited_flag_is_on(end, OPTION_RCVLOWAT))
        edit_option(end, "rcvlowat", NULL);
}
