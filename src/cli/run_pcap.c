#include "cli/run_outputs.h"
#include "export/capture.h"
#include "scenario/names.h"

static const Option options[] = {
    {.name = "pcap",
     .value = "FILE",
     .help = "Write the packets for Wireshark or tcpdump",
     .completion = COMPLETE_FILE},
    {.name = "pcap-at",
     .value = "HOST",
     .help = "Capture at this host or router (default: every packet, as it is sent)"},
    {.name = "pcap-snaplen",
     .value = "N",
     .help = "Keep only the first N bytes of each packet; 128 holds every header (default 0: all)"},
    {0},
};

static Observer *start(const RunContext *run, OutputFile *file, GError **error)
{
    const Scenario *scenario = run->chosen->scenario;
    const char *host = arguments_text(run->arguments, "pcap-at");
    CaptureOptions capture = {.node = scenario_find_node(scenario, host, error)};
    if (host && capture.node == NOWHERE) {
        input_blame_option(error, "pcap-at");
        return NULL;
    }
    int64_t length = 0;
    if (!arguments_integer(run->arguments, "pcap-snaplen", 0, CAPTURE_MAX_SNAP_LENGTH, &length,
                           error))
        return NULL;
    capture.snap_length = length > 0 ? (int)length : CAPTURE_MAX_SNAP_LENGTH;
    return capture_new(scenario, capture, file, error);
}

static bool finish(Observer *capture, G_GNUC_UNUSED const RunContext *run,
                   G_GNUC_UNUSED const Summary *summary, G_GNUC_UNUSED GError **error)
{
    capture_finish(capture);
    return true;
}

const RunOutput pcap_output = {
    .options = options, .start = start, .finish = finish, .free = capture_free};
