/* figures.csv is a second copy of what the posts' scenarios claim, so that no range is widened and
 * no figure dropped or relabelled unnoticed. */
#include "support/program.h"

enum {
    FIGURE_COUNT = 55
};

static const cJSON *figure_with_id(const cJSON *figures, const char *id)
{
    for (const cJSON *figure = figures->child; figure; figure = figure->next) {
        if (g_str_equal(json_string_at(figure, "id"), id))
            return figure;
    }
    return NULL;
}

static void assert_row(const cJSON *figures, const char *row)
{
    g_test_message("%s", row);
    g_auto(GStrv) cells = g_strsplit(row, ",", -1);
    g_assert_cmpuint(g_strv_length(cells), ==, 5);
    const cJSON *figure = figure_with_id(figures, cells[0]);
    g_assert_nonnull(figure);
    double low = g_ascii_strtod(cells[2], NULL);
    double high = g_ascii_strtod(cells[3], NULL);
    g_assert_cmpfloat(json_number_at(figure, "reported"), ==, g_ascii_strtod(cells[1], NULL));
    g_assert_cmpfloat(json_number_at(figure, "range.0"), ==, low);
    g_assert_cmpfloat(json_number_at(figure, "range.1"), ==, high);
    g_assert_cmpstr(json_string_at(figure, "kind"), ==, cells[4]);
    assert_between(json_number_at(figure, "simulated"), low, high);
    g_assert_true(cJSON_IsTrue(json_at(figure, "ok")));
}

TEST(figures, are_those_of_the_posts_and_all_in_range)
{
    g_autoptr(Outcome) run =
        run_shell(NULL, "stallsim verify --strict --json '" SOURCE_ROOT "'/scenarios/posts/*.json");
    const cJSON *figures = outcome_json(run);
    g_assert_cmpint(cJSON_GetArraySize(figures), ==, FIGURE_COUNT);
    g_autofree char *table = NULL;
    g_assert_true(
        g_file_get_contents(SOURCE_ROOT "/tests/evidence/cases/figures.csv", &table, NULL, NULL));
    g_auto(GStrv) rows = g_strsplit(g_strchomp(table), "\n", -1);
    g_assert_cmpuint(g_strv_length(rows), ==, 1 + FIGURE_COUNT);
    for (char **row = rows + 1; *row; row++)
        assert_row(figures, *row);
}
