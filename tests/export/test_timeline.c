/* Timelines against the rules of the Trace Event format, and against the summary. */
#include <math.h>
#include <stdint.h>

#include "support/views.h"

typedef struct Track {
    const char *group;
    const char *name;
    int64_t free_at;
} Track;

/* A checked timeline. */
typedef struct Viewed {
    cJSON *json;
    GHashTable *names;  /* of groups, by pid */
    GHashTable *tracks; /* by tid */
    GHashTable
        *totals; /* nanoseconds or instants, by "GROUP/CATEGORY", "TRACK/CATEGORY" and name */
    int64_t first;
    int64_t last;
} Viewed;

static void viewed_clear(Viewed *viewed)
{
    cJSON_Delete(viewed->json);
    g_hash_table_unref(viewed->names);
    g_hash_table_unref(viewed->tracks);
    g_hash_table_unref(viewed->totals);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Viewed, viewed_clear)

static void *id_at(const cJSON *event, const char *key)
{
    return GINT_TO_POINTER((int)json_number_at(event, key));
}

static int64_t nanoseconds_at(const cJSON *event, const char *key)
{
    return llround(json_number_at(event, key) * 1000);
}

static int64_t total(const Viewed *viewed, const char *key)
{
    const int64_t *sum = g_hash_table_lookup(viewed->totals, key);
    return sum ? *sum : 0;
}

static void add_total(Viewed *viewed, const char *owner, const char *what, int64_t amount)
{
    char *key = g_strconcat(owner, "/", what, NULL);
    amount += total(viewed, key);
    g_hash_table_replace(viewed->totals, key, g_memdup2(&amount, sizeof(amount)));
}

static void read_metadata(Viewed *viewed, const cJSON *event)
{
    const char *what = json_string_at(event, "name");
    if (g_str_has_suffix(what, "_sort_index"))
        return;
    const char *name = json_string_at(event, "args.name");
    if (g_str_equal(what, "process_name")) {
        g_assert_true(g_hash_table_insert(viewed->names, id_at(event, "pid"), (char *)name));
        return;
    }
    g_assert_cmpstr(what, ==, "thread_name");
    Track track = {g_hash_table_lookup(viewed->names, id_at(event, "pid")), name, 0};
    g_assert_true(
        g_hash_table_insert(viewed->tracks, id_at(event, "tid"), g_memdup2(&track, sizeof(track))));
}

static void read_event(Viewed *viewed, const cJSON *event, char phase)
{
    const char *group = g_hash_table_lookup(viewed->names, id_at(event, "pid"));
    g_assert_nonnull(group);
    int64_t start = nanoseconds_at(event, "ts");
    int64_t end = start + (phase == 'X' ? nanoseconds_at(event, "dur") : 0);
    viewed->first = MIN(viewed->first, start);
    viewed->last = MAX(viewed->last, end);
    if (phase == 'C') {
        g_assert_cmpfloat(json_number_at(event, "args.bytes"), >=, 0);
        return;
    }
    Track *track = g_hash_table_lookup(viewed->tracks, id_at(event, "tid"));
    g_assert_nonnull(track);
    g_assert_cmpstr(track->group, ==, group);
    if (phase == 'X') {
        g_assert_cmpint(start, >=, track->free_at);
        g_assert_cmpint(end, >, start);
        track->free_at = end;
    } else {
        g_assert_cmpint(phase, ==, 'i');
    }
    int64_t amount = phase == 'X' ? end - start : 1;
    add_total(viewed, group, json_string_at(event, "cat"), amount);
    add_total(viewed, track->name, json_string_at(event, "cat"), amount);
    add_total(viewed, "", json_string_at(event, "name"), amount);
}

static Viewed view(TempFolder *folder)
{
    Viewed viewed = {
        .json = json_parsed(temp_read(folder, "t.json")),
        .names = g_hash_table_new(NULL, NULL),
        .tracks = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .totals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .first = INT64_MAX,
    };
    for (const cJSON *event = json_at(viewed.json, "traceEvents")->child; event;
         event = event->next) {
        char phase = *json_string_at(event, "ph");
        if (phase == 'M')
            read_metadata(&viewed, event);
        else
            read_event(&viewed, event, phase);
    }
    return viewed;
}

