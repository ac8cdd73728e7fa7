#include "diagnose/rebuild/conversation.h"

Conversation *conversation_new(void)
{
    Conversation *conversation = g_new0(Conversation, 1);
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++)
        conversation->parties[side].actions = g_array_new(false, false, sizeof(Action));
    return conversation;
}

void conversation_free(Conversation *conversation)
{
    if (!conversation)
        return;
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++)
        g_array_unref(conversation->parties[side].actions);
    g_free(conversation);
}

void conversation_add(Conversation *conversation, Side side, Action action)
{
    g_array_append_val(conversation->parties[side].actions, action);
}

int64_t conversation_bytes(const Conversation *conversation, Side side, ActionKind kind)
{
    const GArray *actions = conversation->parties[side].actions;
    int64_t bytes = 0;
    for (guint i = 0; i < actions->len; i++) {
        const Action *action = &g_array_index(actions, Action, i);
        bytes += action->kind == kind ? action->bytes : 0;
    }
    return bytes;
}

int64_t conversation_written(const Conversation *conversation)
{
    return conversation_bytes(conversation, SIDE_CLIENT, ACTION_WRITE) +
           conversation_bytes(conversation, SIDE_SERVER, ACTION_WRITE);
}

static void cut_off_reads(GArray *actions, int64_t excess)
{
    for (guint i = actions->len; excess > 0 && i-- > 0;) {
        Action *action = &g_array_index(actions, Action, i);
        if (action->kind != ACTION_READ)
            continue;
        int64_t cut = MIN(excess, action->bytes);
        excess -= cut;
        action->bytes -= cut;
        if (action->bytes == 0)
            g_array_remove_index(actions, i);
    }
}

void conversation_balance(Conversation *conversation)
{
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
        int64_t unread = conversation_bytes(conversation, side_other(side), ACTION_WRITE) -
                         conversation_bytes(conversation, side, ACTION_READ);
        if (unread > 0)
            conversation_add(conversation, side, (Action){.kind = ACTION_READ, .bytes = unread});
        else
            cut_off_reads(conversation->parties[side].actions, -unread);
    }
}
