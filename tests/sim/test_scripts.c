#include "support/program.h"
#include "support/script.h"

TEST_CASES(scripts)
{
    add_script_cases(g_getenv("SCRIPTS") ? g_getenv("SCRIPTS") : "sim");
}

TEST(harness, fails_a_case_that_expects_nothing)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    temp_write(folder, "stray.script", "[forgotten]\nclient: write 1\n");
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *setting = g_strconcat("SCRIPTS=", folder->path, NULL);
    g_autoptr(Outcome) run = run_program(NULL, NULL, STRINGS("env", setting, self, "-p", "/stray"));
    g_assert_cmpint(run->status, !=, 0);
    assert_contains(run->out, "expects nothing");
}
