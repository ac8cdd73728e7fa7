#include <stdio.h>

#include "base/text/human_text.h"
#include "base/text/json_text.h"
#include "cli/command.h"
#include "cli/console.h"
#include "model/fields.h"
#include "scenario/models/catalogue.h"

/* What a field is where no model sets it. */
static const char *zero_in_words(const Field *field)
{
    if (field->type == FIELD_RULE)
        return field->choices[0];
    return field->type == FIELD_FLAG ? "false" : "0";
}

static void add_field_row(TextTable *table, const Field *field, const cJSON *value)
{
    g_autoptr(GString) text =
        g_string_new(value ? cJSON_GetStringValue(value) : zero_in_words(field));
    if (value && !cJSON_IsString(value))
        json_append(text, value, JSON_ONE_LINE);
    g_autofree char *shown = human_line(text->str);
    g_autofree char *choices = field->choices ? g_strjoinv(", ", (char **)field->choices) : NULL;
    text_table_add(table, "%s.%s\t%s\t%s%s%s", field->group, field->name, shown, field->meaning,
                   choices ? ": " : "", choices ? choices : "");
}

static bool is_of_kind(const cJSON *model, BuiltinKind kind)
{
    return g_str_equal(cJSON_GetObjectItem(model, "kind")->valuestring, builtin_kind_name(kind));
}

static void add_field_rows(TextTable *table, const cJSON *model)
{
    const FieldTable *fields = &kernel_fields;
    if (is_of_kind(model, BUILTIN_MACHINE))
        fields = &machine_fields;
    else if (is_of_kind(model, BUILTIN_CARD))
        fields = &card_fields;
    for (size_t i = 0; i < fields->count; i++) {
        const Field *field = &fields->fields[i];
        const cJSON *value =
            cJSON_GetObjectItem(cJSON_GetObjectItem(model, field->group), field->name);
        if (value || !is_of_kind(model, BUILTIN_PATCH))
            add_field_row(table, field, value);
    }
}

static bool show_model(const char *reference, bool meanings, GError **error)
{
    cJSON *model = catalogue_resolve_model(BUILTIN_ANY, reference, error);
    if (!model)
        return false;
    if (!meanings) {
        console_print_json(model);
        return true;
    }
    g_autoptr(TextTable) table = text_table_new("lll");
    add_field_rows(table, model);
    cJSON_Delete(model);
    g_autoptr(GString) text = g_string_new(NULL);
    text_table_append(text, table, 0, console_width());
    fputs(text->str, stdout);
    return true;
}

static bool show(const Arguments *arguments, GError **error)
{
    const char *name = arguments_operands(arguments)[0];
    bool stored = arguments_given(arguments, "stored");
    bool meanings = arguments_given(arguments, "meanings");
    if (stored && meanings)
        return cli_usage_error(error, "give either --stored or --meanings");

    g_autoptr(GError) not_built_in = NULL;
    g_autoptr(Builtin) builtin = catalogue_locate(BUILTIN_ANY, name, &not_built_in);
    if (!builtin && (stored || !g_file_test(name, G_FILE_TEST_EXISTS))) {
        g_propagate_error(error, g_steal_pointer(&not_built_in));
        return false;
    }
    bool is_model =
        !builtin || (builtin->kind != BUILTIN_SCENARIO && builtin->kind != BUILTIN_LESSON);
    if (is_model && !stored)
        return show_model(name, meanings, error);
    if (meanings)
        return cli_usage_error(error, "--meanings is for models, and %s is a %s", builtin->name,
                               builtin_kind_name(builtin->kind));
    fputs(builtin->text, stdout);
    return true;
}

static const Option options[] = {
    {.name = "meanings", .help = "Print a model as a table: each field, its value and its meaning"},
    {.name = "stored", .help = "Print a built-in model as it is stored, without what it extends"},
    {0},
};

static const Example examples[] = {
    {"Start a scenario of your own", "stallsim show moskal > mine.json"},
    {"Every rule and constant of a kernel", "stallsim show linux-2.4.16 --meanings"},
    {0},
};

const Command show_command = {
    .name = "show",
    .operands = "NAME",
    .min_operands = 1,
    .max_operands = 1,
    .completion = COMPLETE_BUILTIN,
    .summary = "Print a built-in scenario or model",
    .description = "A scenario or a lesson is printed as it is stored. A model is printed with all "
                   "that it extends merged in, as a file that a scenario can use. NAME may also "
                   "be the path of a model file.",
    .options = {options},
    .examples = examples,
    .run = show,
};
