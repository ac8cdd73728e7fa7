/* Runs numbered tasks on several threads, and hands their results to the caller in order. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct PoolTasks {
    int64_t count;
    int threads; /* 0 for one on each CPU that the process may use */
    void *context;

    /* Called on a worker thread, which keeps `*local` between its tasks; at first it is NULL.
     * Read `stopped` atomically, and return early once it is set. */
    void *(*run)(void *context, int64_t index, void **local, const int *stopped);
    GDestroyNotify free_result; /* optional */
    GDestroyNotify free_local;  /* optional */

    /* Both are optional and are called on the caller's thread; false stops the tasks. `poll` is
     * called after each batch of results, and about ten times a second. */
    bool (*take)(void *context, const void *result, GError **error);
    bool (*poll)(void *context, int64_t finished, GError **error);
} PoolTasks;

/* Returns once all its threads have ended. Several calls may be under way at once. */
bool thread_pool_run(const PoolTasks *tasks, GError **error);
