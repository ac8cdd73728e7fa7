#include "fixture.h"

#define TOOLS "'" SOURCE_ROOT "/tests/evidence/measured'/"

TEST(draw, the_seed_decides_the_cases)
{
    g_autoptr(Outcome) first = run_shell(NULL, TOOLS "draw 5 9 | jq -c .scenario");
    g_autoptr(Outcome) again = run_shell(NULL, TOOLS "draw 5 9 | jq -c .scenario");
    g_autoptr(Outcome) other = run_shell(NULL, TOOLS "draw 6 9 | jq -c .scenario");
    assert_status(first, 0);
    g_assert_cmpstr(first->out, ==, again->out);
    g_assert_cmpstr(first->out, !=, other->out);
}

TEST(draw, every_family_gives_programs_that_make_progress)
{
    g_autoptr(Outcome) run =
        run_shell(NULL, TOOLS "draw 1 200 | jq -rs 'unique_by(.id | sub(\"-[0-9.]+$\"; \"\"))[] |"
                              "  .metric, (.scenario | tojson)' |"
                              "while read -r metric && read -r scenario; do"
                              "  stallsim run - --json --set duration=600ms <<<\"$scenario\" |"
                              "  jq \".$metric > 0\"; done | grep -c true");
    g_assert_cmpstr(run->out, ==, "11\n");
}

/* Stands in for `stallsim live`. A scenario lists its runs' figure and load, by CPUs. */
static const char scripted_live[] =
    "#!/bin/sh\n"
    "for last; do :; done\n"
    "jq --argjson cpus \"${last##*=}\" '.runs[$cpus - 1] as [$value, $load] |\n"
    "  {measured: {figure: $value, hosts: {box: {cpu_busy: ($load / $cpus)}}}}'\n";

#define CASE(id, runs) \
    "{\"id\": \"" id "\", \"metric\": \"figure\", \"scenario\": {\"runs\": " runs "}}\n"

TEST(draw, only_cases_whose_runs_agree_are_kept)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    temp_write(folder, "live", scripted_live);
    temp_write(folder, "drawn.jsonl",
               CASE("steady", "[[20, 0.01], [22, 0.01]]") CASE("spread", "[[20, 0.01], [30, 0.01]]")
                   CASE("busy", "[[900, 1], [5000, 1.5]]") CASE("race", "[[22, 0.01], [5000, 1.5]]")
                       CASE("other-race", "[[22, 1], [22, 0.01]]"));
    g_autoptr(Outcome) run =
        run_shell(folder, "chmod +x live && " TOOLS "measure ./live drawn.jsonl |"
                          "jq -r '\"\\(.id) \\(.bound) \\(.value) \\(.scenario.duration)\"'");
    assert_status(run, 0);
    g_assert_cmpstr(run->out, ==, "busy cpu 900 0.35s\nsteady timers 21 6s\n");
}
