#include "support/test.h"

#include <string.h>

static TestHook *first_hook;
static TestHook **last_link = &first_hook;

void test_hook_register(TestHook *hook)
{
    *last_link = hook;
    last_link = &hook->next;
}

void assert_contains_at(const char *text, const char *part, const char *file, int line)
{
    if (!text || !strstr(text, part))
        g_error("%s:%d: expected \"%s\" in:\n%s", file, line, part, text ? text : "(null)");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (const TestHook *hook = first_hook; hook; hook = hook->next)
        hook->add_cases();
    return g_test_run();
}

uint32_t test_setting(const char *name, uint32_t usual)
{
    const char *text = g_getenv(name);
    guint64 value = usual;
    if (text && !g_ascii_string_to_unsigned(text, 10, 0, INT32_MAX, &value, NULL))
        g_error("%s has to be a number", name);
    return (uint32_t)value;
}
