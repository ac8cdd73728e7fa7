#include "diagnose/rebuild/dialogue.h"

bool party_has(const Party *party, bool (*test)(const Action *))
{
    for (guint i = 0; i < party->actions->len; i++) {
        if (test(&g_array_index(party->actions, Action, i)))
            return true;
    }
    return false;
}

bool is_slow_read(const Action *action)
{
    return action->kind == ACTION_READ && action->time > 0;
}

Dialogue *dialogue_new(void)
{
    Dialogue *dialogue = g_new0(Dialogue, 1);
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++)
        dialogue->parties[side].actions = g_array_new(false, false, sizeof(Action));
    return dialogue;
}

void dialogue_free(Dialogue *dialogue)
{
    if (!dialogue)
        return;
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++)
        g_array_unref(dialogue->parties[side].actions);
    g_free(dialogue);
}

void dialogue_add(Dialogue *dialogue, Side side, Action action)
{
    g_array_append_val(dialogue->parties[side].actions, action);
}

int64_t dialogue_bytes(const Dialogue *dialogue, Side side, ActionKind kind)
{
    const GArray *actions = dialogue->parties[side].actions;
    int64_t bytes = 0;
    for (guint i = 0; i < actions->len; i++) {
        const Action *action = &g_array_index(actions, Action, i);
        bytes += action->kind == kind ? action->bytes : 0;
    }
    return bytes;
}

int64_t dialogue_written(const Dialogue *dialogue)
{
    return dialogue_bytes(dialogue, SIDE_CLIENT, ACTION_WRITE) +
           dialogue_bytes(dialogue, SIDE_SERVER, ACTION_WRITE);
}

Action *dialogue_last(const Dialogue *dialogue, Side side)
{
    GArray *actions = dialogue->parties[side].actions;
    return actions->len > 0 ? &g_array_index(actions, Action, actions->len - 1) : NULL;
}

static void cut_off(GArray *actions, ActionKind kind, int64_t excess)
{
    for (guint i = actions->len; excess > 0 && i-- > 0;) {
        Action *action = &g_array_index(actions, Action, i);
        if (action->kind != kind)
            continue;
        int64_t cut = MIN(excess, action->bytes);
        excess -= cut;
        action->bytes -= cut;
        if (action->bytes == 0)
            g_array_remove_index(actions, i);
    }
}

void dialogue_trim(Dialogue *dialogue)
{
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
        int64_t unread = dialogue_bytes(dialogue, side, ACTION_WRITE) -
                         dialogue_bytes(dialogue, side_other(side), ACTION_READ);
        cut_off(dialogue->parties[side].actions, ACTION_WRITE, unread);
        cut_off(dialogue->parties[side_other(side)].actions, ACTION_READ, -unread);
    }
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
        GArray *actions = dialogue->parties[side].actions;
        while (actions->len > 0 && dialogue_last(dialogue, side)->kind == ACTION_PAUSE)
            g_array_set_size(actions, actions->len - 1);
        if (actions->len > 0)
            dialogue_last(dialogue, side)->endless = false;
    }
}