static void assert_seconds(int64_t nanoseconds, double seconds)
{
    g_assert_cmpint(nanoseconds, ==, llround(seconds * 1e9));
}

static void assert_stalls_add_up(const Viewed *viewed, Outcome *run)
{
    const cJSON *causes = json_at(outcome_json(run), "stalls.by_cause");
    for (const cJSON *cause = causes->child; cause; cause = cause->next) {
        g_autofree char *key = g_strconcat("/", cause->string, NULL);
        assert_seconds(total(viewed, key), cause->valuedouble);
    }
}

static void check_kernel(const void *kernel)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    g_autoptr(Outcome) run =
        STALLSIM_IN(folder, "run", mixed_path, "--set", kernel, "--json", "--timeline", "t.json");
    double seconds = outcome_number(run, "simulated_s");
    g_auto(Viewed) viewed = view(folder);
    g_assert_cmpint(viewed.last, <=, llround(seconds * 1e9));
    assert_seconds(total(&viewed, "host left/cpu"),
                   seconds * outcome_number(run, "hosts.left.cpu_busy"));
    assert_seconds(total(&viewed, "host right/cpu"),
                   2 * seconds * outcome_number(run, "hosts.right.cpu_busy"));
    assert_stalls_add_up(&viewed, run);
    g_assert_cmpfloat(total(&viewed, "/exchange"), ==, outcome_number(run, "marks.exchange.count"));
    assert_seconds(total(&viewed, "listener/process"), seconds);
    g_assert_cmpint(total(&viewed, "app[1] calls/call"), >, 0);
}

TEST_CASES(timelines)
{
    add_case_for_each_kernel("timeline/adds_up_to_the_summary", check_kernel);
}

TEST(timeline, a_span_cuts_slices_and_opens_with_every_counter)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    g_autoptr(Outcome) run =
        STALLSIM_IN(folder, "run", "moskal", "--set", "duration=1.21s", "--set", "warmup=1.01s",
                    "--json", "--timeline", "t.json", "--timeline-span", "1.01s..");
    assert_status(run, 0);
    g_auto(Viewed) viewed = view(folder);
    assert_seconds(viewed.first, 1.01);
    assert_seconds(viewed.last, 1.21);
    assert_stalls_add_up(&viewed, run);
    assert_seconds(total(&viewed, "app/process"), 0.2);
    assert_between(total(&viewed, "/blocked: data"), 0.39e9, 0.4e9);
    const char *unsent = "jq -c '[.traceEvents[] | select(.name == \"client unsent\")][0] | "
                         "[.ts, .args.bytes]' t.json";
    g_assert_cmpstr(shell_text(folder, "%s", unsent), ==, "[1010000,100]");

    shell_text(folder, "stallsim run moskal --set duration=2s --timeline longer.json "
                       "--timeline-span 1.01s..1.21s && mv longer.json t.json");
    g_auto(Viewed) longer = view(folder);
    assert_seconds(longer.last, 1.21);
    assert_stalls_add_up(&longer, run);
}

TEST(timeline, shows_a_deadlock)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    g_autoptr(Outcome) run =
        STALLSIM_IN(folder, "run", "moskal", "--set", "processes.app.program=[{\"read\": 1}]",
                    "--json", "--timeline", "t.json");
    g_assert_cmpstr(outcome_string(run, "ended"), ==, "deadlock");
    g_auto(Viewed) viewed = view(folder);
    assert_stalls_add_up(&viewed, run);
    g_assert_cmpint(total(&viewed, "/deadlock"), >, 0);
}

TEST(timeline, bad_spans_are_refused)
{
    static const char *const cases[][2] = {
        {"1s", "--timeline-span: expected FROM..TO"},
        {"2s..1s", "does not end after it begins"},
        {"1..2", "unit"},
        {"30s..", "the run ends at 20 s"},
        {"15s..", "the span begins at 15 s"},
    };
    g_autoptr(TempFolder) folder = temp_folder_new();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Outcome) run = STALLSIM_IN(folder, "run", bulk_path, "--timeline", "t.json",
                                             "--timeline-span", cases[i][0]);
        assert_refused(run, 2, cases[i][1]);
    }
    g_assert_cmpstr(temp_listing(folder), ==, "");
}
