#include "diagnose/rebuild/replica.h"

#include <math.h>

#include "base/text/json_text.h"
#include "diagnose/analysis/survey.h"
#include "diagnose/rebuild/fold.h"
#include "run/run.h"

/* The rate of a rebuild that fits is within this factor, and its stalled time within the next. */
#define RATE_TOLERANCE 1.2
#define STALL_TOLERANCE 1.5
#define CLOSE_DISTANCE 0.15
#define FEW_LOSSES 4.0
/* What the real machine's costs may add to each turn of the dialogue, or take from it. */
#define TURN_TOLERANCE (30 * TIME_US)

typedef struct Tap {
    Observer observer;
    const CapturedConnection *captured;
    const ReplicaLimits *limits;
    Side vantage;
    Survey *survey;
    int64_t frames;
    uint64_t events;
    bool interrupted;
} Tap;

static SocketAddress address_of(const Tap *tap, Side side, int copy)
{
    SocketAddress address = {.ip = {10, 0, 0, tap->captured->on_loopback ? 1 : 1 + side},
                             .port = side == SIDE_SERVER ? 1 : 2 + copy,
                             .ip_version = tap->captured->ends->ip_version};
    return address;
}

static void observe_packet(Observer *observer, const Record *record)
{
    Tap *tap = (Tap *)observer;
    bool sent = record->kind == RECORD_SENT;
    if (tap->captured->on_loopback ? !sent : record->place.side != tap->vantage)
        return;
    const SegmentRecord *packet = &record->segment;
    Side from = sent ? record->place.side : side_other(record->place.side);
    bool syn = packet->flags & TCP_SYN;
    const CapturedSegment segment = {
        .frame = ++tap->frames,
        .time = record->time,
        .from = address_of(tap, from, record->place.copy),
        .to = address_of(tap, side_other(from), record->place.copy),
        .seq = (uint32_t)packet->seq,
        .ack = (uint32_t)packet->ack,
        .ts_value = packet->ts_value,
        .ts_echo = packet->ts_echo,
        .length = packet->length,
        .window = segment_window_field(packet),
        .ip_id = (uint16_t)packet->id,
        .mss = packet->mss_option,
        .flags = packet->flags,
        .window_scale = (int8_t)(syn ? packet->window_scale : NO_WINDOW_SCALE),
        .timestamps = packet->timestamps,
        .sack_permitted = packet->sack_permitted,
        .sack = packet->sack_count > 0,
        .duplicate_sack = packet->sack_count > 0 && packet->sacks[0].start < packet->ack,
    };
    survey_add(tap->survey, &segment);
}

static bool may_go_on(void *context, G_GNUC_UNUSED SimTime now, uint64_t events)
{
    Tap *tap = context;
    tap->events = events;
    tap->interrupted |= !explain_goes_on(tap->limits->runs, "rebuilding", 0);
    return !tap->interrupted;
}

static void read_survey(Survey *survey, Replica *replica)
{
    survey_end_file(survey);
    const GPtrArray *connections = survey_connections(survey);
    for (guint i = connections->len; i-- > 0;) {
        const CapturedConnection *connection = connections->pdata[i];
        tally_add(&replica->tally, &connection->tally, 1);
        replica->first_tally = connection->tally;
        replica->round_trip = captured_round_trip(connection);
        replica->repair_share = captured_repair_share(connection);
        for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++) {
            replica->greetings[side] = connection->greetings[side];
            replica->most_in_flight[side] = connection->habits[side].most_in_flight;
            replica->largest_window[side] = connection->habits[side].largest_window;
        }
    }
}

static void read_summary(const Summary *summary, Replica *replica)
{
    const DirectionSummary *from = summary->connections[0].from;
    replica->finished = true;
    SimTime stalled = 0;
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        stalled += summary->stalls.by_cause[cause];
    replica->stalled_share = (double)stalled / (double)MAX(replica->tally.duration, 1);
    replica->cause = summary->stalls.main_cause;
    if (replica->cause != CAUSE_NONE)
        replica->side =
            from[SIDE_SERVER].stalled[replica->cause] > from[SIDE_CLIENT].stalled[replica->cause];
}

