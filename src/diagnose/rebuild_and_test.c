#include "diagnose/rebuild_and_test.h"

#include "diagnose/rebuild/captured_dialogue.h"
#include "diagnose/rebuild/draft.h"
#include "diagnose/rebuild/traced_dialogue.h"
#include "diagnose/strace/traced_connections.h"

enum {
    STEADY_ROUNDS = 100
};

#define LONGEST_TRIAL (600 * TIME_S)
#define LEAST_UNSEEN_SHARE 0.1

/* The packets' findings stand, unless the user has interrupted the work. */
static bool give_up(const ExplainOptions *runs, Findings *findings, const char *step, GError *cause,
                    GError **error)
{
    if (!explain_goes_on(runs, "rebuilding", 1)) {
        g_propagate_error(error, cause);
        return false;
    }
    findings->obstacle = g_strdup_printf("%s failed: %s.", step, cause->message);
    g_error_free(cause);
    return true;
}

static const char *obstacle_to_rebuild(const DiagnoseRequest *request, const Findings *findings)
{
    const CapturedConnection *typical = leading_group(findings)->typical;
    if (request->packets_only)
        return "No rebuild was asked for.";
    if (captured_one_way(typical))
        return "One direction is not enough to rebuild the connection.";
    if (typical->is_traced && findings->straces_lack_times)
        return "The strace has no times to check a rebuild by; give strace -tt -T.";
    if (typical->excerpt.tally.duration <= 0 || tally_bytes(&typical->excerpt.tally) == 0)
        return "Too little data passes to rebuild the connection.";
    const ConnectionGroup *group = leading_group(findings);
    if (group->link.busy > 0 && tally_writers_paused(&group->tally) > group->tally.duration / 20)
        return "The packets do not tell the waits in that link's queue from the programs' own.";
    return NULL;
}

/* Calls and packets can be set side by side only if both begin with the connection. */
static bool traces_line_up(const Findings *findings, const TracedSocket *const ends[2])
{
    const CapturedConnection *typical = leading_group(findings)->typical;
    bool from_start = typical->greetings[SIDE_SERVER].seen && !typical->excerpt.starts_late;
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++)
        from_start &= !ends[side] || ends[side]->from_start;
    return (ends[SIDE_CLIENT] || ends[SIDE_SERVER]) && from_start && !findings->straces_lack_times;
}

static Rebuild *rebuild_from(const DiagnoseRequest *request, const Findings *findings,
                             const Dialogue *dialogue, bool shared_server, GError **error)
{
    const ConnectionGroup *group = leading_group(findings);
    const Evidence evidence = {.dialogue = dialogue,
                               .captured = group->typical,
                               .clients = group->concurrent,
                               .shared_server = shared_server && group->concurrent > 1,
                               .kernels = {request->kernels[0], request->kernels[1]}};
    return rebuild(&evidence, &request->runs, error);
}

/* A server that is not saturated may have a thread for each client after all. */
static Rebuild *rebuild_from_packets(const DiagnoseRequest *request, const Findings *findings,
                                     GError **error)
{
    ConnectionGroup group = *leading_group(findings);
    for (;; group.work = (ServerWork){0}) {
        g_autoptr(Dialogue) captured = dialogue_of_group(&group);
        dialogue_take_options(captured, findings->traced_ends);
        bool shared = group.work.service_time > 0;
        Rebuild *result = rebuild_from(request, findings, captured, shared, error);
        if (!result || result->fits || !shared || group.work.is_saturated)
            return result;
        rebuild_free(result);
    }
}

/* The true calls come first. If they are not close, the packets' own account may be. */
static Rebuild *best_rebuild(const DiagnoseRequest *request, Findings *findings, GError **error)
{
    const ConnectionGroup *group = leading_group(findings);
    const TracedSocket **ends = findings->traced_ends;
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++)
        ends[side] = traced_end(findings->sockets, group->typical, side);
    bool shared = ends[SIDE_SERVER] && ends[SIDE_SERVER]->is_shared;
    if (!group->typical->is_traced && !traces_line_up(findings, ends))
        return rebuild_from_packets(request, findings, error);
    g_autoptr(Dialogue) captured = group->typical->is_traced ? NULL : dialogue_of_group(group);
    g_autoptr(Dialogue) traced = dialogue_of_traces(ends, captured, group->typical);
    Rebuild *of_calls = rebuild_from(request, findings, traced, shared, captured ? NULL : error);
    if (!captured || (of_calls && of_calls->fits && of_calls->is_close))
        return of_calls;
    Rebuild *of_packets = rebuild_from_packets(request, findings, error);
    bool calls_win = of_packets && of_calls && of_calls->fits &&
                     (!of_packets->fits || of_calls->distance <= of_packets->distance);
    g_clear_pointer(calls_win ? &of_packets : &of_calls, rebuild_free);
    return calls_win ? of_calls : of_packets;
}

