#include "explain/cure/cure_edit.h"

#include "scenario/document/format.h"
#include "scenario/document/host_copies.h"

/* With more changes than this, a list is replaced whole. */
enum {
    MOST_CHANGED_ITEMS = 16
};

static cJSON *member_of(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

Edit *edit_new(const Baseline *baseline)
{
    Edit *edit = g_new(Edit, 1);
    *edit = (Edit){baseline, cJSON_CreateObject(), g_hash_table_new(NULL, NULL),
                   g_ptr_array_new_with_free_func(g_free)};
    return edit;
}

void edit_free(Edit *edit)
{
    cJSON_Delete(edit->root);
    g_hash_table_unref(edit->steps);
    g_ptr_array_unref(edit->made_steps);
    g_free(edit);
}

/* cJSON_Compare takes time that doubles with each level of nesting. An edit keeps the order of
 * keys, so one pass will do. */
static bool are_equal(const cJSON *first, const cJSON *second)
{
    if (!cJSON_IsArray(first) && !cJSON_IsObject(first))
        return cJSON_Compare(first, second, true);
    const cJSON *other = second->child;
    FOR_EACH_CHILD (one, first) {
        if (!other || g_strcmp0(one->string, other->string) != 0 || !are_equal(one, other))
            return false;
        other = other->next;
    }
    return !other && cJSON_IsArray(first) == cJSON_IsArray(second) &&
           cJSON_IsObject(first) == cJSON_IsObject(second);
}

static bool differ_in_few_items(const cJSON *old, const cJSON *new)
{
    int changed = 0;
    for (old = old->child, new = new->child; old &&new; old = old->next, new = new->next)
        changed += !are_equal(old, new);
    return !old && !new &&changed <= MOST_CHANGED_ITEMS;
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
    if (cJSON_IsObject(new) && (!old || (cJSON_IsObject(written) && are_alike(old, new)))) {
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
    } else if (cJSON_IsArray(written) && old && differ_in_few_items(old, new)) {
        written = written->child;
        old = old->child;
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

static cJSON *written_member(const cJSON *members, const char *name)
{
    cJSON *member = member_of(members, name);
    for (cJSON *written = members->child; !member && written; written = written->next) {
        if (is_name_of_copy(name, written->string))
            member = written;
    }
    return member;
}

cJSON *edit_member(const Edit *edit, const char *section, const char *name)
{
    if (!member_of(edit->root, section))
        edit_put(edit->root, section,
                 cJSON_Duplicate(member_of(edit->baseline->filled, section), true));
    return written_member(member_of(edit->root, section), name);
}

const char *written_name(const Baseline *baseline, const char *section, const char *name)
{
    return written_member(member_of(baseline->filled, section), name)->string;
}

cJSON *edit_object(cJSON *parent, const char *key)
{
    if (!cJSON_IsObject(member_of(parent, key)))
        edit_put(parent, key, cJSON_CreateObject());
    return member_of(parent, key);
}

void edit_sysctl(const Edit *edit, const HostSpec *host, const char *name, cJSON *value,
                 Constant constant)
{
    cJSON *node = edit_member(edit, "hosts", host->name);
    cJSON *group = member_of(member_of(member_of(node, "overrides"), "kernel"), constant.group);
    if (!member_of(group, constant.name)) {
        edit_put(edit_object(node, "sysctl"), name, value);
        return;
    }
    cJSON_Delete(value);
    edit_put(group, constant.name,
             constant.word ? cJSON_CreateString(constant.word)
                           : cJSON_CreateNumber(constant.number));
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

/* cJSON_InsertItemInArray walks the list, and in some releases refuses every new item. */
void edit_insert(cJSON *list, const cJSON *next, cJSON *step)
{
    if (!next) {
        cJSON_AddItemToArray(list, step);
        return;
    }
    step->next = (cJSON *)next;
    step->prev = next->prev;
    step->next->prev = step;
    *(list->child == next ? &list->child : &step->prev->next) = step;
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
