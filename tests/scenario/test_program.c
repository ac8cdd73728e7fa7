#include "fixture.h"

#define SECOND "connections.up={'client': {'process': 'daemon'}, 'server': {'process': 'app'}}"
#define UDP "connections.rpc.type=udp"
#define CALLS "sequences.calls={'columns': ['ask', 'think'], 'rows': [[8, '1ms'], [100, 0]]}"
#define EACH(step) PROGRAM "[{'each': 'calls', 'do': [" step "]}]"
#define WRITE(amount) PROGRAM "[{'write': " amount "}]"

static const Step *steps_of(const Scenario *scenario)
{
    return scenario->processes[0].program.steps;
}

TEST(program, compiles_every_socket_step)
{
    g_autoptr(Scenario) scenario = BUILD(
        MODERN, PROGRAM "[{'connect': true}, {'write': '5GiB', 'more': true},"
                        " {'read': 9, 'chunk': 4, 'waitall': true}, {'recv': 7, 'poll': true},"
                        " {'set': {'nodelay': false}}, {'drain': true}, {'shutdown': true},"
                        " {'close': false}, {'read': 'all'}, {'close': true}]");
    static const StepKind kinds[] = {STEP_CONNECT,  STEP_WRITE,    STEP_READ,
                                     STEP_RECV,     STEP_SET,      STEP_DRAIN,
                                     STEP_SHUTDOWN, STEP_READ_ALL, STEP_CLOSE};
    const Step *steps = steps_of(scenario);
    g_assert_cmpint(scenario->processes[0].program.step_count, ==, G_N_ELEMENTS(kinds));
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        g_assert_cmpint(steps[i].kind, ==, kinds[i]);
    g_assert_cmpint(steps[1].amount.value, ==, INT64_C(5) << 30);
    g_assert_true(steps[1].more);
    g_assert_cmpint(steps[2].chunk, ==, 4);
    g_assert_true(steps[2].waitall && !steps[2].poll);
    g_assert_true(steps[3].poll && !steps[3].waitall);
    g_assert_cmpuint(steps[4].options.given, ==, OPTION_NODELAY);
    g_assert_true(scenario->connections[0].ends[SIDE_CLIENT].opened_by_program);
    g_assert_false(scenario->connections[0].ends[SIDE_SERVER].opened_by_program);
}

TEST(program, pairs_loops_and_shares_marks)
{
    g_autoptr(Scenario) scenario =
        BUILD(PROGRAM "[{'repeat': 'forever', 'do': [{'repeat': 3, 'do': [{'compute': '1us'},"
                      " {'mark': 'a'}]}, {'mark': 'b'}]}]",
              "processes.daemon.program=[{'mark': 'b'}]");
    const Step *steps = steps_of(scenario);
    g_assert_cmpint(scenario->processes[0].program.loop_depth, ==, 2);
    g_assert_cmpint(steps[0].kind, ==, STEP_FOREVER);
    g_assert_cmpint(steps[0].partner, ==, 6);
    g_assert_cmpint(steps[1].amount.value, ==, 3);
    g_assert_cmpint(steps[1].partner, ==, 4);
    g_assert_cmpint(steps[4].kind, ==, STEP_LOOP_END);
    g_assert_cmpint(steps[4].partner, ==, 1);
    g_assert_cmpint(steps[6].partner, ==, 0);
    g_assert_cmpint(scenario->mark_count, ==, 2);
    g_assert_cmpstr(scenario->marks[steps[5].mark], ==, "b");
    g_assert_cmpint(scenario->processes[1].program.steps[0].mark, ==, steps[5].mark);
}

TEST(program, a_background_loop_needs_no_duration)
{
    g_autoptr(Scenario) scenario =
        BUILD("duration=null", "processes.app.background=true",
              PROGRAM "[{'repeat': 'forever', 'do': [{'sleep': '1s'}]}]");
    g_assert_cmpint(scenario->duration, ==, 3600 * TIME_S);
}

TEST(program, names_its_connections)
{
    g_autoptr(Scenario) scenario =
        BUILD(SECOND, "processes.daemon.program=[]",
              PROGRAM
              "[{'accept': true, 'on': 'up'}, {'relay': {'up': 'rpc', 'rpc': 'up'}, 'chunk': 9}]");
    const Step *steps = steps_of(scenario);
    const EndRef *end = &scenario->processes[0].ends[steps[0].end];
    g_assert_cmpint(end->connection, ==, 1);
    g_assert_cmpint(end->side, ==, SIDE_SERVER);
    g_assert_cmpint(scenario->connections[1].ends[SIDE_SERVER].slot, ==, 1);
    g_assert_cmpint(steps[1].chunk, ==, 9);
    g_assert_cmpmem(steps[1].routes, steps[1].route_count * sizeof(RelayRoute),
                    ((RelayRoute[]){{1, 0}, {0, 1}}), 2 * sizeof(RelayRoute));
}

