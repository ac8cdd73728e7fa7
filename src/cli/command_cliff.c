#include <math.h>
#include <string.h>

#include "base/text/human_text.h"
#include "base/text/json_text.h"
#include "base/text/nearest.h"
#include "cli/console.h"
#include "cli/scenario_options.h"
#include "cli/watched_run.h"
#include "summary/summary_walk.h"
#include "sweep/cliff.h"

static bool read_range(const Arguments *arguments, Grid *grid, GError **error)
{
    const char *text = arguments_text(arguments, "vary");
    if (!text)
        return cli_usage_error(error, "cliff needs --vary PATH=LOW..HIGH");
    if (!grid_add_axis(grid, text, error))
        return false;
    const SweepValues *values = grid->axes[0].values;
    return (strstr(text, "..") && !strchr(text, ',') && sweep_values_are_numbers(values) &&
            sweep_values_count(values) > 1) ||
           cli_usage_error(error, "--vary: cliff needs one range of two values or more, such as "
                                  "size=1000..2000");
}

static bool read_cause(const Arguments *arguments, StallCause *cause, GError **error)
{
    const char *name = arguments_text(arguments, "cause");
    const char *names[CAUSE_COUNT + 1] = {NULL};
    for (*cause = 0; *cause < CAUSE_COUNT; ++*cause) {
        names[*cause] = cause_name(*cause);
        if (g_strcmp0(name, names[*cause]) == 0)
            return true;
    }
    if (!name)
        return true;
    g_autofree char *quoted = input_quote(name);
    g_autofree char *hint = nearest_hint(name, names);
    return cli_usage_error(error, "--cause: unknown cause %s; %s", quoted, hint);
}

static bool read_threshold(const Arguments *arguments, double *threshold, GError **error)
{
    const char *text = arguments_text(arguments, "threshold");
    Quantity share = {NAN, UNIT_NONE};
    bool ok =
        !text || (units_parse(text, &share, NULL) && share.unit == UNIT_NONE && share.value > 0);
    *threshold = share.value;
    return ok ||
           cli_usage_error(error, "--threshold: expected a share above 0, such as 0.2 or 20%%");
}

static Summary *run_side(void *max_events, const Scenario *scenario, Observer *observer,
                         GError **error)
{
    WatchedRun run = {
        .observers = &observer, .observer_count = 1, .max_events = *(const int64_t *)max_events};
    return watched_run(scenario, &run, error);
}

/* A size as its number of bytes. */
static cJSON *value_to_json(const CliffSide *side)
{
    Quantity number;
    if (cJSON_IsString(side->value) && units_parse(side->value->valuestring, &number, NULL) &&
        number.unit == UNIT_SIZE)
        return cJSON_CreateNumber(number.value);
    return cJSON_Duplicate(side->value, true);
}

static char *value_text(const CliffSide *side)
{
    g_autoptr(cJSON) value = value_to_json(side);
    if (cJSON_IsString(value))
        return g_strdup(value->valuestring);
    GString *text = g_string_new(NULL);
    json_append(text, value, JSON_ONE_LINE);
    return g_string_free(text, FALSE);
}

static const CliffSide *stalled_side(const Cliff *cliff)
{
    return cliff->rises ? cliff->above : cliff->below;
}

static const CliffSide *unstalled_side(const Cliff *cliff)
{
    return cliff->rises ? cliff->below : cliff->above;
}

static void add_reason(cJSON *object, const char *key, Reason reason)
{
    json_add_optional_string(object, key, reason == REASON_NONE ? NULL : reason_name(reason));
}

static cJSON *rule_to_json(const Scenario *scenario, const RuleChange *change)
{
    cJSON *json = cJSON_CreateObject();
    add_reason(json, "name", change->rule);
    cJSON_AddStringToObject(json, "because", reason_clause(change->rule));
    add_reason(json, "instead", change->instead);
    add_reason(json, "wait", change->wait);
    add_reason(json, "on_arrival", change->stall.on_arrival);
    add_reason(json, "on_read", change->stall.on_read);
    cJSON_AddNumberToObject(json, "held_bytes", (double)change->stall.held.bytes);
    bool placed = change->place.connection != NOWHERE;
    json_add_optional_string(json, "connection",
                             placed ? scenario->connections[change->place.connection].name : NULL);
    json_add_optional_string(json, "direction", placed ? direction_name(change->place.side) : NULL);
    return json;
}

