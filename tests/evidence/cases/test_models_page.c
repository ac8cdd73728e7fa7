/* docs/models.md has a row for every built-in model, choice of a rule and range. */
#include "scenario/models/catalogue.h"
#include "scenario/models/model_values.h"
#include "support/test.h"

#include <string.h>

static char *read_page(void)
{
    char *page = NULL;
    g_assert_true(g_file_get_contents(SOURCE_ROOT "/docs/models.md", &page, NULL, NULL));
    return page;
}

/* A rule's name stands in its first row only. Its choices follow in order, and then no more. */
static void assert_choices(const char *page, const Field *field)
{
    g_autoptr(GString) rows = g_string_new(NULL);
    g_string_printf(rows, "^\\| `%s\\.%s` ", field->group, field->name);
    for (const char *const *choice = field->choices; *choice; choice++)
        g_string_append_printf(rows, "%s\\| `%s` \\| \\S.* \\|\n",
                               choice == field->choices ? "" : "\\| ", *choice);
    g_string_append(rows, "(?!\\| \\|)");
    if (!g_regex_match_simple(rows->str, page, G_REGEX_MULTILINE, 0))
        g_test_fail_printf("the rows of %s.%s are not its choices", field->group, field->name);
}

TEST(models_page, explains_every_choice_of_every_rule)
{
    g_autofree char *page = read_page();
    int rules = 0;
    for (size_t i = 0; i < kernel_fields.count; i++) {
        if (kernel_fields.fields[i].type == FIELD_RULE) {
            assert_choices(page, &kernel_fields.fields[i]);
            rules++;
        }
    }
    g_assert_cmpint(rules, >, 0);
}

TEST(models_page, names_every_built_in_model)
{
    g_autofree char *page = read_page();
    for (BuiltinKind kind = BUILTIN_KERNEL; kind <= BUILTIN_CARD; kind++) {
        g_autoptr(GPtrArray) models = catalogue_list(kind);
        for (guint i = 0; i < models->len; i++) {
            g_autofree char *name = g_strdup_printf("`%s`", ((Builtin *)models->pdata[i])->name);
            if (!strstr(page, name))
                g_test_fail_printf("%s is missing", name);
        }
    }
}

static void assert_range(const char *page, const Field *field)
{
    g_autofree char *least = model_value_format(field, field->min);
    g_autofree char *most = model_value_format(field, field->max);
    g_autofree char *row =
        g_strdup_printf("^\\| %s to %s \\|.* `%s\\.%s`", least, most, field->group, field->name);
    if (g_regex_match_simple(row, page, G_REGEX_MULTILINE, 0))
        return;
    g_test_message("%s.%s is not in the row \"%s to %s\"", field->group, field->name, least, most);
    g_test_fail();
}

TEST(models_page, states_the_range_of_every_constant)
{
    g_autofree char *page = read_page();
    const FieldTable *const tables[] = {&kernel_fields, &machine_fields, &card_fields};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        for (size_t j = 0; j < tables[i]->count; j++) {
            const Field *field = &tables[i]->fields[j];
            if (field->type != FIELD_FLAG && field->type != FIELD_RULE)
                assert_range(page, field);
        }
    }
}
