#include <math.h>

#include "base/text/json_text.h"
#include "support/json_path.h"
#include "support/test.h"

static void assert_printed(cJSON *json, JsonLayout layout, const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);
    json_append(text, json, layout);
    cJSON_Delete(json);
    g_assert_cmpstr(text->str, ==, expected);
}

TEST(json_text, layouts)
{
    const char *text = "{\"a\":[1,0.1,true,null],\"b\":{},\"c\":\"x\"}";
    assert_printed(json_parsed(text), JSON_ONE_LINE, text);
    assert_printed(json_parsed("{\"a\":[1,false],\"b\":{}}"), JSON_INDENTED,
                   "{\n  \"a\": [\n    1,\n    false\n  ],\n  \"b\": {}\n}");
}

TEST(json_text, strings_stay_strings)
{
    assert_printed(cJSON_CreateString("é\"\\\n\033[2J\xc2\x9b\xff"), JSON_ONE_LINE,
                   "\"é\\\"\\\\\\n\\u001b[2J\\u009b\xef\xbf\xbd\"");
}

TEST(json_text, infinity_is_null)
{
    assert_printed(cJSON_CreateNumber(INFINITY), JSON_ONE_LINE, "null");
}
