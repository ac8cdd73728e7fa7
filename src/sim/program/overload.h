/* The limit on work that piles up, in a simulated run and in a real one. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "base/sim_time.h"

/* Of each thing that can pile up, beside two for each process. It takes some 300 MB at most. */
#define MOST_UNFINISHED INT64_C(100000)
#define MOST_UNFINISHED_TEXT "100,000"

static inline bool is_overload(int64_t count, int64_t processes)
{
    return count > MOST_UNFINISHED + 2 * processes;
}

/* The caller frees it. */
static inline char *overload_message(const char *process, SimTime now, const char *what)
{
    char time[G_ASCII_DTOSTR_BUF_SIZE];
    return g_strdup_printf("processes.%s: the load is more than can be served: after %s s, over %s "
                           "%s; lower the load or shorten the run",
                           process, g_ascii_formatd(time, sizeof(time), "%.6g", time_to_s(now)),
                           MOST_UNFINISHED_TEXT, what);
}