static cJSON *side_to_json(const CliffSide *side, StallCause cause)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddItemToObject(json, "value", value_to_json(side));
    cJSON_AddNumberToObject(json, "stalled", cliff_side_share(side, cause));
    cJSON_AddItemToObject(json, "summary", summary_to_json(side->scenario, side->summary));
    return json;
}

static void print_json(const char *path, const Cliff *cliff, const RuleChange *change)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "path", path);
    cJSON_AddStringToObject(json, "cause", cause_name(cliff->cause));
    cJSON_AddStringToObject(json, "stalls", cliff->rises ? "above" : "below");
    cJSON_AddNumberToObject(json, "threshold", cliff->threshold);
    cJSON_AddNumberToObject(json, "runs", cliff->runs);
    cJSON_AddItemToObject(
        json, "rule", change ? rule_to_json(cliff->below->scenario, change) : cJSON_CreateNull());
    cJSON_AddItemToObject(json, "below", side_to_json(cliff->below, cliff->cause));
    cJSON_AddItemToObject(json, "above", side_to_json(cliff->above, cliff->cause));
    console_print_json(json);
}

G_GNUC_PRINTF(2, 3) static void say(GString *text, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *words = g_strdup_vprintf(format, values);
    va_end(values);
    g_autofree char *safe = human_line(words);
    human_wrap(text, safe, 0, console_width());
}

static void add_side(TextTable *table, const char *path, const CliffSide *side, StallCause cause)
{
    int64_t bytes = 0;
    for (int i = 0; i < side->scenario->connection_count; i++) {
        const DirectionSummary *from = side->summary->connections[i].from;
        bytes += from[SIDE_CLIENT].bytes + from[SIDE_SERVER].bytes;
    }
    g_autofree char *value = value_text(side);
    g_autofree char *rate = human_rate(summary_per_s(side->summary, bytes));
    g_autofree char *share = human_share(cliff_side_share(side, cause));
    text_table_add(table, "%s=%s\t%s\tstalled %s of the time", path, value, rate, share);
}

static void describe_rule(GString *text, const Cliff *cliff, const RuleChange *change)
{
    g_autofree char *stalled = value_text(stalled_side(cliff));
    g_autofree char *unstalled = value_text(unstalled_side(cliff));
    const StallRecord *stall = &change->stall;
    say(text, "The rule that flips is %s: %s.", reason_name(change->rule),
        reason_clause(change->rule));
    if (change->place.connection != NOWHERE) {
        g_autofree char *bytes = human_count(stall->held.bytes, "unsent byte");
        g_autofree char *length = human_time(stall->end - stall->start);
        bool is_news = change->wait != change->rule && change->wait != REASON_NONE;
        say(text, "At %s, the %s of %s waits %s%s%s%s%s.", stalled, side_name(change->place.side),
            cliff->below->scenario->connections[change->place.connection].name, length,
            stall->held.bytes > 0 ? " with " : "", stall->held.bytes > 0 ? bytes : "",
            is_news ? ", because " : "", is_news ? reason_clause(change->wait) : "");
    }
    bool read_adds = stall->on_read != REASON_NONE && stall->on_read != stall->on_arrival;
    if (stall->released_by == TIMER_DELAYED_ACK && stall->on_arrival != REASON_NONE)
        say(text, "No ACK comes until the timer, because %s%s%s.", reason_clause(stall->on_arrival),
            read_adds ? "; and " : "", read_adds ? reason_clause(stall->on_read) : "");
    if (change->instead != REASON_NONE)
        say(text, "At %s the same wait ends without the timer, by the rule %s: %s.", unstalled,
            reason_name(change->instead), reason_clause(change->instead));
}

