/* What the tests of captures, timelines and plots share. */
#pragma once

#include "support/program.h"

extern const char mixed_path[];
extern const char bulk_path[];

/* Adds the case /GROUP/KERNEL for each built-in kernel. Its data is the setting "kernel=NAME". */
void add_case_for_each_kernel(const char *group, GTestDataFunc test);

/* What a bash script prints, without the last newline. It must succeed. The folder owns the text.
 */
const char *shell_text(TempFolder *folder, const char *format, ...) G_GNUC_PRINTF(2, 3);
#define shell_number(...) g_ascii_strtod(shell_text(__VA_ARGS__), NULL)
