#include "replay/recording.h"

static void observe(Observer *observer, const Record *record)
{
    const GPtrArray *sets = ((Recording *)observer)->sets;
    for (guint i = 0; i < sets->len; i++)
        excerpt_set_add(sets->pdata[i], record);
}

Recording recording_start(const Scenario *scenario, const GArray *conversations,
                          ExcerptLimits limits)
{
    GPtrArray *sets = g_ptr_array_new_with_free_func((GDestroyNotify)excerpt_set_free);
    for (guint i = 0; i < conversations->len; i++)
        g_ptr_array_add(
            sets,
            excerpt_set_new(scenario, &g_array_index(conversations, Conversation, i), limits));
    return (Recording){{LADDER_RECORDS, observe}, scenario, sets};
}

void recording_clear(Recording *recording)
{
    g_ptr_array_unref(recording->sets);
}

void recording_finish(Recording *recording, const Summary *summary)
{
    for (guint i = 0; i < recording->sets->len; i++)
        excerpt_set_finish(recording->sets->pdata[i], summary->end);
}
