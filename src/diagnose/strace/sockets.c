#include "diagnose/strace/sockets.h"

enum {
    EVENTFD_BYTES = 8,
    FIRST_OWN_DESCRIPTOR = 3,
    MOST_INHERITED = 1000000, /* descriptors, by all forks together */
};

/* What a descriptor refers to. */
typedef struct OpenFile {
    TracedSocket socket;
    DescriptorKind kind;
    SocketAddress local;
    SocketAddress peer;
    SimTime own;         /* since its last call */
    SimTime waited_then; /* its thread's `waited` at that call */
    SimTime idle_since;  /* the end of its last call, or of one that would have blocked */
    SimTime connect_began;
    int thread;
    bool fell_short;
    bool wrote_from_file;
    bool would_block;
    bool moved_other_than_counts;
} OpenFile;

typedef struct TracedThread {
    GHashTable *descriptors; /* of OpenFile */
    OpenFile *current;       /* the socket that it last worked on */
    OpenFile *connecting;
    SimTime clock;
    SimTime waited; /* in all */
    SimTime woken;  /* when a wait last found something ready */
} TracedThread;

typedef struct TracedProgram {
    GHashTable *threads;
    GHashTable *descriptors; /* of each thread whose fork was not seen */
    GPtrArray *files;
    GHashTable *by_ports; /* the latest file with each pair of them */
    const TracedThread *last_woken;
    OpenFile not_tcp;
    guint inherited;
    bool shows_closes;
} TracedProgram;

void traced_socket_free(TracedSocket *socket)
{
    g_array_unref(socket->calls);
    g_free(socket);
}

static void open_file_free(void *data)
{
    g_clear_pointer(&((OpenFile *)data)->socket.calls, g_array_unref);
    g_free(data);
}

static void thread_free(void *thread)
{
    g_hash_table_unref(((TracedThread *)thread)->descriptors);
    g_free(thread);
}

static TracedThread *find_thread(const TracedProgram *program, int id, SimTime now)
{
    TracedThread *thread = g_hash_table_lookup(program->threads, GINT_TO_POINTER(id));
    if (!thread) {
        thread = g_new(TracedThread, 1);
        *thread =
            (TracedThread){.descriptors = g_hash_table_ref(program->descriptors), .clock = now};
        g_hash_table_insert(program->threads, GINT_TO_POINTER(id), thread);
    }
    return thread;
}

static OpenFile *assign(const TracedThread *thread, int64_t descriptor, OpenFile *file)
{
    g_hash_table_insert(thread->descriptors, GINT_TO_POINTER(descriptor), file);
    return file;
}

static OpenFile *open_file(TracedProgram *program, const TracedThread *thread, int64_t descriptor)
{
    OpenFile *file = g_new0(OpenFile, 1);
    g_ptr_array_add(program->files, file);
    return assign(thread, descriptor, file);
}

/* NULL unless the call shows both ends, as under -yy. */
static void *ports_key(const SystemCall *call)
{
    bool shown = call->local.port && call->peer.port;
    return shown ? GUINT_TO_POINTER((guint)call->local.port << 16 | call->peer.port) : NULL;
}

static void learn(const TracedProgram *program, OpenFile *file, const SystemCall *call)
{
    if (ports_key(call))
        g_hash_table_insert(program->by_ports, ports_key(call), file);
    file->kind = MAX(file->kind, call->descriptor_kind);
    if (call->local.ip_version && (call->local.port || !file->local.port))
        file->local = call->local;
    if (call->peer.ip_version)
        file->peer = call->peer;
}

/* A trace that leaves out `close` shows by the addresses that a number is used again. */
static bool is_another_file(const OpenFile *file, const SystemCall *call)
{
    if (file->kind == DESCRIPTOR_NOT_TCP)
        return call->descriptor_kind == DESCRIPTOR_TCP;
    bool moves_data = call->kind == SYSCALL_READ || call->kind == SYSCALL_WRITE;
    return (call->kind == SYSCALL_CONNECT && file->socket.calls) ||
           (moves_data && call->descriptor_kind == DESCRIPTOR_NOT_TCP) ||
           (call->peer.port && file->peer.port && call->peer.port != file->peer.port) ||
           (call->local.port && file->local.port && call->local.port != file->local.port);
}

static OpenFile *find_file(TracedProgram *program, const TracedThread *thread,
                           const SystemCall *call)
{
    OpenFile *file = g_hash_table_lookup(thread->descriptors, GINT_TO_POINTER(call->descriptor));
    if (file && (call->kind == SYSCALL_ACCEPT || !is_another_file(file, call)))
        return file;
    /* Another process may have the same number for another socket, or have handed this one over. */
    file = g_hash_table_lookup(program->by_ports, ports_key(call));
    if (file && call->kind != SYSCALL_CONNECT && call->kind != SYSCALL_ACCEPT &&
        socket_address_equal(&file->peer, &call->peer))
        return assign(thread, call->descriptor, file);
    if (call->descriptor_kind == DESCRIPTOR_NOT_TCP ||
        (call->descriptor < FIRST_OWN_DESCRIPTOR && call->descriptor_kind == DESCRIPTOR_UNKNOWN))
        return assign(thread, call->descriptor, &program->not_tcp);
    return open_file(program, thread, call->descriptor);
}

