#include <pcap/pcap.h>

#include "diagnose/analysis/survey.h"
#include "diagnose/packets.h"

/* The script finds run.pcap in its folder. */
static Outcome *after_capture(const char *script)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    capture_run(folder, split_request, "left", "");
    return run_shell(folder, script);
}

static void assert_script_refused(const char *script, const char *part)
{
    g_autoptr(Outcome) outcome = after_capture(script);
    assert_refused(outcome, 2, part);
}

TEST(bad_input, what_is_no_capture)
{
    assert_script_refused("stallsim diagnose missing.pcap", "cannot read missing.pcap");
    assert_script_refused("stallsim diagnose .", "cannot read .");
    assert_script_refused(": >empty; stallsim diagnose empty", "the file is empty");
    assert_script_refused("stallsim diagnose run.json", "use `stallsim explain`");
    assert_script_refused("seq 1000 >numbers; stallsim diagnose numbers",
                          "this is not a capture or an strace");
    assert_script_refused("seq 1000 | stallsim diagnose -",
                          "standard input: this is not a capture");
}

TEST(bad_input, an_strace_that_is_of_no_use)
{
    assert_script_refused("echo 'write(1, \"a\", 1) = 1' >trace; stallsim diagnose trace",
                          "no data moves on a TCP socket");
    assert_script_refused("echo '% time     seconds  usecs/call' >counts; stallsim diagnose counts",
                          "every call");
    assert_script_refused("echo 'close(3) = 0' | stallsim diagnose -", "not read from a pipe");
    assert_script_refused("echo 'close(3) = 0' >trace; stallsim run trace", "`stallsim diagnose`");
}

TEST(bad_input, a_capture_that_was_saved_as_text)
{
    assert_script_refused("iconv -f LATIN1 -t UTF-16 run.pcap >wide; stallsim diagnose wide",
                          "PowerShell");
}

TEST(bad_input, printed_packets)
{
    assert_script_refused("tshark -r run.pcap >text 2>/dev/null; stallsim diagnose text",
                          "printed as text");
    assert_script_refused("echo '12:00:00.000000 IP 10.0.0.1.61000 > 10.0.0.2.80: Flags [S], seq 0,"
                          " win 64240, length 0' >text; stallsim diagnose text",
                          "printed as text");
}

TEST(bad_input, a_capture_without_tcp)
{
    assert_script_refused("stallsim run run.json --set connections.c.type=udp --pcap udp.pcap "
                          ">/dev/null; stallsim diagnose udp.pcap",
                          "there is no TCP");
    assert_script_refused("editcap -s 40 run.pcap short; stallsim diagnose short", "snap length");
    assert_script_refused("editcap -T can20b run.pcap can; stallsim diagnose can", "link type");
}

TEST(bad_input, a_choice_that_matches_nothing)
{
    assert_script_refused("stallsim diagnose run.pcap --port 7", "the port 7");
    assert_script_refused("stallsim diagnose run.pcap --connection 1", "the last is 0");
}

TEST(bad_input, other_commands_point_to_diagnose)
{
    assert_script_refused("stallsim run run.pcap", "`stallsim diagnose`");
    assert_script_refused("gzip run.pcap; stallsim explain run.pcap.gz", "`stallsim diagnose`");
}

TEST(bad_input, a_cut_off_file_gives_what_is_there)
{
    for (const char *const *script = STRINGS("head -c 6001 run.pcap >cut",
                                             "gzip -k run.pcap; head -c -500 run.pcap.gz >cut");
         *script; script++) {
        g_autofree char *whole = g_strconcat(*script, "; stallsim diagnose cut --json", NULL);
        g_autoptr(Outcome) outcome = after_capture(whole);
        g_assert_cmpstr(outcome_string(outcome, "main_cause"), ==, "nagle-delayed-ack");
        assert_contains(outcome->err, "warning: cut: the file is cut off");
        assert_contains(outcome_string(outcome, "warnings.0"), "cut off");
    }
}

TEST(bad_input, a_file_name_stays_text)
{
    g_autoptr(Outcome) outcome = after_capture(
        "head -c 6001 run.pcap >$'a\\e[2Jb'; stallsim diagnose $'a\\e[2Jb' $'a\\e[2Jb' 2>&1");
    assert_status(outcome, 0);
    assert_contains(outcome->out, "[2Jb");
    g_assert_null(strchr(outcome->out, '\x1b'));
}

TEST(bad_input, connections_past_the_limit_are_counted)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    g_autoptr(GArray) packets = packets_load(capture_run(folder, split_request, "left", ""));
    TestPacket syn = *packet_at(packets, 0);
    for (int i = 0; i < SURVEY_MOST_CONNECTIONS + 4; i++) {
        packet_put(&syn, AT_SOURCE_PORT, 2, 1024 + i);
        syn.time = 2 * TIME_S + i;
        g_array_append_val(packets, syn);
    }
    g_autoptr(Outcome) outcome = diagnose_packets(folder, packets);
    g_assert_cmpint(cJSON_GetArraySize(json_at(outcome_json(outcome), "connections")), ==,
                    SURVEY_MOST_CONNECTIONS);
    assert_contains(outcome->err, "left out 5 packets of later ones, with 5 SYNs");
    g_assert_cmpstr(outcome_string(outcome, "main_cause"), ==, "nagle-delayed-ack");
}
