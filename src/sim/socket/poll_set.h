/* The sockets that one poll call waits for, by number. A socket marks itself when something
 * arrives, so the call looks only at those and not at the idle ones. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum {
    MARKS_A_WORD = 8 * sizeof(gulong)
};

/* All zeros is an empty set. */
typedef struct PollSet {
    gulong *marks;
    bool awaited; /* the owner of its sockets sleeps on it */
} PollSet;

static inline void poll_set_clear(PollSet *set)
{
    g_clear_pointer(&set->marks, g_free);
}

static inline void poll_set_reset(PollSet *set, int size)
{
    size_t bytes = (size / MARKS_A_WORD + 1) * sizeof(gulong);
    set->marks = memset(g_realloc(set->marks, bytes), 0, bytes);
}

static inline void poll_set_mark(PollSet *set, int number)
{
    set->marks[number / MARKS_A_WORD] |= 1UL << number % MARKS_A_WORD;
}

static inline void poll_set_unmark(PollSet *set, int number)
{
    set->marks[number / MARKS_A_WORD] &= ~(1UL << number % MARKS_A_WORD);
}

/* The first marked number from `first` on; at least `end` if there is none before that. */
static inline int poll_set_next(const PollSet *set, int first, int end)
{
    for (; first < end; first += MARKS_A_WORD - first % MARKS_A_WORD) {
        gulong rest = set->marks[first / MARKS_A_WORD] >> first % MARKS_A_WORD;
        if (rest)
            return first + __builtin_ctzl(rest);
    }
    return end;
}
