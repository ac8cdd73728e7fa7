#include "export/trace.h"
#include "support/sample_run.h"
#include "support/temp_folder.h"
#include "support/test.h"

#define HEADER "time_s,connection,direction,bytes,mbit_per_s\n"

typedef struct Read {
    SimTime time;
    Side reader;
    int64_t bytes;
} Read;

/* `reads` ends with one of no bytes. */
static void assert_trace(SimTime warmup, const Read *reads, SimTime end, const char *expected)
{
    g_autoptr(SampleRun) run = sample_run_new();
    run->scenario.warmup = warmup;
    g_autoptr(TempFolder) folder = temp_folder_new();
    g_autoptr(OutputSet) files = output_set_new();
    OutputFile *file = output_open(files, temp_path(folder, "t.csv"), NULL);
    g_autofree Observer *trace = trace_new(&run->scenario, TIME_S, file);
    for (const Read *read = reads; read->bytes; read++)
        trace->observe(trace, &(Record){.kind = RECORD_READ,
                                        .time = read->time,
                                        .place.side = read->reader,
                                        .call.bytes = read->bytes});
    trace_finish(trace, end);
    g_assert_true(output_set_commit(files, NULL));
    g_assert_cmpstr(temp_read(folder, "t.csv"), ==, expected);
}

TEST(trace, has_empty_intervals_and_a_short_last_one)
{
    const Read reads[] = {
        {1, SIDE_SERVER, 1000}, {2, SIDE_SERVER, 250}, {2100 * TIME_MS, SIDE_CLIENT, 125000}, {0}};
    assert_trace(0, reads, 2500 * TIME_MS,
                 HEADER "1,rpc,client_to_server,1250,0.01\n1,rpc,server_to_client,0,0\n"
                        "2,rpc,client_to_server,0,0\n2,rpc,server_to_client,0,0\n"
                        "2.5,rpc,client_to_server,0,0\n2.5,rpc,server_to_client,125000,2\n");
}

TEST(trace, runs_from_the_warmup_to_the_last_instant)
{
    const Read reads[] = {{499 * TIME_MS, SIDE_SERVER, 7},
                          {500 * TIME_MS, SIDE_SERVER, 100},
                          {1500 * TIME_MS, SIDE_SERVER, 25},
                          {0}};
    assert_trace(500 * TIME_MS, reads, 1500 * TIME_MS,
                 HEADER "1.5,rpc,client_to_server,125,0.001\n1.5,rpc,server_to_client,0,0\n");
}

TEST(trace, a_name_is_no_formula)
{
    g_autoptr(SampleRun) run = sample_run_new();
    run->connection.name = "-A1";
    g_autoptr(TempFolder) folder = temp_folder_new();
    g_autoptr(OutputSet) files = output_set_new();
    OutputFile *file = output_open(files, temp_path(folder, "t.csv"), NULL);
    g_autofree Observer *trace = trace_new(&run->scenario, TIME_S, file);
    trace_finish(trace, TIME_S);
    g_assert_true(output_set_commit(files, NULL));
    assert_contains(temp_read(folder, "t.csv"), "\n1,'-A1,client_to_server,");
}

TEST(trace, counts_its_rows_beforehand)
{
    g_autoptr(SampleRun) run = sample_run_new();
    run->scenario.warmup = TIME_S;
    /* 9 s in two directions give the limit of 10^8 rows at 180 ns. */
    g_assert_true(trace_check_interval(&run->scenario, 180, NULL));
    g_assert_false(trace_check_interval(&run->scenario, 179, NULL));
}