static void copy_descriptors(TracedProgram *program, const TracedThread *parent,
                             TracedThread *child)
{
    program->inherited += g_hash_table_size(parent->descriptors);
    if (program->inherited > MOST_INHERITED)
        return;
    GHashTable *copy = g_hash_table_new(NULL, NULL);
    GHashTableIter next;
    void *descriptor;
    void *file;
    g_hash_table_iter_init(&next, parent->descriptors);
    while (g_hash_table_iter_next(&next, &descriptor, &file))
        g_hash_table_insert(copy, descriptor, file);
    g_hash_table_unref(child->descriptors);
    child->descriptors = copy;
}

/* A thread that is given a number which another still has open belongs to another process. */
static OpenFile *open_socket(TracedProgram *program, TracedThread *thread, const SystemCall *call)
{
    const OpenFile *earlier =
        g_hash_table_lookup(thread->descriptors, GINT_TO_POINTER(call->result));
    if (earlier && earlier->kind != DESCRIPTOR_NOT_TCP && earlier->thread != call->thread &&
        program->shows_closes)
        copy_descriptors(program, thread, thread);
    OpenFile *file = open_file(program, thread, call->result);
    file->thread = call->thread;
    return file;
}

static void share_descriptors(const TracedProgram *program, const TracedThread *parent,
                              const SystemCall *call)
{
    GHashTable *shared = g_hash_table_ref(parent->descriptors);
    TracedThread *child = find_thread(program, (int)call->result, call->start);
    g_hash_table_unref(child->descriptors);
    child->descriptors = shared;
}

static void accept_socket(TracedProgram *program, TracedThread *thread, const OpenFile *listener,
                          const SystemCall *call)
{
    OpenFile *file = open_socket(program, thread, call);
    file->socket = (TracedSocket){.side = SIDE_SERVER,
                                  .options = listener->socket.options,
                                  .from_start = true,
                                  .options_complete = listener->socket.options_complete};
    file->kind = listener->kind;
    file->local = listener->local;
    learn(program, file, call);
}

static SocketOptions option_of(const SystemCall *call)
{
    int64_t value = call->amount;
    return (SocketOptions){.given = call->option,
                           .sndbuf = call->option == OPTION_SNDBUF ? MAX(value, 1) : 0,
                           .rcvbuf = call->option == OPTION_RCVBUF ? MAX(value, 1) : 0,
                           .rcvlowat = call->option == OPTION_RCVLOWAT ? MAX(value, 1) : 0,
                           .notsent_lowat = call->option == OPTION_NOTSENT_LOWAT ? value : 0,
                           .nodelay = call->option == OPTION_NODELAY && value,
                           .cork = call->option == OPTION_CORK && value,
                           .quickack = call->option == OPTION_QUICKACK && value};
}

/* Work before a write is for that socket, and other work for the socket that came before it. */
static void charge_work(TracedThread *thread, OpenFile *next, const SystemCall *call)
{
    OpenFile *payer = next && call->kind == SYSCALL_WRITE ? next : thread->current;
    if (payer)
        payer->own += MAX(call->start - thread->clock, 0);
    thread->clock = call->start + call->length;
    if (next && thread->current && next != thread->current && next->socket.calls &&
        next->thread == call->thread && next->socket.side == thread->current->socket.side &&
        (next->socket.side == SIDE_SERVER || next->local.port == thread->current->local.port) &&
        thread->current->socket.calls)
        next->socket.is_shared = thread->current->socket.is_shared = true;
    thread->current = next ? next : thread->current;
}

/* In runtimes such as Go's, one thread waits for a socket and another then uses it. */
static SimTime time_waited(const TracedProgram *program, const TracedThread *thread,
                           const OpenFile *file, const SystemCall *call)
{
    if (!file->socket.calls)
        return 0;
    bool is_same_thread = file->thread == call->thread;
    SimTime waited = is_same_thread ? thread->waited - file->waited_then : 0;
    SimTime woken = is_same_thread ? 0 : thread->woken;
    if (file->would_block && program->last_woken && program->last_woken != thread)
        woken = program->last_woken->woken;
    return MAX(waited, woken - file->idle_since);
}

