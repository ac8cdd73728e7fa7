#include "cli/command.h"
#include "cli/console.h"
#include "inspect/list.h"

static bool list(const Arguments *arguments, GError **error)
{
    if (arguments_given(arguments, "json") && arguments_given(arguments, "names"))
        return cli_usage_error(error, "give either --json or --names");
    g_autoptr(cJSON) entries = list_entries(arguments_operands(arguments)[0], error);
    if (!entries)
        return false;
    if (arguments_given(arguments, "json"))
        console_print_json(g_steal_pointer(&entries));
    else if (arguments_given(arguments, "names"))
        console_print(list_names(entries));
    else
        console_print(list_text(entries, console_width()));
    return true;
}

static const Option options[] = {
    {.name = "json", .help = "Print a JSON array"},
    {.name = "names", .help = "Print only the names, one a line"},
    {0},
};

static const Example examples[] = {
    {"The kernel models, and what each rests on", "stallsim list kernels"},
    {"A scenario's variants", "stallsim list moskal"},
    {0},
};

const Command list_command = {
    .name = "list",
    .operands = "[KIND | SCENARIO]",
    .max_operands = 1,
    .completion = COMPLETE_KIND,
    .summary = "List the built-in models and scenarios, or a scenario's variants",
    .description = "KIND is kernels, patches, machines, cards, scenarios or lessons. Each kernel "
                   "says what it rests on: measured, read from source, or documentation only.",
    .options = {options},
    .examples = examples,
    .run = list,
};
