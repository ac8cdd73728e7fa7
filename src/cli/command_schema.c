#include <stdio.h>

#include "base/text/json_text.h"
#include "cli/command.h"
#include "scenario/schema/schema.h"

static bool print_schema(const Arguments *arguments, G_GNUC_UNUSED GError **error)
{
    cJSON *schema =
        arguments_given(arguments, "model") ? schema_of_models() : schema_of_scenarios();
    g_autoptr(GString) text = g_string_new(NULL);
    json_append(text, schema, JSON_INDENTED);
    cJSON_Delete(schema);
    puts(text->str);
    return true;
}

static const Option options[] = {
    {.name = "model", .help = "Print the schema of model files instead"},
    {0},
};

static const Example examples[] = {
    {"A file for a scenario's \"$schema\" key to name", "stallsim schema > scenario.schema.json"},
    {0},
};

const Command schema_command = {
    .name = "schema",
    .operands = "",
    .summary = "Print the JSON Schema of scenario files",
    .description = "With it an editor completes and describes keys, and marks unknown ones.",
    .options = {options},
    .examples = examples,
    .run = print_schema,
};
