#include "library/cancel.h"

#include <glib.h>

#include "stallsim.h"

/* A token travels as a number in JSON, so it needs this table, the library's only shared state. */
static struct {
    GMutex lock;
    int64_t last;
    GHashTable *live; /* the tokens that have not been cancelled; NULL before the first */
} tokens;

long long stallsim_cancel_token(void)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&tokens.lock);
    if (tokens.last++ == 0)
        tokens.live = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_hash_table_add(tokens.live, g_memdup2(&tokens.last, sizeof tokens.last));
    return tokens.last;
}

void stallsim_cancel(long long token)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&tokens.lock);
    if (tokens.live)
        g_hash_table_remove(tokens.live, &(int64_t){token});
}

bool token_was_issued(int64_t token)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&tokens.lock);
    return token > 0 && token <= tokens.last;
}

bool token_is_cancelled(int64_t token)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&tokens.lock);
    return !g_hash_table_contains(tokens.live, &token);
}