TEST(program, reads_every_distribution)
{
    g_autoptr(Scenario) scenario = BUILD(
        PROGRAM "[{'write': {'uniform': [10, '1k'], 'max': 500}},"
                " {'sleep': {'exponential': '2ms', 'min': '1us'}},"
                " {'compute': {'normal': ['5us', '1us']}}, {'write': {'lognormal': [9, 0.5]}},"
                " {'write': {'pareto': ['$size', 1.2]}},"
                " {'write': {'choice': [1, 2], 'weights': [3, '50%']}}]");
    static const Amount expected[] = {
        {.kind = AMOUNT_UNIFORM, .min = 10},
        {.kind = AMOUNT_EXPONENTIAL, .value = 2 * TIME_MS, .min = TIME_US},
        {.kind = AMOUNT_NORMAL, .value = 5 * TIME_US, .shape = 1000},
        {.kind = AMOUNT_LOGNORMAL, .value = 9, .shape = 0.5, .min = 1},
        {.kind = AMOUNT_PARETO, .value = 100, .shape = 1.2, .min = 1},
        {.kind = AMOUNT_CHOICE, .min = 1},
    };
    const Step *steps = steps_of(scenario);
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        g_assert_cmpint(steps[i].amount.kind, ==, expected[i].kind);
        g_assert_cmpint(steps[i].amount.value, ==, expected[i].value);
        g_assert_cmpfloat(steps[i].amount.shape, ==, expected[i].shape);
        g_assert_cmpint(steps[i].amount.min, ==, expected[i].min);
    }
    g_assert_cmpint(steps[0].amount.max, ==, 500);
    g_assert_cmpint(steps[5].amount.choice_count, ==, 2);
    g_assert_cmpint(steps[5].amount.choices[1].value, ==, 2);
    g_assert_cmpfloat(steps[5].amount.choices[1].weight, ==, 0.5);
}

TEST(program, cuts_drawn_datagrams_off_at_the_limit)
{
    g_autoptr(Scenario) scenario =
        BUILD(UDP, PROGRAM "[{'write': {'exponential': 1000}}, {'write': 65507}]");
    g_assert_cmpint(steps_of(scenario)[0].amount.max, ==, 65507);
}

TEST(sequence, rows_stay_in_order)
{
    g_autoptr(Scenario) scenario = BUILD(CALLS);
    const SequencePart *part = &scenario->sequences[0].parts[0];
    g_assert_cmpstr(scenario->sequences[0].columns[1], ==, "think");
    g_assert_cmpint(part->rounds, ==, 1);
    g_assert_cmpint(part->group_count, ==, 2);
    g_assert_cmpint(part->groups[0].classes[0].count, ==, 1);
    g_assert_cmpint(part->groups[0].classes[0].values[1].value, ==, TIME_MS);
    g_assert_cmpint(part->groups[1].classes[0].values[0].value, ==, 100);
}

TEST(sequence, parts_hold_classes_with_counts)
{
    g_autoptr(Scenario) scenario =
        BUILD("sequences.s={'columns': ['a'], 'parts': [{'groups': [[[1, 1]]]},"
              " {'rounds': 4, 'groups': [[[30, 5], [20, {'uniform': [1, 9]}]]]}]}");
    const SequencePart *parts = scenario->sequences[0].parts;
    g_assert_cmpint(scenario->sequences[0].part_count, ==, 2);
    g_assert_cmpint(parts[0].rounds, ==, 1);
    g_assert_cmpint(parts[1].rounds, ==, 4);
    g_assert_cmpint(parts[1].groups[0].class_count, ==, 2);
    g_assert_cmpint(parts[1].groups[0].classes[1].count, ==, 20);
    g_assert_cmpint(parts[1].groups[0].classes[1].values[0].kind, ==, AMOUNT_UNIFORM);
}

TEST(sequence, a_column_belongs_to_the_innermost_loop_that_has_it)
{
    g_autoptr(Scenario) scenario =
        BUILD(CALLS, "sequences.inner={'columns': ['x', 'ask'], 'rows': [[1, 50]]}",
              EACH("{'repeat': 2, 'do': [{'each': 'inner', 'do': [{'write': '@ask - $size / 25'},"
                   " {'sleep': '@think + 1us'}]}]}"));
    const Step *steps = steps_of(scenario);
    g_assert_cmpint(steps[2].kind, ==, STEP_EACH);
    g_assert_cmpint(steps[2].sequence, ==, 1);
    g_assert_cmpint(steps[3].amount.kind, ==, AMOUNT_COLUMN);
    g_assert_cmpint(steps[3].amount.loop, ==, 2);
    g_assert_cmpint(steps[3].amount.column, ==, 1);
    g_assert_cmpint(steps[3].amount.value, ==, -4);
    g_assert_cmpint(steps[3].amount.max, ==, 46);
    g_assert_cmpint(steps[4].amount.loop, ==, 0);
    g_assert_cmpint(steps[4].amount.value, ==, TIME_US);
}

