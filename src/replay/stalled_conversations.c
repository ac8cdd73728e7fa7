#include "replay/stalled_conversations.h"

typedef struct Stalls {
    gint64 key; /* orders them by connection, then by copy */
    Conversation conversation;
    SimTime longest;
    SimTime total;
} Stalls;

typedef struct StallCounter {
    Observer observer;
    const Scenario *scenario;
    GHashTable *stalls; /* a set of Stalls, by their key */
} StallCounter;

static gint64 key_of(int connection, int copy)
{
    return (gint64)connection << 32 | copy;
}

static void count_stall(Observer *observer, const Record *record)
{
    StallCounter *counter = (StallCounter *)observer;
    const Place *place = &record->place;
    SimTime length = record->stall.end - MAX(record->stall.start, counter->scenario->warmup);
    if (place->connection == NOWHERE || length <= 0)
        return;
    gint64 key = key_of(place->connection, place->copy);
    Stalls *stalls = g_hash_table_lookup(counter->stalls, &key);
    if (!stalls) {
        stalls = g_new(Stalls, 1);
        *stalls = (Stalls){.key = key,
                           .conversation =
                               conversation_of(counter->scenario, place->connection, place->copy)};
        g_hash_table_add(counter->stalls, stalls);
    }
    stalls->longest = MAX(stalls->longest, length);
    stalls->total += length;
}

static int compare(gint64 one, gint64 other)
{
    return (one > other) - (one < other);
}

static int longest_first(const void *left, const void *right)
{
    const Stalls *one = left;
    const Stalls *other = right;
    return one->longest != other->longest ? compare(other->longest, one->longest)
                                          : compare(one->key, other->key);
}

static int in_scenario_order(const void *left, const void *right)
{
    const Conversation *one = left;
    const Conversation *other = right;
    return compare(key_of(one->connection, one->copy), key_of(other->connection, other->copy));
}

static void add_once(GArray *chosen, const Conversation *conversation)
{
    for (guint i = 0; i < chosen->len; i++) {
        if (in_scenario_order(&g_array_index(chosen, Conversation, i), conversation) == 0)
            return;
    }
    g_array_append_vals(chosen, conversation, 1);
}

/* The one that is stalled most in all, then those with the longest stalls. */
static void add_stalled(GArray *chosen, GHashTable *all, guint limit)
{
    g_autoptr(GList) ranked = g_list_sort(g_hash_table_get_keys(all), longest_first);
    if (!ranked)
        return;
    const Stalls *most = ranked->data;
    for (const GList *item = ranked; item; item = item->next) {
        const Stalls *stalls = item->data;
        if (stalls->total > most->total)
            most = stalls;
    }
    add_once(chosen, &most->conversation);
    for (const GList *item = ranked; item && chosen->len < limit; item = item->next)
        add_once(chosen, &((const Stalls *)item->data)->conversation);
}

GArray *conversations_choose_stalled(const Scenario *scenario, const char *choice, guint limit,
                                     ScenarioRunner run, void *context, GError **error)
{
    g_autoptr(GArray) first = conversations_choose(scenario, choice, limit, error);
    if (choice || scenario->connection_count == 0 || conversations_count(scenario) <= limit)
        return g_steal_pointer(&first);
    g_autoptr(GHashTable) stalls = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    StallCounter counter = {{RECORD_BIT(RECORD_STALL), count_stall}, scenario, stalls};
    g_autoptr(Summary) summary = run(context, scenario, &counter.observer, error);
    if (!summary)
        return NULL;
    GArray *chosen = g_array_new(FALSE, FALSE, sizeof(Conversation));
    add_stalled(chosen, stalls, limit - 1); /* one place is kept for comparison */
    for (guint i = 0; i < first->len && chosen->len < limit; i++)
        add_once(chosen, &g_array_index(first, Conversation, i));
    g_array_sort(chosen, in_scenario_order);
    return chosen;
}
