#include "calibrate/model_draft.h"

#include "base/text/json_text.h"

static cJSON *member_of(const cJSON *object, const char *key)
{
    return (cJSON *)reader_member(object, key);
}

static void put(cJSON *object, const char *key, cJSON *value)
{
    cJSON_DeleteItemFromObjectCaseSensitive(object, key);
    cJSON_AddItemToObject(object, key, value);
}

static cJSON *ensure_object(cJSON *parent, const char *key)
{
    if (!member_of(parent, key))
        put(parent, key, cJSON_CreateObject());
    return member_of(parent, key);
}

static char *path_of(const Field *field)
{
    return g_strconcat(field->group, ".", field->name, NULL);
}

static const Document *own_document(const Model *model)
{
    return model->documents->pdata[model->documents->len - 1];
}

/* A file need not give its kind, so each that can be fitted is tried. */
static Model *load_fittable(const char *reference, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(Model) model = model_load(BUILTIN_ANY, reference, NULL, &failure);
    for (BuiltinKind kind = BUILTIN_MACHINE; !model && kind <= BUILTIN_CARD; kind++)
        model = model_load(kind, reference, NULL, NULL);
    if (!model) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    if (model->kind == BUILTIN_MACHINE || model->kind == BUILTIN_CARD)
        return g_steal_pointer(&model);
    input_fail(error, "%s is a %s; only a machine or a card may be fitted", model->name,
               builtin_kind_name(model->kind));
    return NULL;
}

static void start_from(ModelDraft *draft, Model *model, const char *reference)
{
    draft->model = model;
    draft->starting_values = model->values->len;
    draft->table = model->kind == BUILTIN_MACHINE ? &machine_fields : &card_fields;
    for (guint i = 0; i < model->paths->len; i++)
        g_ptr_array_add(draft->inputs, g_strdup(model->paths->pdata[i]));
    g_free(model->name);
    model->name = model_identity(model->kind, reference, NULL);
}

static bool continue_own(ModelDraft *draft, const char *reference, GError **error)
{
    Model *model = load_fittable(reference, error);
    if (!model)
        return false;
    start_from(draft, model, reference);
    draft->file = cJSON_Duplicate(own_document(model)->root, true);
    const char *parent = cJSON_GetStringValue(member_of(draft->file, "extends"));
    g_autofree char *folder = g_path_get_dirname(model->name);
    draft->parent = parent ? model_identity(model->kind, parent, folder) : NULL;
    return true;
}

/* Keeps the values that the model's own file gives, unless they were fitted. */
static void adopt_assumed_values(ModelDraft *draft, const Model *own)
{
    const Reader reader = {.document = own_document(own)};
    const cJSON *root = reader.document->root;
    const cJSON *fitted = reader_member(root, "fitted");
    draft->file = cJSON_Duplicate(root, true);
    cJSON_DeleteItemFromObjectCaseSensitive(draft->file, "fitted");
    for (size_t i = 0; i < draft->table->count; i++) {
        const Field *field = &draft->table->fields[i];
        const cJSON *given = reader_member(reader_member(root, field->group), field->name);
        g_autofree char *path = path_of(field);
        int64_t value = 0;
        if (reader_member(fitted, path) || reader_member(fitted, field->group))
            cJSON_DeleteItemFromObjectCaseSensitive(member_of(draft->file, field->group),
                                                    field->name);
        else if (given && model_value_read(&reader, given, field, &value))
            model_draft_set(draft, field, value);
    }
}

static bool model_exists(BuiltinKind kind, const char *identity)
{
    if (g_path_is_absolute(identity))
        return g_file_test(identity, G_FILE_TEST_EXISTS);
    g_autoptr(Builtin) builtin = catalogue_locate(kind, identity, NULL);
    return builtin != NULL;
}

static bool rests_on(const Model *base, const Model *model)
{
    g_autofree char *wanted = g_canonicalize_filename(own_document(model)->name, NULL);
    for (guint i = 0; i < base->documents->len; i++) {
        const Document *document = base->documents->pdata[i];
        g_autofree char *name = g_canonicalize_filename(document->name, NULL);
        if (g_str_equal(name, wanted))
            return true;
    }
    return false;
}

static bool extend_other(ModelDraft *draft, const char *reference, const char *from, GError **error)
{
    Model *base = load_fittable(from, error);
    if (!base)
        return false;
    start_from(draft, base, reference);
    draft->parent = model_identity(base->kind, from, NULL);
    if (!model_exists(base->kind, base->name)) {
        draft->file = cJSON_CreateObject();
        return true;
    }
    g_autoptr(Model) own = model_load(base->kind, reference, NULL, error);
    if (!own)
        return false;
    if (rests_on(base, own))
        return input_fail(error, "%s cannot extend %s: it would extend itself", own->name, from);
    adopt_assumed_values(draft, own);
    return true;
}

