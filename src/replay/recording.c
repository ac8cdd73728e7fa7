#include "replay/recording.h"

#include "replay/stalled_conversations.h"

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
    g_clear_pointer(&recording->sets, g_ptr_array_unref);
}

void recording_finish(Recording *recording, const Summary *summary)
{
    for (guint i = 0; i < recording->sets->len; i++)
        excerpt_set_finish(recording->sets->pdata[i], summary->end);
}

Summary *recording_make(Recording *recording, const Scenario *scenario, const RecordingPlan *plan,
                        GError **error)
{
    g_autoptr(GArray) conversations = conversations_choose_stalled(
        scenario, NULL, plan->conversations, plan->run, plan->context, error);
    if (!conversations)
        return NULL;
    *recording = recording_start(scenario, conversations, plan->limits);
    for (guint i = 0; plan->landmarks && i < recording->sets->len; i++)
        excerpt_set_seek(recording->sets->pdata[i], plan->landmarks);
    Summary *summary = plan->run(plan->context, scenario, &recording->observer, error);
    if (summary)
        recording_finish(recording, summary);
    return summary;
}

bool recording_has_landmark(const Recording *recording, int id)
{
    for (guint i = 0; i < recording->sets->len; i++) {
        const GArray *found = ((const ExcerptSet *)recording->sets->pdata[i])->landmarks;
        for (guint j = 0; j < found->len; j++) {
            if (g_array_index(found, Landmark, j).id == id)
                return true;
        }
    }
    return false;
}
