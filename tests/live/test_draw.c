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

/* Each key that a stored case of a family has, some drawn case of that family has too. */
TEST(draw, the_named_sets_have_the_shapes_of_the_stored_cases)
{
    g_autoptr(Outcome) run = run_shell(
        NULL, "cd " TOOLS "; shapes() { jq -r '.family as $family | .scenario | paths(scalars)"
              "  | [$family, (.[] | strings)] | join(\".\")' | sort -u; };"
              "comm -13 <({ ./draw 1 740 linux-6.1; ./draw 1 50 servers; } | shapes)"
              "  <(cat linux-6.1.jsonl linux-6.12.jsonl servers.jsonl | shapes);"
              "./draw 1 3 linux-6.12 'incast|quota' | jq -r '.id, .scenario.hosts[\"right\", "
              "\"box\"].kernel // empty' | xargs");
    g_assert_cmpstr(
        run->out, ==,
        "incast_reno-1.1 linux-6.12 incast_cubic-1.2 linux-6.12 quota-1.3 linux-6.12\n");
}

/* Stands in for the lab. A scenario lists its figures, by shift; null is a failed run. */
static const char scripted_lab[] =
    "#!/bin/sh\n"
    "echo \"$LAB_SHIFT $2 $# $(echo \"$@\" | grep -o 'max-cpu.*')\" >>boots\n"
    "for word; do case $word in *.json)\n"
    "  jq \".runs[$LAB_SHIFT] | if . then {measured: {figure: .}} else . end\" $word\n"
    "esac; done\n";

#define LAB_CASE(family, runs)                                                      \
    "{\"id\": \"" family "\", \"family\": \"" family "\", \"metric\": \"figure\","  \
    " \"tolerance\": 0.1, \"scenario\": {\"hosts\": [{\"kernel\": \"linux-6.1\"}]," \
    " \"runs\": " runs "}}\n"

TEST(draw, the_lab_keeps_only_cases_whose_boots_agree)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    temp_write(folder, "lab", scripted_lab);
    temp_write(folder, "drawn.jsonl",
               LAB_CASE("loopback_busy", "[null, 5]") LAB_CASE("loopback_steady", "[20, 22]")
                   LAB_CASE("link_spread", "[20, 25]") LAB_CASE("lossy_steady", "[10, 10.5]"));
    g_autoptr(Outcome) run =
        run_shell(folder, "chmod +x lab && LAB=./lab " TOOLS "measure unused drawn.jsonl |"
                          "jq -r '\"\\(.id) \\(.value) \\(.runs)\"'");
    assert_status(run, 0);
    g_assert_cmpstr(run->out, ==, "loopback_steady 21 [20,22]\nlossy_steady 10 [10,10.5,10]\n");
    assert_contains(temp_read(folder, "boots"), "0 6.1 8 max-cpu 50ms\n1 6.1 7 max-cpu 100ms\n");
}

/* Stands in for `stallsim run`. A scenario lists its figures, by seed. */
static const char scripted_run[] =
    "#!/bin/sh\njq --exit-status \"{figure: .runs[$5 - 1]} | select(.figure)\"\n";

#define SCORED(family, runs)                                                       \
    "{\"id\": \"" family "\", \"family\": \"" family "\", \"metric\": \"figure\"," \
    " \"value\": 100, \"tolerance\": 0.2, \"scenario\": {\"runs\": " runs "}}\n"

TEST(draw, scores_are_by_group_with_the_median_of_lossy_seeds)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    temp_write(folder, "run", scripted_run);
    temp_write(folder, "good.jsonl", SCORED("lossy_a", "[1, 900, 81, 2, 500]"));
    temp_write(folder, "bad.jsonl", SCORED("link_a", "[119]") SCORED("loopback_a", "[121]"));
    temp_write(folder, "broken.jsonl", SCORED("link_b", "[]"));
    g_autoptr(Outcome) good = run_shell(folder, "chmod +x run && " TOOLS "score ./run good.jsonl");
    assert_status(good, 0);
    g_autoptr(Outcome) both = run_shell(folder, TOOLS "score ./run good.jsonl bad.jsonl");
    assert_status(both, 1);
    g_assert_cmpstr(both->out, ==,
                    "loopback_a: measured 100, simulated 121\nloss: 1 of 1 agree\n"
                    "one path: 1 of 2 agree, short of 90%\n");
    g_autoptr(Outcome) broken = run_shell(folder, TOOLS "score ./run broken.jsonl");
    assert_status(broken, 2);
    assert_contains(broken->err, "score: link_b");
}