ModelDraft *model_draft_new(const char *reference, const char *from, GError **error)
{
    g_autoptr(ModelDraft) draft = g_new0(ModelDraft, 1);
    draft->inputs = g_ptr_array_new_with_free_func(g_free);
    bool made =
        from ? extend_other(draft, reference, from, error) : continue_own(draft, reference, error);
    return made ? g_steal_pointer(&draft) : NULL;
}

void model_draft_free(ModelDraft *draft)
{
    model_free(draft->model);
    cJSON_Delete(draft->file);
    g_free(draft->parent);
    g_ptr_array_unref(draft->inputs);
    g_free(draft);
}

/* The last of a field's values counts. */
static FieldValue *find_value(const ModelDraft *draft, const Field *field, guint first, guint end)
{
    for (guint i = end; i-- > first;) {
        FieldValue *given = &g_array_index(draft->model->values, FieldValue, i);
        if (given->field == field)
            return given;
    }
    return NULL;
}

int64_t model_draft_start(const ModelDraft *draft, const Field *field)
{
    const FieldValue *given = find_value(draft, field, 0, draft->starting_values);
    return given ? given->value : 0;
}

void model_draft_set(ModelDraft *draft, const Field *field, int64_t value)
{
    FieldValue *given = find_value(draft, field, draft->starting_values, draft->model->values->len);
    if (given)
        given->value = value;
    else
        g_array_append_vals(draft->model->values, &(FieldValue){field, value}, 1);
}

void model_draft_record(ModelDraft *draft, const Field *field, int64_t value, const char *note)
{
    g_autofree char *text = model_value_format(field, value);
    g_autofree char *path = path_of(field);
    bool is_number = field->type == FIELD_COUNT || field->type == FIELD_SIZE;
    put(ensure_object(draft->file, field->group), field->name,
        is_number ? cJSON_CreateNumber((double)value) : cJSON_CreateString(text));
    put(ensure_object(draft->file, "fitted"), path, cJSON_CreateString(note));
}

void model_draft_set_title(ModelDraft *draft, const char *title)
{
    put(draft->file, "title", cJSON_CreateString(title));
}

/* The way from `folder` to the absolute `path`. */
static char *relative_path(const char *path, const char *folder)
{
    g_autofree char *start = g_canonicalize_filename(folder, NULL);
    g_auto(GStrv) from = g_strsplit(start, "/", -1);
    g_auto(GStrv) to = g_strsplit(path, "/", -1);
    size_t shared = 0;
    while (from[shared] && to[shared + 1] && g_str_equal(from[shared], to[shared]))
        shared++;
    GString *result = g_string_new(NULL);
    for (size_t i = shared; from[i] && *from[i]; i++)
        g_string_append(result, "../");
    g_autofree char *rest = g_strjoinv("/", to + shared);
    /* A bare name could be taken for a built-in's. */
    if (result->len == 0 && !g_str_has_suffix(rest, ".json"))
        g_string_append(result, "./");
    return g_string_free(g_string_append(result, rest), FALSE);
}

static void copy_member(cJSON *to, const cJSON *from, const char *key)
{
    const cJSON *member = reader_member(from, key);
    if (member && !reader_member(to, key))
        put(to, key, cJSON_Duplicate(member, true));
}

/* In the table's order, so that the bytes do not depend on the order of earlier fits. */
static void copy_values_and_notes(cJSON *result, const ModelDraft *draft)
{
    const cJSON *fitted = reader_member(draft->file, "fitted");
    cJSON *notes = cJSON_CreateObject();
    for (size_t i = 0; i < draft->table->count; i++) {
        const Field *field = &draft->table->fields[i];
        const cJSON *group = reader_member(draft->file, field->group);
        g_autofree char *path = path_of(field);
        if (reader_member(group, field->name))
            copy_member(ensure_object(result, field->group), group, field->name);
        copy_member(notes, fitted, field->group);
        copy_member(notes, fitted, path);
    }
    put(result, "fitted", notes);
}

char *model_draft_text(const ModelDraft *draft, const char *folder)
{
    g_autoptr(cJSON) result = cJSON_CreateObject();
    copy_member(result, draft->file, "$schema");
    cJSON_AddNumberToObject(result, "format", 1);
    cJSON_AddStringToObject(result, "kind", builtin_kind_name(draft->model->kind));
    copy_member(result, draft->file, "title");
    copy_member(result, draft->file, "description");
    if (draft->parent) {
        g_autofree char *parent = g_path_is_absolute(draft->parent)
                                      ? relative_path(draft->parent, folder)
                                      : g_strdup(draft->parent);
        cJSON_AddStringToObject(result, "extends", parent);
    }
    copy_values_and_notes(result, draft);
    copy_member(result, draft->file, "sources");
    GString *text = g_string_new(NULL);
    json_append(text, result, JSON_INDENTED);
    return g_string_free(g_string_append_c(text, '\n'), FALSE);
}
