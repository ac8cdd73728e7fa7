#include <locale.h>

#include "base/thread_pool.h"
#include "support/test.h"

static void *note_locale(void *seen, int64_t index, G_GNUC_UNUSED void **local,
                         G_GNUC_UNUSED const int *stopped)
{
    ((locale_t *)seen)[index] = uselocale(NULL);
    return NULL;
}

/* A new thread would start in the process's locale, which the library's caller may have set. */
TEST(thread_pool, workers_have_the_locale_of_the_calling_thread)
{
    locale_t own = newlocale(LC_ALL_MASK, "C", NULL);
    locale_t earlier = uselocale(own);
    locale_t seen[4] = {NULL};
    const PoolTasks tasks = {G_N_ELEMENTS(seen), 2, seen, .run = note_locale};
    g_assert_true(thread_pool_run(&tasks, NULL));
    for (size_t i = 0; i < G_N_ELEMENTS(seen); i++)
        g_assert_true(seen[i] == own);
    freelocale(uselocale(earlier));
}
