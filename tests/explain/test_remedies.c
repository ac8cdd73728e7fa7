/* What explain says to type has to work. */
#include "support/program.h"

enum {
    SKIPPED = 77
};

static void try_tool(const void *tool)
{
    g_autoptr(Outcome) tried =
        run_program(NULL, NULL, STRINGS(SOURCE_ROOT "/tests/explain/remedies.sh", tool));
    if (tried->status == SKIPPED)
        g_test_skip("the tool is missing, or cannot have a network namespace");
    else
        assert_status(tried, 0);
}

TEST_CASES(remedies)
{
    static const char *const tools[] = {"c",    "python", "node",  "go",
                                        "java", "rust",   "nginx", "shell"};
    for (size_t i = 0; i < G_N_ELEMENTS(tools); i++) {
        g_autofree char *path = g_strconcat("/remedies/", tools[i], NULL);
        g_test_add_data_func(path, tools[i], try_tool);
    }
}
