/* `explain` has to find a fault that was planted. docs/testing.md says how to draw more. */
#include <math.h>

#include "explain/plant.h"
#include "explain/promise.h"

/* Regular expressions. The verdict is the main cause if stalls are the limit, else the limit. */
typedef struct Answer {
    const char *fault;
    const char *verdict;
    const char *first_cure; /* NULL if none may help */
} Answer;

static const Answer answers[FAULT_COUNT] = {
    {"split write", "nagle-delayed-ack", "^(nodelay|join-writes):"},
    {"cork", "cork", "^no-cork:"},
    {"small buffer", "round-trips|sndbuf-delayed-ack|window-delayed-ack",
     "^(default-)?(snd|rcv)buf:"},
    {"cap", "round-trips", "[rw]mem_max:|^default-(snd|rcv)buf:"},
    {"idle restart", "round-trips", "^no-idle-restart:"},
    {"no scaling", "round-trips", "^window-scaling:"},
    {"loss", "loss", ""},
    {"backlog", "listen-overflow", "^(backlog|somaxconn):"},
    {"quota", "cpu-quota", "^quota:"},
    {"slow application", "application", NULL},
    {"none", "application|round-trips|cpu|link", NULL},
};

typedef struct Score {
    int named;
    int cured;
    int kept;
    int needless;
} Score;

static bool is_within_a_tenth(const cJSON *stated, double delivered)
{
    return !cJSON_IsNumber(stated) || isnan(delivered) ||
           fabs(stated->valuedouble / delivered - 1) <= 0.1;
}

static void score_one(uint32_t number, Score *score)
{
    const Answer *answer = &answers[number % FAULT_COUNT];
    g_autofree char *text = plant_fault(number % FAULT_COUNT, number);
    const Case given = FED(text, NULL);
    g_autoptr(Outcome) explained = explain_case(given);
    const char *limit = outcome_string(explained, "limit.kind");
    const char *verdict =
        g_str_equal(limit, "stalls") ? outcome_string(explained, "main_cause") : limit;
    const cJSON *fix = json_at(explained->json, "fixes.0");
    const char *cure = cJSON_IsTrue(json_at(fix, "helps")) ? json_string_at(fix, "name") : "";
    g_autofree char *whole = g_strdup_printf("^(%s)$", answer->verdict);
    bool is_named = g_regex_match_simple(whole, verdict, 0, 0) &&
                    (!answer->first_cure || g_regex_match_simple(answer->first_cure, cure, 0, 0));
    const Delivered delivered = *cure ? delivered_by(given, explained, fix) : (Delivered){0};
    bool is_kept = *cure && is_within_a_tenth(json_at(fix, "gain"), delivered.gain) &&
                   is_within_a_tenth(json_at(fix, "latency_gain"), delivered.latency_gain);
    bool is_needless = *cure && !answer->first_cure;
    score->named += is_named;
    score->cured += *cure != '\0';
    score->kept += is_kept;
    score->needless += is_needless;
    if (!is_named || is_needless || (*cure && !is_kept))
        g_test_message("%u (%s): %s, \"%s\"%s\n%s", number, answer->fault, verdict, cure,
                       *cure && !is_kept ? ", which does not deliver" : "", text);
}

TEST(planted, faults_are_named_and_cured)
{
    uint32_t first = test_setting("DRAW_FIRST", 1);
    uint32_t count = test_setting("DRAW_COUNT", 4 * FAULT_COUNT);
    Score score = {0};
    for (uint32_t number = first; number < first + count; number++)
        score_one(number, &score);
    g_test_message("%d of %u named; %d of %d first cures deliver; %d cures for the healthy",
                   score.named, count, score.kept, score.cured, score.needless);
    g_assert_cmpfloat(score.named, >=, 0.95 * count);
    g_assert_cmpint(score.kept, ==, score.cured);
    g_assert_cmpint(score.needless, ==, 0);
}