static Scenario *build(cJSON *json, SimTime duration, GError **error)
{
    if (!cJSON_HasObjectItem(json, "duration"))
        cJSON_AddItemToObject(json, "duration", rounded_quantity(duration, UNIT_TIME));
    g_autoptr(GString) text = g_string_new(NULL);
    json_append(text, json, JSON_ONE_LINE);
    cJSON_Delete(json);
    g_autoptr(ScenarioFile) file = scenario_file_from_text(text->str, "the rebuild", NULL, error);
    return file ? scenario_build(file, NULL, error) : NULL;
}

bool replica_run(cJSON *scenario, const CapturedConnection *captured, const ReplicaLimits *limits,
                 Replica *replica, GError **error)
{
    g_autoptr(Scenario) built = build(scenario, limits->duration, error);
    if (!built)
        return false;
    g_autoptr(Survey) survey = survey_new(0);
    Tap tap = {.observer = {RECORD_BIT(RECORD_SENT) | RECORD_BIT(RECORD_ARRIVED), observe_packet},
               .captured = captured,
               .limits = limits,
               .vantage = captured->path[SIDE_SERVER].echo < captured->path[SIDE_CLIENT].echo,
               .survey = survey};
    const RunOptions options = {&(Observer *){&tap.observer}, 1, may_go_on, &tap};
    g_autoptr(Summary) summary = run_within_limit(built, &options, limits->events, NULL);
    if (tap.interrupted) {
        g_set_error_literal(error, RUN_ERROR, RUN_ERROR_STOPPED, "interrupted");
        return false;
    }
    *replica = (Replica){
        .events = tap.events, .client_kernel = built->hosts[0].kernel, .cause = CAUSE_NONE};
    read_survey(survey, replica);
    if (summary)
        read_summary(summary, replica);
    return true;
}

static double log_ratio(double first, double second)
{
    return fabs(log(MAX(first, 1e-9) / MAX(second, 1e-9)));
}

static double share(const Tally *tally, SimTime part)
{
    return (double)part / (double)MAX(tally->duration, 1);
}

/* Of the times that the two would take over the captured bytes. */
static double rate_gap(const Tally *simulated, const Tally *captured)
{
    double real = (double)captured->duration;
    double slack = (double)(TURN_TOLERANCE * (captured->turns + 1));
    double time = (double)simulated->duration * (double)tally_bytes(captured) /
                  (double)MAX(tally_bytes(simulated), 1);
    return log_ratio(time + slack * 4, real + slack * 4);
}

/* 0 to 2: how much of the stalled time is under another cause, or missing. */
static double stall_gap(const Tally *simulated, const Tally *captured)
{
    double gap = 0;
    for (int cause = 0; cause < CAUSE_COUNT; cause++) {
        double differences[2];
        for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++)
            differences[side] = share(simulated, simulated->stalled[side][cause]) -
                                share(captured, captured->stalled[side][cause]);
        /* Which end loses a packet is chance. */
        gap += cause == CAUSE_LOSS ? fabs(differences[0] + differences[1])
                                   : fabs(differences[0]) + fabs(differences[1]);
    }
    return gap / MAX(MAX(tally_stalled_share(simulated), tally_stalled_share(captured)), 0.05);
}

static double share_gap(const Tally *simulated, SimTime in_simulated, const Tally *captured,
                        SimTime in_captured)
{
    return fabs(share(simulated, in_simulated) - share(captured, in_captured));
}

