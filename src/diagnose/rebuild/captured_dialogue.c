#include "diagnose/rebuild/captured_dialogue.h"

/* What one end has done so far. */
typedef struct Progress {
    int64_t read;
    int64_t last_bytes;  /* of its latest write */
    int64_t unbroken;    /* bytes of its latest writes that may all be one */
    int64_t chunk;       /* of a slow reader */
    SimTime chunk_pause; /* likewise */
} Progress;

/* A reader shows only when its window closes. Each reopening is taken for one read. */
static Progress start_of(const CapturedConnection *connection, Side side)
{
    const Tally *tally = &connection->excerpt.tally;
    const Habits *habits = &connection->habits[side];
    if (tally->reader_paused[side] <= tally->duration / 20)
        return (Progress){0};
    if (habits->reopenings == 0)
        return (Progress){.chunk = MAX(tally->bytes[side_other(side)] / 2, 1),
                          .chunk_pause = tally->reader_paused[side]};
    return (Progress){.chunk = MAX(habits->reopened_bytes / habits->reopenings, 1),
                      .chunk_pause = habits->reopened_time / habits->reopenings};
}

static void add_read(Dialogue *dialogue, Side side, Progress *progress, int64_t up_to)
{
    Action read = {.kind = ACTION_READ, .bytes = up_to - progress->read};
    if (read.bytes <= 0)
        return;
    if (read.bytes > progress->chunk) {
        read.chunk = progress->chunk;
        read.time = progress->chunk_pause;
    }
    dialogue_add(dialogue, side, read);
    progress->read = up_to;
}

static void add_write(Dialogue *dialogue, const ConnectionGroup *group, Progress *progress,
                      const CapturedWrite *write)
{
    Side side = write->side;
    add_read(dialogue, side, progress,
             MIN(write->received, dialogue_bytes(dialogue, side_other(side), ACTION_WRITE)));
    Action pause = {.kind = ACTION_PAUSE,
                    .time = write->pause,
                    .may_add = write->lead,
                    .may_be_cork = write->after_timer_pause};
    /* The rest of the wait was for the server's other clients. */
    if (side == SIDE_SERVER && write->answers && group->work.service_time > 0)
        pause = (Action){.kind = ACTION_PAUSE, .time = group->work.service_time};
    if (pause.time > 0)
        dialogue_add(dialogue, side, pause);
    bool may_continue = write->may_continue && progress->last_bytes > 0;
    dialogue_add(
        dialogue, side,
        (Action){.kind = ACTION_WRITE, .bytes = write->bytes, .may_continue = may_continue});
    progress->last_bytes = write->bytes;
    progress->unbroken = (may_continue ? progress->unbroken : 0) + write->bytes;
}

static void make_last_endless(Dialogue *dialogue, Side side)
{
    Action *last = dialogue_last(dialogue, side);
    if (last)
        last->endless = true;
}

Dialogue *dialogue_of_group(const ConnectionGroup *group)
{
    const CapturedConnection *connection = group->typical;
    const CapturedExcerpt *excerpt = &connection->excerpt;
    Dialogue *dialogue = dialogue_new();
    Progress progress[2] = {start_of(connection, SIDE_CLIENT), start_of(connection, SIDE_SERVER)};
    int64_t segments_left = MAX(EXCERPT_PACKETS / group->concurrent, 100);
    bool cut = false;
    Side last = SIDE_CLIENT;
    for (guint i = 0; i < excerpt->writes->len && segments_left > 0; i++) {
        CapturedWrite write = g_array_index(excerpt->writes, CapturedWrite, i);
        int mss = connection->path[write.side].mss;
        cut = write.bytes > segments_left * mss;
        write.bytes = MIN(write.bytes, segments_left * mss);
        segments_left -= (write.bytes + mss - 1) / mss;
        add_write(dialogue, group, &progress[write.side], &write);
        last = write.side;
    }
    if (group->verdict.main_cause == CAUSE_DEADLOCK) {
        make_last_endless(dialogue, SIDE_CLIENT);
        make_last_endless(dialogue, SIDE_SERVER);
        return dialogue;
    }
    int64_t written[2];
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++)
        written[side] = dialogue_bytes(dialogue, side, ACTION_WRITE);
    bool streams = (cut || excerpt->ends_in_a_write) &&
                   progress[last].unbroken > (written[SIDE_CLIENT] + written[SIDE_SERVER]) / 2;
    if (streams)
        make_last_endless(dialogue, last);
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++)
        add_read(dialogue, side, &progress[side], written[side_other(side)]);
    if (streams)
        make_last_endless(dialogue, side_other(last));
    return dialogue;
}
