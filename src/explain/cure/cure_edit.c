#include "explain/cure/cure_edit.h"

#include "base/text/json_text.h"
#include "scenario/document/format.h"
#include "scenario/document/host_copies.h"

static cJSON *member_of(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

Edit *edit_new(const Baseline *baseline)
{
    static const char *const sections[] = {"hosts", "connections", "processes"};
    Edit *edit = g_new(Edit, 1);
    *edit = (Edit){baseline, cJSON_CreateObject(), g_hash_table_new(NULL, NULL),
                   g_ptr_array_new_with_free_func(g_free)};
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        edit_put(edit->root, sections[i],
                 cJSON_Duplicate(member_of(baseline->filled, sections[i]), true));
    return edit;
}

void edit_free(Edit *edit)
{
    cJSON_Delete(edit->root);
    g_hash_table_unref(edit->steps);
    g_ptr_array_unref(edit->made_steps);
    g_free(edit);
}

/* cJSON_Compare takes time that doubles with each level of nesting. */
static bool are_equal(const cJSON *first, const cJSON *second)
{
    g_autoptr(GString) first_text = g_string_new(NULL);
    g_autoptr(GString) second_text = g_string_new(NULL);
    json_append(first_text, first, JSON_ONE_LINE);
    json_append(second_text, second, JSON_ONE_LINE);
    return g_string_equal(first_text, second_text);
}

/* A step whose verb changed is replaced whole, as a change for each key would be hard to read. */
static bool are_alike(const cJSON *old, const cJSON *new)
{
    return cJSON_IsObject(old) && step_form_find(old) == step_form_find(new);
}

/* A path cannot lead into a "$name", so it follows the `written` document only. */
static void add_difference(cJSON *set, const char *path, const cJSON *written, const cJSON *old,
                           const cJSON *new)
{
    if (old && are_equal(old, new))
        return;
    if (cJSON_IsObject(written) && cJSON_IsObject(new) && are_alike(old, new)) {
        FOR_EACH_CHILD (member, old) {
            g_autofree char *inner = g_strconcat(path, ".", member->string, NULL);
            if (!member_of(new, member->string))
                cJSON_AddNullToObject(set, inner);
        }
        FOR_EACH_CHILD (member, new) {
            g_autofree char *inner = g_strconcat(path, ".", member->string, NULL);
            add_difference(set, inner, member_of(written, member->string),
                           member_of(old, member->string), member);
        }
    } else if (cJSON_IsArray(written) && cJSON_GetArraySize(old) == cJSON_GetArraySize(new)) {
        written = written->child;
        old = old ? old->child : NULL;
        new = new->child;
        for (int i = 0; written && old && new; i++) {
            g_autofree char *inner = g_strdup_printf("%s.%d", path, i);
            add_difference(set, inner, written, old, new);
            written = written->next;
            old = old->next;
            new = new->next;
        }
    } else {
        cJSON_AddItemToObject(set, path, cJSON_Duplicate(new, true));
    }
}

cJSON *edit_difference(const Edit *edit)
{
    cJSON *set = cJSON_CreateObject();
    FOR_EACH_CHILD (section, edit->root) {
        add_difference(set, section->string, member_of(edit->baseline->written, section->string),
                       member_of(edit->baseline->filled, section->string), section);
    }
    return set;
}

cJSON *edit_member(const Edit *edit, const char *section, const char *name)
{
    cJSON *members = member_of(edit->root, section);
    cJSON *member = member_of(members, name);
    /* A change to one of a host's copies is a change to all. */
    for (cJSON *written = members->child; !member && written; written = written->next) {
        if (is_name_of_copy(name, written->string))
            member = written;
    }
    return member;
}

void edit_put(cJSON *object, const char *key, cJSON *value)
{
    if (!value)
        cJSON_DeleteItemFromObjectCaseSensitive(object, key);
    else if (member_of(object, key))
        cJSON_ReplaceItemInObjectCaseSensitive(object, key, value);
    else
        cJSON_AddItemToObject(object, key, value);
}

static const Step *next_written_step(const Step *step, const Step *end)
{
    do
        step++;
    while (step != end && step->is_further_copy);
    return step;
}

/* The compiler keeps the steps in order, and leaves out only flags that are switched off, none of
 * which a cure changes. Returns the Step after those of the list. */
static const Step *pair_steps(Edit *edit, const cJSON *list, const Step *step, const Step *end)
{
    FOR_EACH_CHILD (node, list) {
        const StepForm *form = step_form_find(node);
        if (step == end || form->kind == STEP_DRAIN ||
            (form->kind >= STEP_CONNECT && form->kind <= STEP_CLOSE)) {
            if (step != end && step->kind == form->kind)
                step = next_written_step(step, end);
            continue;
        }
        g_hash_table_insert(edit->steps, (void *)node, (void *)step);
        step = next_written_step(step, end);
        if (member_of(node, "do"))
            step = pair_steps(edit, member_of(node, "do"), step, end) + 1;
    }
    return step;
}

EditedEnd edit_end(Edit *edit, EndRef ref)
{
    const Scenario *scenario = edit->baseline->scenario;
    ref.connection = scenario_first_copy(scenario, ref.connection);
    const ConnectionSpec *connection = &scenario->connections[ref.connection];
    const ProcessSpec *process = &scenario->processes[connection->ends[ref.side].process];
    cJSON *program = member_of(edit_member(edit, "processes", process->name), "program");
    if (process->program.step_count > 0 && g_hash_table_add(edit->steps, program))
        pair_steps(edit, program, process->program.steps,
                   process->program.steps + process->program.step_count);
    cJSON *socket =
        member_of(edit_member(edit, "connections", connection->name), side_name(ref.side));
    return (EditedEnd){edit, ref, &connection->ends[ref.side], process, socket, program};
}

const Step *edited_step(const EditedEnd *end, const cJSON *node)
{
    return g_hash_table_lookup(end->edit->steps, node);
}

bool edited_step_is(const EditedEnd *end, const cJSON *node, StepKind kind)
{
    const Step *step = edited_step(end, node);
    return step && step->kind == kind && step->end == end->spec->slot;
}

static void visit_lists(const EditedEnd *end, cJSON *list,
                        void (*change)(const EditedEnd *end, cJSON *list))
{
    FOR_EACH_CHILD (node, list) {
        if (member_of(node, "do"))
            visit_lists(end, member_of(node, "do"), change);
    }
    change(end, list);
}

void edit_each_list(const EditedEnd *end, void (*change)(const EditedEnd *end, cJSON *list))
{
    visit_lists(end, end->program, change);
}

/* Returns whether any step sets the option. */
static bool replace_in_steps(const EditedEnd *end, const cJSON *list, const char *key,
                             const cJSON *value)
{
    bool found = false;
    FOR_EACH_CHILD (node, list) {
        if (edited_step_is(end, node, STEP_SET) && member_of(member_of(node, "set"), key)) {
            edit_put(member_of(node, "set"), key, cJSON_Duplicate(value, true));
            found = true;
        }
        found |= replace_in_steps(end, member_of(node, "do"), key, value);
    }
    return found;
}

void edit_option(const EditedEnd *end, const char *key, cJSON *value)
{
    replace_in_steps(end, end->program, key, value);
    if (!value)
        edit_put(member_of(end->socket, "listener"), key, NULL);
    edit_put(end->socket, key, value);
}

void edit_option_in_place(const EditedEnd *end, const char *key, cJSON *value)
{
    if (replace_in_steps(end, end->program, key, value) && !member_of(end->socket, key))
        cJSON_Delete(value);
    else
        edit_put(end->socket, key, value);
}

void edit_insert_flag(const EditedEnd *end, cJSON *list, const cJSON *next, const char *flag,
                      bool value)
{
    cJSON *step = cJSON_CreateObject();
    cJSON_AddBoolToObject(cJSON_AddObjectToObject(step, "set"), flag, value);
    const char *name = end->edit->baseline->scenario->connections[end->ref.connection].name;
    if (end->process->end_count > 1)
        cJSON_AddStringToObject(step, "on", edit_member(end->edit, "connections", name)->string);
    edit_insert(list, next, step);
}

/* Not cJSON_InsertItemInArray, which in some releases refuses every new item. */
void edit_insert(cJSON *list, const cJSON *next, cJSON *step)
{
    cJSON_AddItemToArray(list, step);
    for (cJSON *node = (cJSON *)next; node && node != step;) {
        cJSON *following = node->next;
        cJSON_AddItemToArray(list, cJSON_DetachItemViaPointer(list, node));
        node = following;
    }
}

void edit_remove(const EditedEnd *end, cJSON *list, cJSON *step)
{
    g_hash_table_remove(end->edit->steps, step);
    cJSON_Delete(cJSON_DetachItemViaPointer(list, step));
}

static bool turns_on(const SocketOptions *options, OptionBit flag)
{
    unsigned on = (options->nodelay ? OPTION_NODELAY : 0) | (options->cork ? OPTION_CORK : 0) |
                  (options->quickack ? OPTION_QUICKACK : 0) |
                  (options->rcvlowat > 1 ? OPTION_RCVLOWAT : 0);
    return on & options->given & flag;
}

bool edited_flag_is_on(const EditedEnd *end, OptionBit flag)
{
    const Program *program = &end->process->program;
    const ConnectionSpec *connection =
        &end->edit->baseline->scenario->connections[end->ref.connection];
    bool on = turns_on(&end->spec->options, flag) ||
              (end->ref.side == SIDE_SERVER && turns_on(&connection->listener, flag));
    for (int i = 0; i < program->step_count; i++) {
        const Step *step = &program->steps[i];
        on |= step->kind == STEP_SET && step->end == end->spec->slot &&
              turns_on(&step->options, flag);
    }
    return on;
}