static double end_gap(const Replica *replica, const CapturedExcerpt *excerpt, Side side)
{
    const Tally *simulated = &replica->tally;
    const Tally *captured = &excerpt->tally;
    double gap = share_gap(simulated, simulated->reader_paused[side], captured,
                           captured->reader_paused[side]);
    for (int limit = SEND_LIMIT_NONE + 1; limit < SEND_LIMIT_COUNT; limit++)
        gap += share_gap(simulated, simulated->in_round_trips[side][limit], captured,
                         captured->in_round_trips[side][limit]);
    double window_matters = MAX(share(captured, time_held_by_window(captured, side)),
                                share(simulated, time_held_by_window(simulated, side)));
    double window =
        log_ratio((double)replica->largest_window[side], (double)excerpt->largest_window[side]);
    double flight = log_ratio((double)replica->most_in_flight[side] + 1,
                              (double)excerpt->most_in_flight[side] + 1);
    return 0.3 * gap + 0.3 * window_matters * MIN(window, 2) + 0.1 * MIN(flight, 2);
}

/* Counts within a factor of two may differ by chance. */
static double loss_gap(const Replica *replica, const CapturedConnection *captured)
{
    double few = FEW_LOSSES / (double)MAX(captured->excerpt.tally.packets, 1);
    double gap = log_ratio(replica->repair_share + few, captured_repair_share(captured) + few);
    return CLAMP(gap - log(2), 0, 2);
}

/* A rebuild that gets stuck may have the right rate until then. */
static bool is_complete(const Replica *replica, const Evidence *evidence)
{
    int64_t expected = dialogue_written(evidence->dialogue) * evidence->clients;
    return replica->finished && tally_bytes(&replica->tally) >= expected / 2;
}

double replica_distance(const Replica *replica, const Evidence *evidence)
{
    const CapturedConnection *captured = evidence->captured;
    const Tally *tally = &captured->excerpt.tally;
    double distance = 2 * rate_gap(&replica->tally, tally) + !is_complete(replica, evidence);
    if (!captured->is_traced)
        distance += 0.5 * stall_gap(&replica->tally, tally) + 0.1 * loss_gap(replica, captured) +
                    end_gap(replica, &captured->excerpt, SIDE_CLIENT) +
                    end_gap(replica, &captured->excerpt, SIDE_SERVER);
    return distance;
}

bool replica_is_close(const Replica *replica, const Evidence *evidence)
{
    return replica_distance(replica, evidence) <= CLOSE_DISTANCE;
}

bool replica_fits(const Replica *replica, const Evidence *evidence)
{
    const CapturedConnection *connection = evidence->captured;
    const Tally *captured = &connection->excerpt.tally;
    Verdict real = tally_verdict(captured, connection->on_loopback);
    Verdict simulated = tally_verdict(&replica->tally, connection->on_loopback);
    /* A count of random losses varies by its square root. */
    int64_t losses = captured->stall_count[0][CAUSE_LOSS] + captured->stall_count[1][CAUSE_LOSS];
    double chance = losses > 0 ? 1 / sqrt((double)losses) : 0;
    double lost_share = share(captured, tally_stalled_by(captured, CAUSE_LOSS));
    if (!is_complete(replica, evidence) ||
        rate_gap(&replica->tally, captured) > log(RATE_TOLERANCE) + chance * lost_share)
        return false;
    if (connection->is_traced)
        return true;
    /* Whatever held the replica back from a link that was full would pass for the cause. */
    if (real.limit == BOTTLENECK_LINK && simulated.limit != BOTTLENECK_LINK &&
        !replica_is_close(replica, evidence))
        return false;
    /* The rules take something else for a stall here. Only a close likeness says that they do so
     * there too. */
    if (real.limit == BOTTLENECK_STALLS && replica->cause == CAUSE_NONE &&
        !replica_is_close(replica, evidence))
        return false;
    if (real.limit != BOTTLENECK_STALLS && simulated.limit != BOTTLENECK_STALLS &&
        (real.main_cause == CAUSE_NONE || simulated.main_cause == CAUSE_NONE))
        return MAX(tally_stalled_share(captured), tally_stalled_share(&replica->tally)) < 0.03;
    return real.main_cause == simulated.main_cause &&
           (real.side == simulated.side || real.main_cause == CAUSE_LOSS) &&
           log_ratio(tally_stalled_share(&replica->tally), tally_stalled_share(captured)) <=
               log(STALL_TOLERANCE) + chance;
}
