#include "diagnose/rebuild/traced_dialogue.h"

#include "diagnose/strace/traced_connections.h"

enum {
    STREAM_READS = 4, /* in a row, of which only the pace is kept */
};

/* A shorter call has not blocked, and its time is the program's. */
#define LONGEST_BUSY_CALL (300 * TIME_US)
/* A sysctl can stand in for each of the others. */
#define SHOWN_OPTIONS \
    (OPTION_NODELAY | OPTION_CORK | OPTION_QUICKACK | OPTION_RCVLOWAT | OPTION_NOTSENT_LOWAT)

static const SocketCall *call_at(const TracedSocket *socket, guint index)
{
    return index < socket->calls->len ? &g_array_index(socket->calls, SocketCall, index) : NULL;
}

/* A thread that serves many sockets never blocks in a call, and the simulation adds the time that
 * it spends on the others. */
static SimTime pause_before(const TracedSocket *socket, guint index)
{
    if (index == 0)
        return 0;
    const SocketCall *call = call_at(socket, index);
    const SocketCall *last = call - 1;
    SimTime gap = MAX(call->start - last->end, 0);
    SimTime busy = last->end - last->start;
    bool waits_for_peer = call->kind == SYSCALL_READ || call->continues;
    if (socket->is_shared)
        return busy + MIN(gap, call->own + (waits_for_peer ? 0 : call->waited));
    return (busy <= LONGEST_BUSY_CALL ? busy : 0) +
           MAX(gap - (waits_for_peer ? call->waited : 0), 0);
}

static void add_pause(Dialogue *dialogue, Side side, SimTime time)
{
    if (time > 0)
        dialogue_add(dialogue, side, (Action){.kind = ACTION_PAUSE, .time = time});
}

/* How data is cut into reads is mostly TCP's doing. Returns the index after the last read. */
static guint add_reads(Dialogue *dialogue, const TracedSocket *socket, guint first)
{
    Action read = {.kind = ACTION_READ, .waitall = call_at(socket, first)->waitall};
    SimTime paused = 0;
    guint end = first;
    for (; call_at(socket, end) && call_at(socket, end)->kind == SYSCALL_READ; end++) {
        read.bytes += call_at(socket, end)->bytes;
        paused += end > first ? pause_before(socket, end) : 0;
    }
    guint count = end - first;
    if (count >= STREAM_READS) {
        read.chunk = read.bytes / count;
        read.time = paused / (count - 1);
    }
    dialogue_add(dialogue, socket->side, read);
    add_pause(dialogue, socket->side, read.chunk > 0 ? 0 : paused);
    return end;
}

/* Returns the index after the last call that the write took. */
static guint add_write(Dialogue *dialogue, const TracedSocket *socket, guint first)
{
    Action write = {.kind = ACTION_WRITE};
    guint end = first;
    do {
        write.bytes += call_at(socket, end)->bytes;
        write.more = call_at(socket, end++)->more;
    } while (call_at(socket, end) && call_at(socket, end)->continues);
    dialogue_add(dialogue, socket->side, write);
    return end;
}

static void add_traced_party(Dialogue *dialogue, const TracedSocket *socket)
{
    for (guint i = 0; i < socket->calls->len;) {
        const SocketCall *call = call_at(socket, i);
        add_pause(dialogue, socket->side, pause_before(socket, i));
        if (call->kind == SYSCALL_READ) {
            i = add_reads(dialogue, socket, i);
        } else if (call->kind == SYSCALL_WRITE) {
            i = add_write(dialogue, socket, i);
        } else {
            dialogue_add(dialogue, socket->side,
                         (Action){.kind = ACTION_SET, .options = call->options});
            i++;
        }
    }
}

/* The peer reads what was written. It has written anew whenever a read had to wait, and that wait
 * was either its pause or TCP's. */
static void add_unseen_peer(Dialogue *dialogue, const TracedSocket *socket, SimTime round_trip)
{
    Side peer = side_other(socket->side);
    const SocketCall *last = NULL;
    for (guint i = 0; i < socket->calls->len; i++) {
        const SocketCall *call = call_at(socket, i);
        if (call->bytes == 0)
            continue;
        bool turns = !last || last->kind != call->kind;
        bool arrives = call->kind == SYSCALL_READ;
        SimTime wait = arrives ? traced_wait(call, last) - (turns ? round_trip : 0) : 0;
        if (wait > LONGEST_BUSY_CALL)
            dialogue_add(dialogue, peer,
                         (Action){.kind = ACTION_PAUSE, .time = wait, .may_be_tcp = true});
        if (turns || wait > LONGEST_BUSY_CALL)
            dialogue_add(dialogue, peer, (Action){.kind = arrives ? ACTION_WRITE : ACTION_READ});
        dialogue_last(dialogue, peer)->bytes += call->bytes;
        last = call;
    }
}

static void take_options(Party *party, const TracedSocket *socket)
{
    party->options = socket->options;
    party->known = socket->options.given | (socket->options_complete ? SHOWN_OPTIONS : 0);
}

Dialogue *dialogue_of_traces(const TracedSocket *const ends[2], const Dialogue *captured,
                             const CapturedConnection *connection)
{
    Dialogue *dialogue = dialogue_new();
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
        Party *party = &dialogue->parties[side];
        if (ends[side]) {
            add_traced_party(dialogue, ends[side]);
            take_options(party, ends[side]);
            party->is_traced = true;
        } else if (captured) {
            const GArray *actions = captured->parties[side].actions;
            g_array_append_vals(party->actions, actions->data, actions->len);
        } else {
            add_unseen_peer(dialogue, ends[side_other(side)], captured_round_trip(connection));
        }
    }
    dialogue_trim(dialogue);
    return dialogue;
}

void dialogue_take_options(Dialogue *dialogue, const TracedSocket *const ends[2])
{
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
        if (!ends[side])
            continue;
        take_options(&dialogue->parties[side], ends[side]);
        for (guint i = 0; i < ends[side]->calls->len; i++)
            dialogue->parties[side].known &= ~call_at(ends[side], i)->options.given;
    }
}
