#include "base/text/human_text.h"
#include "support/test.h"

static void assert_text(char *text, const char *expected)
{
    g_assert_cmpstr(text, ==, expected);
    g_free(text);
}

TEST(human_text, control_characters_are_replaced)
{
    assert_text(human_line("a\033[2Jb\nc\td\re\xc2\x9b"), "a\uFFFD[2Jb c d e\uFFFD");
    assert_text(human_line("\xff Größe 遅延"), "\uFFFD Größe 遅延");
}

TEST(human_text, quantities)
{
    assert_text(human_number(1234567.8), "1,234,568");
    assert_text(human_number(-123456), "-123,456");
    assert_text(human_number(0.429652), "0.4297");
    assert_text(human_time(0), "0 s");
    assert_text(human_time(999), "999 ns");
    assert_text(human_time(12500), "12.5 us");
    assert_text(human_time(40 * TIME_MS), "40 ms");
    assert_text(human_time(3600 * TIME_S), "3,600 s");
    assert_text(human_rate(125000), "1 Mbit/s");
    assert_text(human_share(0), "0%");
    assert_text(human_share(1e-6), "under 0.01%");
    assert_text(human_share(0.9987), "99.9%");
    assert_text(human_count(1, "stall"), "1 stall");
    assert_text(human_count(1200, "stall"), "1,200 stalls");
}

TEST(human_text, wrapping_keeps_paragraphs_and_long_words)
{
    g_autoptr(GString) text = g_string_new("> ");
    human_wrap(text, "one two three\n\nunbreakable-word four", 2, 10);
    g_assert_cmpstr(text->str, ==, "> one two\n  three\n\n  unbreakable-word\n  four\n");
}

TEST(human_text, tables_align_by_columns_on_screen)
{
    g_autoptr(TextTable) table = text_table_new("lrl");
    text_table_add(table, "遅延\t5\tfirst of two lines");
    text_table_add(table, "é\t1,000\t");
    text_table_add(table, "a row that runs on");
    g_autoptr(GString) text = g_string_new(NULL);
    text_table_append(text, table, 1, 28);
    g_assert_cmpstr(text->str, ==,
                    " 遅延      5  first of two\n"
                    "              lines\n"
                    " é     1,000\n"
                    " a row that runs on\n");
}
