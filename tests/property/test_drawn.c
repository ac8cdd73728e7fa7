/* Audits drawn scenarios. docs/testing.md says how to draw more, and how to get at one that fails.
 * They run in a child process, so that a crash names its scenario and the rest still run. */
#include <stdio.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "property/draw.h"
#include "support/audit.h"
#include "support/program.h"

enum {
    USUAL_COUNT = 500,
    MOST_EVENTS = 10000,
    MOST_EVENTS_TO_FINISH = 2000000,
    HANG_CPU_SECONDS = 30,
};

/* Shared with the child. */
typedef struct Tally {
    uint32_t next;
    int refused;
    int cut_off;
    int finished;
} Tally;

static void assert_finished(const Drawn *drawn, const Summary *summary)
{
    g_assert_cmpint(summary->ended, ==, ENDED_FINISHED);
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++)
        g_assert_cmpint(summary->connections[0].from[side].bytes, ==, drawn->bytes[side]);
}

static void audit_one(const Deck *deck, Tally *tally)
{
    g_auto(Drawn) drawn = draw_scenario(deck, tally->next);
    g_autoptr(GError) error = NULL;
    g_autoptr(ScenarioFile) source = scenario_file_from_text(drawn.text, "drawn", NULL, &error);
    g_assert_no_error(error);
    g_autoptr(Scenario) scenario = scenario_build(source, NULL, &error);
    if (!scenario && drawn.may_be_refused && strstr(error->message, "kernel cannot work")) {
        tally->refused++;
        return;
    }
    g_assert_no_error(error);
    g_auto(Audit) audit =
        audit_run(scenario, drawn.must_finish ? MOST_EVENTS_TO_FINISH : MOST_EVENTS);
    tally->cut_off += audit.cut_off;
    if (drawn.must_finish && audit.cut_off) {
        g_assert_true(audit.still_moving);
    } else if (drawn.must_finish) {
        assert_finished(&drawn, audit.summary);
        tally->finished++;
    }
}

/* Returns the child's wait status. */
static int audit_in_child(const Deck *deck, Tally *tally, uint32_t end)
{
    fflush(NULL);
    pid_t child = fork();
    g_assert_no_errno(child);
    if (child == 0) {
        /* An assertion's "Bail out!" would end the parent's report too. */
        dup2(STDERR_FILENO, STDOUT_FILENO);
        for (; tally->next < end; tally->next++) {
            setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = HANG_CPU_SECONDS}, NULL);
            audit_one(deck, tally);
        }
        exit(0);
    }
    int status = 0;
    g_assert_no_errno(waitpid(child, &status, 0));
    return status;
}

static void report_failure(const Deck *deck, uint32_t number, int status)
{
    g_auto(Drawn) drawn = draw_scenario(deck, number);
    g_autofree char *path = g_strdup_printf("%s-drawn-%u.json", STALLSIM_PATH, number);
    g_assert_true(g_file_set_contents(path, drawn.text, -1, NULL));
    g_printerr("scenario %u failed (%s): %s\n", number,
               WIFSIGNALED(status) ? g_strsignal(WTERMSIG(status)) : "a sanitizer", path);
    g_test_fail();
}

TEST(drawn, scenarios_pass_the_audit)
{
    g_autoptr(Deck) deck = deck_new();
    Tally *tally =
        mmap(NULL, sizeof(Tally), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    g_assert_true(tally != MAP_FAILED);
    uint32_t count = test_setting("DRAW_COUNT", USUAL_COUNT);
    tally->next = test_setting("DRAW_FIRST", 1);
    int failed = 0;
    for (uint32_t end = tally->next + count; tally->next < end;) {
        int status = audit_in_child(deck, tally, end);
        if (status != 0) {
            report_failure(deck, tally->next++, status);
            failed++;
        }
    }
    g_test_message("%u drawn: %d failed, %d refused, %d cut off, %d matched and delivered", count,
                   failed, tally->refused, tally->cut_off, tally->finished);
    /* Or the drawing has gone wrong, and little was tested. */
    g_assert_true(count < USUAL_COUNT || tally->finished > (int)count / 3);
    munmap(tally, sizeof(Tally));
}

/* The same sum as the audit's, but of the files that the program writes. */
TEST(drawn, traces_add_up_to_the_summary)
{
    g_autoptr(Deck) deck = deck_new();
    g_autoptr(TempFolder) folder = temp_folder_new();
    for (uint32_t number = 1, left = 10; left > 0; number++) {
        g_auto(Drawn) drawn = draw_scenario(deck, number);
        if (!drawn.must_finish || drawn.may_be_refused)
            continue;
        left--;
        temp_write(folder, "drawn.json", drawn.text);
        g_autoptr(Outcome) run = run_shell(
            folder, "stallsim run drawn.json --set duration=1h --trace t.csv --interval 70ms "
                    "--json | jq '[.connections[] | .[].bytes?] | add' &&"
                    "awk -F, '{ sum += $4 } END { print sum }' t.csv");
        assert_status(run, 0);
        g_auto(GStrv) sums = g_strsplit(run->out, "\n", 0);
        g_assert_cmpstr(sums[0], !=, "0");
        g_assert_cmpstr(sums[0], ==, sums[1]);
    }
}