/* On a connection that lasts, the handshake and the first round count for nothing. */
static int64_t rounds_to_test(const ConnectionGroup *group, const Rebuild *rebuild)
{
    const Tally *tally = &rebuild->replica.tally;
    int64_t rounds = draft_rounds(rebuild->scenario);
    if (rounds == 0 || group->members->len > 2 * (guint)group->concurrent)
        return rounds;
    int64_t room =
        MIN(EXCERPT_PACKETS / MAX(tally->packets, 1), LONGEST_TRIAL / MAX(tally->duration, 1));
    return MAX(rounds, MIN(rounds * room, STEADY_ROUNDS));
}

static bool test_cures(const DiagnoseRequest *request, Findings *findings, GError **error)
{
    GError *cause = NULL;
    g_autofree char *text = rebuild_text(findings->rebuild);
    findings->rebuilt = scenario_file_from_text(text, "the rebuild", NULL, &cause);
    int64_t rounds = rounds_to_test(leading_group(findings), findings->rebuild);
    if (rounds > draft_rounds(findings->rebuild->scenario))
        findings->trial_settings[0] = g_strdup_printf(DRAFT_ROUNDS "=%" G_GINT64_FORMAT, rounds);
    const ScenarioChanges changes = {.settings = (const char *const *)findings->trial_settings};
    if (findings->rebuilt)
        findings->explanation = explain(findings->rebuilt, &changes, &request->runs, &cause);
    if (!findings->explanation)
        return give_up(&request->runs, findings, "Testing the cures", cause, error);
    findings->explained = explanation_json(findings->explanation);
    return true;
}

/* The rebuild's packets look like the captured ones, and the simulation knows why they came. */
static void conclude(Findings *findings)
{
    const Rebuild *rebuild = findings->rebuild;
    /* A rare stall of the replica's own says nothing about the capture. */
    bool is_rare =
        findings->main_cause == CAUSE_NONE && rebuild->replica.stalled_share < LEAST_UNSEEN_SHARE;
    if (!leading_group(findings)->typical->is_traced && (!rebuild->is_close || is_rare))
        return;
    if (rebuild->replica.cause != findings->main_cause && rebuild->replica.cause != CAUSE_NONE)
        findings->side = rebuild->replica.side;
    findings->main_cause = rebuild->replica.cause;
}

static void warn_of_two_kernels(const DiagnoseRequest *request, Findings *findings)
{
    const char *const *kernels = request->kernels;
    if (leading_group(findings)->typical->on_loopback && kernels[SIDE_CLIENT] &&
        kernels[SIDE_SERVER] && !g_str_equal(kernels[SIDE_CLIENT], kernels[SIDE_SERVER]))
        g_ptr_array_add(findings->warnings,
                        g_strdup("both ends are on one host, so the client's kernel serves for "
                                 "the server too"));
}

bool rebuild_and_test(const DiagnoseRequest *request, Findings *findings, GError **error)
{
    findings->main_cause = leading_group(findings)->verdict.main_cause;
    findings->side = leading_group(findings)->verdict.side;
    findings->obstacle = g_strdup(obstacle_to_rebuild(request, findings));
    if (findings->obstacle)
        return true;
    warn_of_two_kernels(request, findings);
    GError *cause = NULL;
    findings->rebuild = best_rebuild(request, findings, &cause);
    if (!findings->rebuild)
        return give_up(&request->runs, findings, "The rebuild", cause, error);
    if (!findings->rebuild->fits) {
        findings->obstacle = g_strdup("No scenario that was tried behaves as this connection did.");
        return true;
    }
    if (findings->rebuild->rests_on_unseen_waits) {
        findings->obstacle =
            g_strdup("The program often waits about as long as a TCP timer takes. "
                     "Its strace cannot show whether TCP or its peer is the cause; "
                     "a capture can.");
        return true;
    }
    conclude(findings);
    return test_cures(request, findings, error);
}