static void add_call(const TracedProgram *program, const TracedThread *thread, OpenFile *file,
                     const SystemCall *call)
{
    TracedSocket *socket = &file->socket;
    bool writes = call->kind == SYSCALL_WRITE;
    SocketCall made = {.start = call->start,
                       .end = call->start + call->length,
                       .own = file->own,
                       .waited = time_waited(program, thread, file, call),
                       .bytes = call->kind == SYSCALL_SET_OPTION ? 0 : call->result,
                       .options = option_of(call),
                       .kind = call->kind,
                       .more = call->more,
                       .waitall = call->waitall,
                       .continues =
                           writes && file->fell_short && call->from_file == file->wrote_from_file};
    if (!socket->calls)
        socket->calls = g_array_new(false, false, sizeof(SocketCall));
    if (socket->calls->len < TRACED_CALLS_OF_A_SOCKET)
        g_array_append_val(socket->calls, made);
    if (made.bytes > 0 &&
        (socket->written + socket->read == 0 || socket_call_time(&made) < socket->first))
        socket->first = socket_call_time(&made);
    socket->last = made.bytes > 0 ? MAX(socket->last, made.end) : socket->last;
    *(writes ? &socket->written : &socket->read) += made.bytes;
    file->would_block = false;
    file->idle_since = made.end;
    file->own = 0;
    file->thread = call->thread;
    file->waited_then = thread->waited;
}

static void set_option(const TracedProgram *program, TracedThread *thread, OpenFile *file,
                       const SystemCall *call)
{
    const SocketOptions options = option_of(call);
    /* These two act differently once the connection is open. */
    bool is_late = file->socket.from_start && call->option & (OPTION_RCVBUF | OPTION_QUICKACK);
    if (!file->socket.calls && !is_late) {
        options_add(&file->socket.options, &options);
        return;
    }
    charge_work(thread, file, call);
    add_call(program, thread, file, call);
}

static bool may_be_tcp(const OpenFile *file)
{
    return file->kind >= DESCRIPTOR_SOCKET || file->moved_other_than_counts;
}

static void move_data(const TracedProgram *program, TracedThread *thread, OpenFile *file,
                      const SystemCall *call)
{
    file->moved_other_than_counts |= call->result > 1 && call->result != EVENTFD_BYTES;
    bool is_two_way = file->socket.written > 0 && file->socket.read > 0;
    /* Until a descriptor shows itself to be a socket, its calls count as the thread's work. */
    if (file->kind >= DESCRIPTOR_SOCKET || (is_two_way && may_be_tcp(file)))
        charge_work(thread, file, call);
    if (call->result > 0)
        add_call(program, thread, file, call);
    /* A call that a signal or a timeout ended was waiting until then. */
    if (call->result < 0 && file->kind >= DESCRIPTOR_SOCKET)
        thread->waited += call->length;
    if (call->would_block && !file->would_block) {
        file->would_block = true;
        file->idle_since = MAX(file->idle_since, call->start);
    }
    if (call->kind == SYSCALL_WRITE) {
        file->fell_short = call->result < 0 || (call->result > 0 && call->result < call->amount);
        file->wrote_from_file = call->from_file;
    }
}

static void use_file(const TracedProgram *program, TracedThread *thread, OpenFile *file,
                     const SystemCall *call)
{
    learn(program, file, call);
    if (call->kind == SYSCALL_READ || call->kind == SYSCALL_WRITE) {
        move_data(program, thread, file, call);
    } else if (call->kind == SYSCALL_SET_OPTION && call->option && call->result == 0) {
        set_option(program, thread, file, call);
    } else if (call->kind == SYSCALL_CONNECT && call->result == 0 && !file->socket.from_start) {
        file->socket.from_start = true;
        file->socket.connect_time = call->length;
        file->connect_began = call->start;
        thread->connecting = file;
    }
}

static void wait_for_readiness(TracedThread *thread, const SystemCall *call)
{
    charge_work(thread, NULL, call);
    thread->waited += call->length;
    OpenFile *file = thread->connecting;
    if (file && call->result > 0 && !file->socket.calls)
        file->socket.connect_time = call->start + call->length - file->connect_began;
    thread->connecting = call->result > 0 ? NULL : file;
}

