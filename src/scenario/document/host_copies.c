#include "scenario/document/host_copies.h"

#include <string.h>

#include "base/text/input_limits.h"

/* A section's members that have copies. */
typedef struct Section {
    cJSON *node;        /* NULL if it is absent or no object */
    GHashTable *counts; /* by name */
} Section;

typedef struct Copier {
    Reader reader;
    Section hosts;
    Section links;
    Section processes;
    Section connections;
    size_t values;
} Copier;

/* Points what a copy refers to at the copies of the same number. */
typedef void (*Renumber)(const Copier *copier, cJSON *member, int number);

static cJSON *member_of(const cJSON *object, const char *key)
{
    return cJSON_IsObject(object) ? (cJSON *)reader_member(object, key) : NULL;
}

static cJSON *section_node(const Document *document, const char *key)
{
    cJSON *node = member_of(document->root, key);
    return cJSON_IsObject(node) ? node : NULL;
}

bool host_copies_are_used(const Document *document)
{
    FOR_EACH_CHILD (host, section_node(document, "hosts")) {
        if (member_of(host, "copies"))
            return true;
    }
    return false;
}

/* cJSON has no use for an object's `valueint`, so that holds the copy's number. */
int copy_number(const cJSON *member)
{
    return cJSON_IsObject(member) ? member->valueint : 0;
}

char *name_as_written(const char *name, int number)
{
    return number > 0 ? g_strndup(name, strrchr(name, '-') - name) : g_strdup(name);
}

bool is_name_of_copy(const char *name, const char *written)
{
    size_t length = strlen(written);
    return strncmp(name, written, length) == 0 && name[length] == '-' &&
           g_ascii_string_to_unsigned(name + length + 1, 10, 1, LIMIT_MEMBERS, NULL, NULL);
}

static char *trimmed_name(const cJSON *reference)
{
    return g_strstrip(g_strdup(cJSON_IsString(reference) ? reference->valuestring : ""));
}

/* 0 for what has no copies. */
static int count_of(const Section *section, const char *name)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(section->counts, name));
}

static int count_at(const Section *section, const cJSON *reference)
{
    g_autofree char *name = trimmed_name(reference);
    return count_of(section, name);
}

static void set_count(const Section *section, const cJSON *member, int count)
{
    if (count > 0)
        g_hash_table_insert(section->counts, g_strdup(member->string), GINT_TO_POINTER(count));
}

static cJSON *link_end(const cJSON *link, int end)
{
    const cJSON *between = member_of(link, "between");
    return cJSON_IsArray(between) ? cJSON_GetArrayItem(between, end) : NULL;
}

static cJSON *connection_end(const cJSON *connection, int end)
{
    return member_of(member_of(connection, end == 0 ? "client" : "server"), "process");
}

static bool count_hosts_and_their_processes(const Copier *copier)
{
    FOR_EACH_CHILD (host, copier->hosts.node) {
        int count = 0;
        if (!reader_int(&copier->reader, member_of(host, "copies"), 1, LIMIT_MEMBERS, &count))
            return false;
        set_count(&copier->hosts, host, count);
    }
    FOR_EACH_CHILD (process, copier->processes.node)
        set_count(&copier->processes, process,
                  count_at(&copier->hosts, member_of(process, "host")));
    return true;
}

/* A process's own "copies", or 0 if that is malformed. */
static int own_copies(const Copier *copier, const cJSON *process)
{
    Reader quiet = copier->reader;
    quiet.error = NULL;
    int copies = 1;
    return reader_int(&quiet, member_of(process, "copies"), 1, LIMIT_COPIES, &copies) ? copies : 0;
}

/* Copy for copy, a process on one host may face one that is on many. It is then split likewise. */
static bool split_to_face(const Copier *copier, cJSON *process, const cJSON *peer)
{
    cJSON *copies = member_of(process, "copies");
    int count = count_of(&copier->processes, peer->string);
    int each = own_copies(copier, peer);
    if (!copies || each == 0 || count_of(&copier->processes, process->string) > 0 ||
        own_copies(copier, process) != (int64_t)count * each)
        return false;
    cJSON *share = node_new(cJSON_Number, node_origin(copies));
    share->valuedouble = each;
    node_replace(copies, share);
    set_count(&copier->processes, process, count);
    return true;
}

static bool asks_for_a_shared_listener(const Copier *copier, const cJSON *connection)
{
    Reader quiet = copier->reader;
    quiet.error = NULL;
    const cJSON *listener = member_of(member_of(connection, "server"), "listener");
    bool shared = false;
    return reader_flag(&quiet, member_of(listener, "shared"), &shared) && shared;
}

/* Maps each process to a GPtrArray of those that its copies may face one for one. */
static GHashTable *find_peers(const Copier *copier)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTable *peers = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    FOR_EACH_CHILD (process, copier->processes.node) {
        g_hash_table_insert(by_name, process->string, (void *)process);
        g_hash_table_insert(peers, (void *)process, g_ptr_array_new());
    }
    FOR_EACH_CHILD (connection, copier->connections.node) {
        if (asks_for_a_shared_listener(copier, connection))
            continue;
        void *ends[2];
        for (int end = 0; end < 2; end++) {
            g_autofree char *name = trimmed_name(connection_end(connection, end));
            ends[end] = g_hash_table_lookup(by_name, name);
        }
        for (int end = 0; end < 2 && ends[0] && ends[1]; end++)
            g_ptr_array_add(g_hash_table_lookup(peers, ends[end]), ends[1 - end]);
    }
    return peers;
}

