#include "replay/track.h"

#include "base/text/input_error.h"
#include "base/text/nearest.h"

static int copies_of(const Scenario *scenario, int connection)
{
    return scenario->processes[scenario->connections[connection].ends[SIDE_CLIENT].process].copies;
}

static void add_track(GArray *tracks, const Scenario *scenario, int connection, int copy)
{
    const EndSpec *ends = scenario->connections[connection].ends;
    Track track = {connection, copy, {ends[SIDE_CLIENT].process, ends[SIDE_SERVER].process}};
    g_array_append_val(tracks, track);
}

static void add_processes_in_pairs(GArray *tracks, const Scenario *scenario, guint limit)
{
    for (int i = 0; i < scenario->process_count && tracks->len < limit; i += 2) {
        Track track = {NOWHERE, 0, {i, i + 1 < scenario->process_count ? i + 1 : NOWHERE}};
        g_array_append_val(tracks, track);
    }
}

static int find_connection(const Scenario *scenario, const char *name, GError **error)
{
    g_autofree const char **known = g_new0(const char *, scenario->connection_count + 1);
    for (int i = 0; i < scenario->connection_count; i++) {
        known[i] = scenario->connections[i].name;
        if (g_str_equal(known[i], name))
            return i;
    }
    g_autofree char *quoted = input_quote(name);
    g_autofree char *hint = nearest_hint(name, known);
    input_fail(error, "unknown connection %s; %s", quoted, hint);
    return NOWHERE;
}

static bool add_chosen(GArray *tracks, const Scenario *scenario, const char *choice, guint limit,
                       GError **error)
{
    const char *colon = strchr(choice, ':');
    g_autofree char *name = colon ? g_strndup(choice, colon - choice) : g_strdup(choice);
    int connection = find_connection(scenario, name, error);
    if (connection == NOWHERE)
        return false;
    gint64 last = copies_of(scenario, connection) - 1;
    gint64 first = 0;
    if (colon && !g_ascii_string_to_signed(colon + 1, 10, 0, last, &first, NULL))
        return input_fail(error, "expected a copy of %s from 0 to %d", name, (int)last);
    for (gint64 copy = first; copy <= (colon ? first : last) && tracks->len < limit; copy++)
        add_track(tracks, scenario, connection, (int)copy);
    return true;
}

GArray *tracks_choose(const Scenario *scenario, const char *choice, guint limit, GError **error)
{
    g_autoptr(GArray) tracks = g_array_new(FALSE, FALSE, sizeof(Track));
    if (choice)
        return add_chosen(tracks, scenario, choice, limit, error) ? g_steal_pointer(&tracks) : NULL;
    if (scenario->connection_count == 0)
        add_processes_in_pairs(tracks, scenario, limit);
    for (int copy = 0; copy < (int)limit; copy++) {
        for (int i = 0; i < scenario->connection_count && tracks->len < limit; i++) {
            if (copy < copies_of(scenario, i))
                add_track(tracks, scenario, i, copy);
        }
    }
    return g_steal_pointer(&tracks);
}

int64_t tracks_count(const Scenario *scenario)
{
    int64_t count = 0;
    for (int i = 0; i < scenario->connection_count; i++)
        count += copies_of(scenario, i);
    return count > 0 ? count : (scenario->process_count + 1) / 2;
}

char *track_name(const Scenario *scenario, const Track *track)
{
    if (track->connection == NOWHERE)
        return g_strconcat(track_process_name(scenario, track, SIDE_CLIENT),
                           track->processes[SIDE_SERVER] == NOWHERE ? "" : " and ",
                           track_process_name(scenario, track, SIDE_SERVER), NULL);
    const char *name = scenario->connections[track->connection].name;
    if (copies_of(scenario, track->connection) == 1)
        return g_strdup(name);
    return g_strdup_printf("%s:%d", name, track->copy);
}

const char *track_process_name(const Scenario *scenario, const Track *track, Side side)
{
    int process = track->processes[side];
    return process == NOWHERE ? "" : scenario->processes[process].name;
}
