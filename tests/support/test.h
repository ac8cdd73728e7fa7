/* GLib test cases that register themselves, so that a test file needs no main and no list:
 *
 *     TEST(queue, orders_equal_times)
 *     {
 *         g_assert_cmpint(...);
 *     }
 *
 * is the case /queue/orders_equal_times; `-p /queue` runs that group alone. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct TestHook {
    void (*add_cases)(void);
    struct TestHook *next;
} TestHook;

void test_hook_register(TestHook *hook);

/* Starts a function that runs before the tests and adds cases with g_test_add_data_func: for a
 * case from each row of a table. */
#define TEST_CASES(name)                                           \
    static void add_##name(void);                                  \
    __attribute__((constructor)) static void register_##name(void) \
    {                                                              \
        static TestHook hook = {add_##name, NULL};                 \
        test_hook_register(&hook);                                 \
    }                                                              \
    static void add_##name(void)

#define TEST(group, name)                                             \
    static void test_##group##_##name(void);                          \
    TEST_CASES(group##_##name)                                        \
    {                                                                 \
        g_test_add_func("/" #group "/" #name, test_##group##_##name); \
    }                                                                 \
    static void test_##group##_##name(void)

/* Both ends are included. */
#define assert_between(value, low, high)         \
    G_STMT_START                                 \
    {                                            \
        double between_ = (double)(value);       \
        g_assert_cmpfloat(between_, >=, (low));  \
        g_assert_cmpfloat(between_, <=, (high)); \
    }                                            \
    G_STMT_END

#define assert_contains(text, part) assert_contains_at(text, part, __FILE__, __LINE__)
void assert_contains_at(const char *text, const char *part, const char *file, int line);

/* A number from the environment, such as how many scenarios to draw. */
uint32_t test_setting(const char *name, uint32_t usual);

/* A list of strings that ends with NULL. */
#define STRINGS(...) ((const char *const[]){__VA_ARGS__, NULL})
