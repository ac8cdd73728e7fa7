/* Every built-in kernel gets all its data through a lossy link. */
#include "scenario/models/catalogue.h"
#include "support/script.h"

static void delivers_every_byte(const void *kernel)
{
    static const char *const programs[] = {
        "client: write 500000; read 500000; exit\nserver: read 500000; write 500000; exit",
        "client: 5000(write 100); read 500000; exit\nserver: read 500000; 50(write 10000); exit",
        "client: 50(write 8; write 9992; read 10kB); exit\nserver: 50(read 10kB; write 10kB); exit",
    };
    for (int seed = 1; seed <= 30; seed++) {
        g_autofree char *setup = g_strdup_printf(
            "kernel: %s\nlink: rate=100Mbit/s delay=1ms loss=2%%\nset: duration=1h seed=%d\n%s",
            (const char *)kernel, seed, programs[seed % G_N_ELEMENTS(programs)]);
        g_autoptr(Summary) summary = script_summary(setup);
        g_assert_cmpint(summary->ended, ==, ENDED_FINISHED);
        const DirectionSummary *from = summary->connections[0].from;
        g_assert_cmpint(from[SIDE_CLIENT].bytes, ==, 500000);
        g_assert_cmpint(from[SIDE_SERVER].bytes, ==, 500000);
        g_assert_cmpint(from[SIDE_CLIENT].retransmits + from[SIDE_SERVER].retransmits, >, 0);
    }
}

TEST_CASES(loss)
{
    g_autoptr(GPtrArray) kernels = catalogue_list(BUILTIN_KERNEL);
    for (guint i = 0; i < kernels->len; i++) {
        const Builtin *kernel = kernels->pdata[i];
        g_autofree char *path = g_strconcat("/loss/", kernel->name, NULL);
        g_test_add_data_func_full(path, g_strdup(kernel->name), delivers_every_byte, g_free);
    }
}
