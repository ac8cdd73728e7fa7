#include "base/text/human_text.h"
#include "cli/help.h"

char *help_usage(const Command *command)
{
    return g_strdup_printf("stallsim %s%s%s [OPTION]...", command->name,
                           command->operands ? " " : "",
                           command->operands ? command->operands : "");
}

static void append_options(GString *text, const Command *command, int width)
{
    g_autoptr(GPtrArray) options = command_options(command);
    g_autoptr(TextTable) table = text_table_new("ll");
    for (guint i = 0; i < options->len; i++) {
        const Option *option = options->pdata[i];
        text_table_add(table, "--%s %s\t%s%s", option->name, option->value ? option->value : "",
                       option->help, option->repeats ? " (may be repeated)" : "");
    }
    g_string_append(text, "\nOptions:\n");
    text_table_append(text, table, 2, width);
}

static void append_command(GString *text, const Command *command, int width)
{
    g_autofree char *usage = help_usage(command);
    g_string_append_printf(text, "Usage: %s\n\n%s.\n\n", usage, command->summary);
    human_wrap(text, command->description, 0, width);
    append_options(text, command, width);
    g_string_append(text, "\nExamples:\n");
    for (const Example *example = command->examples; example->line; example++)
        g_string_append_printf(text, "  # %s\n  %s\n", example->purpose, example->line);
}

static void append_overview(GString *text, int width)
{
    g_autoptr(TextTable) table = text_table_new("ll");
    for (const Command *const *command = commands; *command; command++)
        text_table_add(table, "%s\t%s", (*command)->name, (*command)->summary);
    g_string_append(text, "stallsim: " PROGRAM_SUMMARY "\n\n"
                          "Usage: stallsim COMMAND [ARGUMENT]...\n"
                          "       stallsim COMMAND --help\n"
                          "       stallsim --version\n\n"
                          "Commands:\n");
    text_table_append(text, table, 2, width);
    const Example *first = commands[0]->examples;
    g_string_append_printf(text, "\nTo begin:\n  # %s\n  %s\n", first->purpose, first->line);
}

char *help_text(const Command *command, int width)
{
    GString *text = g_string_new(NULL);
    if (command)
        append_command(text, command, width);
    else
        append_overview(text, width);
    return g_string_free(text, FALSE);
}
