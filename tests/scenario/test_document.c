#include "base/text/input_limits.h"
#include "base/text/nearest.h"
#include "fixture.h"
#include "scenario/document/reader.h"

static const char clean[] =
    "{\"title\": \"Gr\u00f6\u00dfe 40\u00b5s\", \"list\": [1, 2.5, true, null]}";

static Document *parse(const char *text, GError **error)
{
    g_autofree char *json = double_quoted(text);
    return document_parse(json, strlen(json), "f.json", error);
}

static void assert_same_as_clean(const Document *document)
{
    g_autoptr(cJSON) expected = cJSON_Parse(clean);
    g_assert_nonnull(document);
    g_assert_true(cJSON_Compare(document->root, expected, true));
}

TEST(document, every_encoding_reads_alike)
{
    static const char *const encodings[][2] = {
        {"UTF-8", ""},          {"UTF-8", "\ufeff"},    {"UTF-16LE", ""},
        {"UTF-16LE", "\ufeff"}, {"UTF-16BE", ""},       {"UTF-16BE", "\ufeff"},
        {"UTF-32LE", "\ufeff"}, {"UTF-32BE", "\ufeff"}, {"WINDOWS-1252", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(encodings); i++) {
        g_autofree char *text = g_strconcat(encodings[i][1], clean, NULL);
        gsize length = 0;
        g_autofree char *bytes = g_convert(text, -1, encodings[i][0], "UTF-8", NULL, &length, NULL);
        g_autoptr(Document) document = document_parse(bytes, length, "f.json", NULL);
        assert_same_as_clean(document);
    }
}

TEST(document, comments_commas_and_line_ends_change_nothing)
{
    g_autoptr(Document) document = parse(
        "```json\n// head\r\n{ /* a, b */ 'title'\u00a0: 'Gr\\u00f6\\u00DFe 40\u00b5s', # why\r"
        "\t'list': [+1, 25e-1, True, null, ],\r\n} // end",
        NULL);
    assert_same_as_clean(document);
}

TEST(document, strings_keep_escapes_and_comment_marks)
{
    g_autoptr(Document) document = parse("'a//b /* # \\ud83d\\ude00\\n\\\\\\''", NULL);
    g_assert_cmpstr(document->root->valuestring, ==, "a//b /* # \U0001F600\n\\\"");
}

TEST(document, syntax_errors_give_line_and_column)
{
    g_autofree char *deep = g_strnfill(100000, '[');
    const char *const rows[][2] = {
        {" \n", "f.json is empty"},
        {"{'a': 1,\r\n 'a': 2}", "f.json:2:2: the key 'a' is given twice"},
        {"{'\u00e4\u00f6': 1 'b': 2}", "f.json:1:10: expected ',' or '}'"},
        {"{'a': 1}\r}", "f.json:2:1: text after the end"},
        {"{'a': [1,\n2", "f.json:1:7: the text ends before this bracket is closed"},
        {"{'a':", "expected a value, not the end of the text"},
        {"{'a' 1}", "expected ':' after the key"},
        {"{a: 1}", "f.json:1:2: expected a key in double quotes"},
        {"{\u201ca\u201d: 1}", "straight double quotes"},
        {"{'a': 40ms}", "f.json:1:7: text, and a number with a unit, go in double quotes: '40ms'"},
        {"{'a': 0,02}", "a comma in a number is ambiguous"},
        {"[1,,2]", "f.json:1:4: expected a value"},
        {"[NaN]", "not a number"},
        {"[0x10]", "go in double quotes"},
        {"[1e999]", "the number is too large"},
        {"['a\n']", "f.json:1:2: this text has no closing quote"},
        {"['C:\\models']", "f.json:1:5: unknown escape"},
        {"['\\u0000']", "not a character"},
        {"['\\ud83d']", "not a character"},
        {"[1] /* ", "f.json:1:5: this comment is never closed"},
        {deep, "f.json:1:101: brackets nest deeper than the limit of 100"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(parse(rows[i][0], &error));
        assert_error_has(error, rows[i][1]);
        g_assert_cmpint(error->code, ==, INPUT_ERROR_SYNTAX);
    }
}

TEST(document, binary_data_is_refused)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(document_parse("{}\0\0\1", 5, "f.json", &error));
    assert_error_has(error, "f.json: this is not text");
}

TEST(document, an_oversized_file_is_refused)
{
    g_autoptr(Folder) folder = folder_new();
    g_autofree char *spaces = g_strnfill(LIMIT_FILE_BYTES + 1, ' ');
    folder_write(folder, "large.json", spaces);
    g_autofree char *path = folder_path(folder, "large.json");
    g_autoptr(GError) error = NULL;
    g_assert_null(document_read(path, &error));
    assert_error_has(error, "larger than the limit of 16 MiB");
}

TEST(reader, errors_give_the_place_of_the_value_or_the_key)
{
    g_autoptr(Document) document = parse("{'steps': [{},\n  {'tiem': '12'}]}", NULL);
    g_autoptr(GError) error = NULL;
    const Reader reader = {.document = document, .error = &error};
    const cJSON *step = cJSON_GetArrayItem(reader_member(document->root, "steps"), 1);
    int value = 0;
    g_assert_true(reader_int(&reader, step->child, 0, 12, &value));
    g_assert_cmpint(value, ==, 12);

    g_assert_false(reader_int(&reader, step->child, 0, 11, &value));
    assert_error_has(error, "f.json:2:12: steps.1.tiem: 12 is out of range; expected 0 to 11");
    g_clear_error(&error);
    g_assert_false(reader_object(&reader, step, STRINGS("size", "time")));
    assert_error_has(error, "f.json:2:4: steps.1.tiem: unknown key 'tiem'; did you mean 'time'?");
}

TEST(nearest, suggests_only_what_is_close)
{
    const char *const *known = STRINGS("nodelay", "sndbuf", "rcvbuf", "hz");
    g_assert_cmpstr(nearest_name("HZ", known), ==, "hz");
    g_assert_cmpstr(nearest_name("sendbuf", known), ==, "sndbuf");
    g_assert_cmpstr(nearest_name("tcp_nodelay_on", known), ==, "nodelay");
    g_autofree char *hint = nearest_hint("window", known);
    g_assert_cmpstr(hint, ==, "expected one of: nodelay, sndbuf, rcvbuf, hz");
}

TEST(input_error, quotes_stay_on_one_valid_line)
{
    g_autofree char *quoted = input_quote("a\n\x1b\xff");
    g_assert_cmpstr(quoted, ==, "\"a\\u000a\\u001b\ufffd\"");
}