static void follow_call(TracedProgram *program, const SystemCall *call)
{
    TracedThread *thread = find_thread(program, call->thread, call->start);
    bool makes = call->result >= 0;
    if (call->kind == SYSCALL_WAIT) {
        wait_for_readiness(thread, call);
        if (call->result > 0) {
            thread->woken = call->start + call->length;
            program->last_woken = thread;
        }
    } else if (call->kind == SYSCALL_SOCKET && makes) {
        OpenFile *file = open_socket(program, thread, call);
        file->socket.options_complete = true;
        file->kind = DESCRIPTOR_TCP;
    } else if (call->kind == SYSCALL_OPEN && makes) {
        assign(thread, call->result, &program->not_tcp);
    } else if (call->kind == SYSCALL_FORK && call->result > 0) {
        copy_descriptors(program, thread, find_thread(program, (int)call->result, call->start));
    } else if (call->kind == SYSCALL_THREAD && call->result > 0) {
        share_descriptors(program, thread, call);
    } else if (call->kind == SYSCALL_CLOSE) {
        g_hash_table_remove(thread->descriptors, GINT_TO_POINTER(call->descriptor));
    } else if (call->kind == SYSCALL_DUP && makes) {
        assign(thread, call->result, find_file(program, thread, call));
    } else if (call->kind == SYSCALL_ACCEPT && makes) {
        accept_socket(program, thread, find_file(program, thread, call), call);
        wait_for_readiness(thread, call);
    } else if (call->kind >= SYSCALL_LOCAL_NAME && call->kind != SYSCALL_ACCEPT) {
        OpenFile *file = find_file(program, thread, call);
        if (file->kind != DESCRIPTOR_NOT_TCP)
            use_file(program, thread, file, call);
    }
}

static bool is_tcp(const OpenFile *file)
{
    const TracedSocket *socket = &file->socket;
    if (file->kind == DESCRIPTOR_NOT_TCP || socket->written + socket->read == 0)
        return false;
    if (file->kind == DESCRIPTOR_TCP || socket->from_start)
        return true;
    return file->moved_other_than_counts &&
           (file->kind == DESCRIPTOR_SOCKET || (socket->written > 0 && socket->read > 0));
}

/* Without its opening: a server has the lower port, and reads first. */
static Side guess_side(const OpenFile *file)
{
    if (file->local.port && file->peer.port)
        return file->local.port < file->peer.port ? SIDE_SERVER : SIDE_CLIENT;
    bool reads = g_array_index(file->socket.calls, SocketCall, 0).kind == SYSCALL_READ;
    return reads ? SIDE_SERVER : SIDE_CLIENT;
}

/* While a call blocks, another thread may still use the number that it will return. */
static SimTime time_of_effect(const SystemCall *call)
{
    bool on_return = call->kind == SYSCALL_SOCKET || call->kind == SYSCALL_OPEN ||
                     call->kind == SYSCALL_DUP || call->kind == SYSCALL_ACCEPT ||
                     call->kind == SYSCALL_WAIT;
    return call->start + (on_return ? call->length : 0);
}

static int earliest_call_first(const void *first, const void *second)
{
    SimTime one = time_of_effect(first);
    SimTime other = time_of_effect(second);
    return (one > other) - (one < other);
}

static int earliest_effect_first(const void *first, const void *second)
{
    SimTime one = socket_call_time(first);
    SimTime other = socket_call_time(second);
    return (one > other) - (one < other);
}

static TracedSocket *take_socket(OpenFile *file, int file_index)
{
    TracedSocket *socket = g_memdup2(&file->socket, sizeof(TracedSocket));
    g_array_sort(socket->calls, earliest_effect_first);
    socket->file = file_index;
    socket->side = socket->from_start ? socket->side : guess_side(file);
    socket->is_guessed = !socket->from_start && !file->peer.port;
    socket->options_complete &= socket->from_start;
    socket->ends[socket->side] = file->local;
    socket->ends[side_other(socket->side)] = file->peer;
    file->socket.calls = NULL;
    return socket;
}

static void time_from_first(GArray *calls)
{
    SimTime first = TIME_NEVER;
    for (guint i = 0; i < calls->len; i++)
        first = MIN(first, g_array_index(calls, SystemCall, i).start);
    for (guint i = 0; i < calls->len; i++)
        g_array_index(calls, SystemCall, i).start -= first;
}

bool traced_sockets_find(GArray *calls, int file, GPtrArray *sockets)
{
    g_autoptr(GHashTable) threads = g_hash_table_new_full(NULL, NULL, NULL, thread_free);
    g_autoptr(GHashTable) descriptors = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(open_file_free);
    g_autoptr(GHashTable) by_ports = g_hash_table_new(NULL, NULL);
    TracedProgram program = {.threads = threads,
                             .descriptors = descriptors,
                             .files = files,
                             .by_ports = by_ports,
                             .not_tcp.kind = DESCRIPTOR_NOT_TCP};
    for (guint i = 0; i < calls->len; i++)
        program.shows_closes |= g_array_index(calls, SystemCall, i).kind == SYSCALL_CLOSE;
    time_from_first(calls);
    g_array_sort(calls, earliest_call_first);
    for (guint i = 0; i < calls->len; i++)
        follow_call(&program, &g_array_index(calls, SystemCall, i));
    for (guint i = 0; i < files->len; i++) {
        if (!is_tcp(files->pdata[i]))
            continue;
        if (sockets->len >= TRACED_MOST_SOCKETS)
            return false;
        g_ptr_array_add(sockets, take_socket(files->pdata[i], file));
    }
    return true;
}