static void print_report(const char *typed_path, const Cliff *cliff, const RuleChange *change)
{
    g_autofree char *path = human_line(typed_path);
    g_autofree char *below = value_text(cliff->below);
    g_autofree char *above = value_text(cliff->above);
    static const char *const verbs[2][2] = {{"shrinks", "grows"}, {"ends", "starts"}};
    bool vanishes = unstalled_side(cliff)->summary->stalls.main_cause != cliff->cause;
    g_autoptr(GString) text = g_string_new(NULL);
    say(text, "The stall %s %s between %s=%s and %s (%d runs).", cause_name(cliff->cause),
        verbs[vanishes][cliff->rises], path, below, above, cliff->runs);
    g_autoptr(TextTable) table = text_table_new("lrl");
    add_side(table, path, cliff->below, cliff->cause);
    add_side(table, path, cliff->above, cliff->cause);
    g_string_append_c(text, '\n');
    text_table_append(text, table, 2, 0);
    if (change) {
        g_string_append_c(text, '\n');
        describe_rule(text, cliff, change);
    }
    fputs(text->str, stdout);
}

static bool report_none(const Cliff *cliff, GError **error)
{
    StallCause cause = cliff->below->summary->stalls.main_cause;
    return cli_failure(error,
                       "found no cliff: the stalls are alike at the %d values tried (main cause: "
                       "%s); try another range, or a --threshold",
                       cliff->runs, cause == CAUSE_NONE ? "none" : cause_name(cause));
}

static bool run_cliff(const Arguments *arguments, GError **error)
{
    g_autoptr(Grid) grid = grid_new();
    int64_t max_events = 0;
    CliffSearch search = {.grid = grid, .run = run_side, .context = &max_events};
    if (!read_range(arguments, grid, error) || !read_cause(arguments, &search.cause, error) ||
        !read_threshold(arguments, &search.threshold, error) ||
        !watched_run_limit(arguments, &max_events, error))
        return false;
    g_autoptr(ChosenScenario) chosen = chosen_scenario_open(arguments, error);
    if (!chosen)
        return false;
    search.source = chosen->source;
    search.changes = &chosen->changes;
    console_catch_interrupts();
    g_autoptr(Cliff) cliff = cliff_find(&search, error);
    if (!cliff)
        return false;
    chosen_scenario_warn(chosen);
    if (!cliff->found)
        return report_none(cliff, error);
    RuleChange change;
    bool explained = stall_rules_compare(stalled_side(cliff)->rules, unstalled_side(cliff)->rules,
                                         cliff->cause, &change);
    (arguments_given(arguments, "json") ? print_json : print_report)(grid->axes[0].path, cliff,
                                                                     explained ? &change : NULL);
    return true;
}

static const Option options[] = {
    {.name = "vary",
     .value = "PATH=LOW..HIGH",
     .help = "The setting and its range. A time or a fraction needs a step: 1ms..90ms+1ms"},
    {.name = "cause",
     .value = "CAUSE",
     .help = "Follow this cause of stalls (default: the one that differs most between the ends)"},
    {.name = "threshold",
     .value = "SHARE",
     .help = "Count a run as stalled from this share of its time, such as 20%"},
    {.name = "json", .help = "Print the result, with both summaries, as JSON"},
    {0},
};

static const Example examples[] = {
    {"The block size at which one byte more halves the rate",
     "stallsim cliff one-byte-more --vary block=99000..100000"},
    {0},
};

const Command cliff_command = {
    .name = "cliff",
    .operands = "SCENARIO",
    .min_operands = 1,
    .max_operands = 1,
    .completion = COMPLETE_SCENARIO,
    .summary = "Find the exact value at which a stall starts or ends",
    .description = "Bisects the range down to two neighbouring values, and names the rule that "
                   "flips between them. If the range holds several cliffs it finds one; if it "
                   "finds none, the exit status is 1.",
    .options = {options, scenario_options, limit_options},
    .examples = examples,
    .run = run_cliff,
};
