#include "support/views.h"

#include <string.h>

#include "base/embed/embedded.h"

#define KERNELS "models/kernels/"

const char mixed_path[] = SOURCE_ROOT "/tests/support/mixed.json";
const char bulk_path[] = SOURCE_ROOT "/tests/support/bulk.json";

void add_case_for_each_kernel(const char *group, GTestDataFunc test)
{
    for (const EmbeddedFile *file = embedded_files; file->path; file++) {
        if (!g_str_has_prefix(file->path, KERNELS))
            continue;
        g_autofree char *name = g_strdup(file->path + strlen(KERNELS));
        *strrchr(name, '.') = '\0';
        g_autofree char *path = g_strdup_printf("/%s/%s", group, name);
        g_autofree char *setting = g_strconcat("kernel=", name, NULL);
        g_test_add_data_func(path, g_intern_string(setting), test);
    }
}

const char *shell_text(TempFolder *folder, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *script = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(Outcome) outcome = run_shell(folder, script);
    assert_status(outcome, 0);
    char *text = g_strchomp(g_steal_pointer(&outcome->out));
    g_ptr_array_add(folder->strings, text);
    return text;
}