static void split_facing_processes(const Copier *copier)
{
    g_autoptr(GHashTable) peers = find_peers(copier);
    g_autoptr(GPtrArray) split = g_ptr_array_new();
    FOR_EACH_CHILD (process, copier->processes.node) {
        if (count_of(&copier->processes, process->string) > 0)
            g_ptr_array_add(split, (void *)process);
    }
    for (guint done = 0; done < split->len; done++) {
        const GPtrArray *facing = g_hash_table_lookup(peers, split->pdata[done]);
        for (guint i = 0; i < facing->len; i++) {
            if (split_to_face(copier, facing->pdata[i], split->pdata[done]))
                g_ptr_array_add(split, facing->pdata[i]);
        }
    }
}

/* For links and connections, whose two ends name members of `ends`. */
static bool count_pairs(const Copier *copier, const Section *section, const Section *ends,
                        cJSON *(*end_of)(const cJSON *member, int end))
{
    FOR_EACH_CHILD (member, section->node) {
        g_autofree char *first = trimmed_name(end_of(member, 0));
        g_autofree char *second = trimmed_name(end_of(member, 1));
        int counts[] = {count_of(ends, first), count_of(ends, second)};
        if (counts[0] > 0 && counts[1] > 0 && counts[0] != counts[1])
            return reader_fail(&copier->reader, member,
                               "it joins each copy of \"%s\" to one of \"%s\", so their hosts need "
                               "equally many, not %d and %d",
                               first, second, counts[0], counts[1]);
        set_count(section, member, MAX(counts[0], counts[1]));
    }
    return true;
}

static char *numbered(const char *name, int number)
{
    return g_strdup_printf("%s-%d", name, number);
}

static void renumber_reference(const Section *section, cJSON *reference, int number)
{
    g_autofree char *name = trimmed_name(reference);
    g_autofree char *copy_name = numbered(name, number);
    if (reference && count_of(section, name) > 0)
        node_replace(reference, node_new_string(copy_name, node_origin(reference)));
}

static void renumber_link(const Copier *copier, cJSON *link, int number)
{
    cJSON *drops = member_of(link, "drop");
    for (int end = 0; end < 2; end++) {
        g_autofree char *name = trimmed_name(link_end(link, end));
        g_autofree char *copy_name = numbered(name, number);
        cJSON *positions = member_of(drops, name);
        renumber_reference(&copier->hosts, link_end(link, end), number);
        if (positions && count_of(&copier->hosts, name) > 0) {
            node_append(drops, copy_name, node_copy(positions, NULL));
            cJSON_Delete(cJSON_DetachItemViaPointer(drops, positions));
        }
    }
}

static void renumber_process(const Copier *copier, cJSON *process, int number)
{
    renumber_reference(&copier->hosts, member_of(process, "host"), number);
}

static void renumber_connection(const Copier *copier, cJSON *connection, int number)
{
    for (int end = 0; end < 2; end++)
        renumber_reference(&copier->processes, connection_end(connection, end), number);
}

/* Adds the member, or its copies, to `written`. `taken` holds the names there. */
static bool write_member(Copier *copier, const cJSON *member, int count, Renumber renumber,
                         cJSON *written, GHashTable *taken)
{
    for (int number = MIN(count, 1); number <= count; number++) {
        char *name = count > 0 ? numbered(member->string, number) : g_strdup(member->string);
        cJSON *copy = node_copy(member, &copier->values);
        node_append(written, name, copy);
        if (!g_hash_table_add(taken, name))
            return reader_fail(&copier->reader, member,
                               "the name \"%s\" is taken twice, as copies are numbered from 1",
                               name);
        if (g_hash_table_size(taken) > LIMIT_MEMBERS)
            return reader_fail(&copier->reader, member,
                               "with their copies, there are more members than the limit of %d",
                               LIMIT_MEMBERS);
        if (copier->values > LIMIT_VALUES)
            return reader_fail(&copier->reader, member,
                               "with its copies, the scenario has more values than the limit of %d",
                               LIMIT_VALUES);
        if (count > 0)
            copy->valueint = number;
        if (count > 0 && renumber)
            renumber(copier, copy, number);
    }
    return true;
}

static bool write_section(Copier *copier, const Section *section, Renumber renumber)
{
    if (!section->node)
        return true;
    g_autoptr(cJSON) written = node_new(cJSON_Object, node_origin(section->node));
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_EACH_CHILD (member, section->node) {
        if (!write_member(copier, member, count_of(section, member->string), renumber, written,
                          taken))
            return false;
    }
    node_replace(section->node, g_steal_pointer(&written));
    return true;
}

static Section section_new(const Document *document, const char *key)
{
    return (Section){section_node(document, key),
                     g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

static bool write_sections(Copier *copier)
{
    if (!count_hosts_and_their_processes(copier))
        return false;
    split_facing_processes(copier);
    return count_pairs(copier, &copier->links, &copier->hosts, link_end) &&
           count_pairs(copier, &copier->connections, &copier->processes, connection_end) &&
           write_section(copier, &copier->hosts, NULL) &&
           write_section(copier, &copier->links, renumber_link) &&
           write_section(copier, &copier->processes, renumber_process) &&
           write_section(copier, &copier->connections, renumber_connection);
}

Document *host_copies_write_out(const Reader *reader)
{
    g_autoptr(Document) document = document_copy(reader->document);
    Copier copier = {.reader = *reader,
                     .hosts = section_new(document, "hosts"),
                     .links = section_new(document, "links"),
                     .processes = section_new(document, "processes"),
                     .connections = section_new(document, "connections")};
    copier.reader.document = document;
    bool is_written = write_sections(&copier);
    g_hash_table_unref(copier.hosts.counts);
    g_hash_table_unref(copier.links.counts);
    g_hash_table_unref(copier.processes.counts);
    g_hash_table_unref(copier.connections.counts);
    return is_written ? g_steal_pointer(&document) : NULL;
}