static const Refusal refusals[] = {
    {"not_a_step", {PROGRAM "['close']"}, "program.0: expected a step"},
    {"unknown_step", {PROGRAM "[{'on': 'rpc', 'wirte': 1}]"}, "did you mean 'write'?"},
    {"unknown_step_after_its_key", {PROGRAM "[{'chunk': 1, 'raed': 1}]"}, "did you mean 'read'?"},
    {"two_verbs", {PROGRAM "[{'write': 1, 'read': 1}]"}, "a step does one thing"},
    {"foreign_key", {PROGRAM "[{'write': 1, 'chunk': 1}]"}, "expected one of: write, more, poll"},
    {"empty_write", {WRITE("0")}, "0 is out of range"},
    {"null_write", {WRITE("null")}, "expected a size, not null"},
    {"more", {WRITE("1, 'more': true")}, "has no MSG_MORE"},
    {"set_cork", {PROGRAM "[{'set': {'cork': true}}]"}, "has no TCP_CORK"},
    {"datagram", {UDP, WRITE("65508")}, "at most 65507 bytes"},
    {"drawn_datagram", {UDP, WRITE("{'uniform': [1, 70000]}")}, "at most 65507 bytes"},
    {"udp_drain", {UDP, PROGRAM "[{'drain': true}]"}, "for TCP only"},
    {"udp_connect", {UDP, PROGRAM "[{'connect': true}]"}, "needs no opening"},
    {"client_accepts", {PROGRAM "[{'accept': true}]"}, "is the client of 'rpc'; use 'connect'"},
    {"no_socket", {"connections=null"}, "no connection has the process 'app'"},
    {"which_socket", {SECOND}, "has 2 connections; say which with 'on'"},
    {"unknown_socket", {WRITE("1, 'on': 'rcp'")}, "did you mean 'rpc'?"},
    {"foreign_socket",
     {"processes.c={'host': 'far', 'program': [{'write': 1, 'on': 'rpc'}]}"},
     "neither end"},
    {"empty_relay", {PROGRAM "[{'relay': {}}]"}, "expected connections"},
    {"no_body", {PROGRAM "[{'repeat': 2}]"}, "'do' is missing"},
    {"only_marks",
     {PROGRAM "[{'repeat': 9, 'do': [{'mark': 'm'}, {'compute': 0}]}]"},
     "takes no time"},
    {"skipped_body",
     {PROGRAM "[{'repeat': 'forever', 'do': [{'repeat': 0, 'do': [{'write': 1}]}]}]"},
     "program.0: this loop takes no time"},
    {"draws_only_zero",
     {PROGRAM "[{'repeat': 2, 'do': [{'sleep': {'choice': [0, '1s'], 'weights': [1, 0]}}]}]"},
     "takes no time"},
    {"endless",
     {"duration=null", PROGRAM "[{'repeat': 'forever', 'do': [{'write': 1}]}]"},
     "needs a 'duration'"},
    {"no_distribution", {WRITE("{'min': 1}")}, "expected a distribution"},
    {"two_distributions", {WRITE("{'exponential': 1, 'choice': [1]}")}, "not both"},
    {"short_pair", {WRITE("{'pareto': [1]}")}, "expected [least, shape]"},
    {"reversed", {WRITE("{'uniform': [9, 2]}")}, "uniform.1: 2 is out of range"},
    {"bounds", {WRITE("{'uniform': [1, 9], 'min': 10}")}, "leave no value"},
    {"no_choice", {WRITE("{'choice': []}")}, "at least one value"},
    {"stray_weights", {WRITE("{'exponential': 1, 'weights': [1]}")}, "with 'choice' only"},
    {"few_weights", {WRITE("{'choice': [1, 2], 'weights': [1]}")}, "a list of 2 weights"},
    {"zero_weights", {WRITE("{'choice': [1], 'weights': [0]}")}, "a weight above 0"},
    {"unknown_sequence", {EACH("")}, "unknown sequence 'calls'"},
    {"stray_column", {WRITE("'@ask'")}, "only within an 'each'"},
    {"unknown_column", {CALLS, EACH("{'write': '@aks'}")}, "did you mean 'ask'?"},
    {"column_unit", {CALLS, EACH("{'write': '@think'}")}, "expected a size"},
    {"column_range", {CALLS, EACH("{'write': '@ask - 8'}")}, "in some row this is out of range"},
    {"column_product", {CALLS, EACH("{'write': '@ask * 2'}")}, "'@column + N'"},
    {"column_twice", {CALLS, "sequences.calls.columns.1=ask"}, "'ask' is given twice"},
    {"mixed_column", {CALLS, "sequences.calls.rows.1.1=5"}, "mixes times with plain numbers"},
    {"short_row", {CALLS, "sequences.calls.rows.1=[5]"}, "expected a list of 2"},
    {"rows_and_parts", {CALLS, "sequences.calls.parts=[]"}, "either 'rows' or 'parts'"},
    {"too_many_rows",
     {"sequences.s={'columns': ['a'], 'parts': [{'groups': [[[1e7, 1], [1, 1]]]}]}"},
     "more rows than the limit"},
};

TEST_CASES(program_refusals)
{
    add_refusals("program", refusals, G_N_ELEMENTS(refusals));
}
