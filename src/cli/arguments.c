/* A command's words, sorted into options and operands. */
#include <string.h>

#include "base/text/nearest.h"
#include "base/text/units.h"
#include "cli/command.h"

typedef struct Given {
    const Option *option;
    bool flag;
    char **values; /* NULL if there are none */
} Given;

struct Arguments {
    const Command *command;
    Given *options;
    guint option_count;
    char **operands;
};

void arguments_free(Arguments *arguments)
{
    if (!arguments)
        return;
    for (guint i = 0; i < arguments->option_count; i++)
        g_strfreev(arguments->options[i].values);
    g_free(arguments->options);
    g_strfreev(arguments->operands);
    g_free(arguments);
}

static Arguments *arguments_new(const Command *command)
{
    g_autoptr(GPtrArray) options = command_options(command);
    Arguments *arguments = g_new0(Arguments, 1);
    arguments->command = command;
    arguments->option_count = options->len;
    arguments->options = g_new0(Given, options->len);
    for (guint i = 0; i < options->len; i++)
        arguments->options[i].option = options->pdata[i];
    return arguments;
}

static Given *find_option(const Arguments *arguments, const char *name, size_t length)
{
    for (guint i = 0; i < arguments->option_count; i++) {
        const char *known = arguments->options[i].option->name;
        if (strlen(known) == length && strncmp(known, name, length) == 0)
            return &arguments->options[i];
    }
    return NULL;
}

static const Given *declared(const Arguments *arguments, const char *name)
{
    const Given *given = find_option(arguments, name, strlen(name));
    if (!given)
        g_error("%s does not declare --%s", arguments->command->name, name);
    return given;
}

static bool refuse_unknown(const Arguments *arguments, const char *word, GError **error)
{
    g_autofree const char **names = g_new0(const char *, arguments->option_count + 1);
    for (guint i = 0; i < arguments->option_count; i++)
        names[i] = arguments->options[i].option->name;
    g_autofree char *typed = g_strndup(word, strcspn(word, "="));
    g_autofree char *quoted = input_quote(typed);
    const char *command = arguments->command->name;
    const char *nearest = nearest_name(typed + strspn(typed, "-"), names);
    if (nearest)
        return cli_usage_error(error, "%s has no option %s; did you mean --%s?", command, quoted,
                               nearest);
    return cli_usage_error(error, "%s has no option %s; see stallsim %s --help", command, quoted,
                           command);
}

static void add_value(char ***values, const char *value)
{
    guint count = *values ? g_strv_length(*values) : 0;
    *values = g_renew(char *, *values, count + 2);
    (*values)[count] = g_strdup(value);
    (*values)[count + 1] = NULL;
}

/* Takes the option at `*next`, and its value if that is the following word. GOptionContext is
 * not used: it reads --json=false as --json, and `--trace --json` as a file of that name. */
static bool take_option(Arguments *arguments, char *const **next, bool has_operands, GError **error)
{
    const char *word = g_str_equal(**next, "-h") ? "--help" : **next;
    size_t length = strcspn(word, "=");
    Given *given = NULL;
    if (g_str_has_prefix(word, "--"))
        given = find_option(arguments, word + 2, length - 2);
    if (!given)
        return refuse_unknown(arguments, word, error);

    const Option *option = given->option;
    const char *value = word[length] ? word + length + 1 : NULL;
    if (!option->value) {
        given->flag = true;
        return !value || cli_usage_error(error, "--%s takes no value", option->name);
    }
    if (!value && (*next)[1] && !g_str_has_prefix((*next)[1], "--"))
        value = *++*next;
    if (!value)
        return cli_usage_error(error, "--%s needs a value: --%s %s", option->name, option->name,
                               option->value);
    if (given->values && !option->repeats)
        return cli_usage_error(error, "--%s is given twice; expected it once", option->name);
    add_value(&given->values, value);
    while (option->takes_several && has_operands && (*next)[1] && strchr((*next)[1], '=') &&
           *(*next)[1] != '-')
        add_value(&given->values, *++*next);
    return true;
}

static bool check_operands(const Arguments *arguments, GError **error)
{
    const Command *command = arguments->command;
    int count = (int)g_strv_length(arguments->operands);
    if (count < command->min_operands)
        return cli_usage_error(error, "%s needs %s; see stallsim %s --help", command->name,
                               command->operands, command->name);
    if (count <= command->max_operands)
        return true;
    g_autofree char *quoted = input_quote(arguments->operands[command->max_operands]);
    return cli_usage_error(error, "unexpected %s; %s takes only %s", quoted, command->name,
                           command->max_operands > 0 ? command->operands : "options");
}

Arguments *arguments_parse(const Command *command, char *const *words, GError **error)
{
    g_autoptr(Arguments) arguments = arguments_new(command);
    g_autoptr(GStrvBuilder) operands = g_strv_builder_new();
    bool options_ended = false;
    int count = 0;
    for (char *const *next = words; *next; next++) {
        if (options_ended || **next != '-' || g_str_equal(*next, "-")) {
            g_strv_builder_add(operands, *next);
            count++;
        } else if (g_str_equal(*next, "--")) {
            options_ended = true;
        } else if (!take_option(arguments, &next, count >= command->max_operands, error)) {
            return NULL;
        }
    }
    arguments->operands = g_strv_builder_end(operands);
    if (!arguments_given(arguments, "help") && !check_operands(arguments, error))
        return NULL;
    return g_steal_pointer(&arguments);
}

const char *const *arguments_operands(const Arguments *arguments)
{
    return (const char *const *)arguments->operands;
}

bool arguments_given(const Arguments *arguments, const char *option)
{
    const Given *given = declared(arguments, option);
    return given->flag || given->values;
}

const char *const *arguments_list(const Arguments *arguments, const char *option)
{
    static const char *const none[] = {NULL};
    const Given *given = declared(arguments, option);
    return given->values ? (const char *const *)given->values : none;
}

const char *arguments_text(const Arguments *arguments, const char *option)
{
    return arguments_list(arguments, option)[0];
}

bool arguments_integer(const Arguments *arguments, const char *option, int64_t min, int64_t max,
                       int64_t *value, GError **error)
{
    const char *text = arguments_text(arguments, option);
    gint64 number = *value;
    if (!text || g_ascii_string_to_signed(text, 10, min, max, &number, NULL)) {
        *value = number;
        return true;
    }
    g_autofree char *quoted = input_quote(text);
    return cli_usage_error(error,
                           "--%s: expected a whole number from %" G_GINT64_FORMAT
                           " to %" G_GINT64_FORMAT ", not %s",
                           option, min, max, quoted);
}

bool arguments_time(const Arguments *arguments, const char *option, SimTime *value, GError **error)
{
    const char *text = arguments_text(arguments, option);
    if (!text || units_parse_time(text, value, error))
        return true;
    g_prefix_error(error, "--%s: ", option);
    return false;
}
