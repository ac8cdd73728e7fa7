#include "export/capture.h"

#include <pcap/pcap.h>
#include <string.h>

#include "export/frame.h"

/* Wireshark ties no protocol to these ports, so it does not try to decode the zeros. */
enum {
    FIRST_SERVER_PORT = 50000,
    SERVER_PORTS = 4000,
    FIRST_CLIENT_PORT = 61000,
    CLIENT_PORTS = 4500,
    CLIENT_ALIASES = 256,
};

typedef struct Capture {
    Observer observer;
    const Scenario *scenario;
    CaptureOptions options;
    pcap_t *handle;
    pcap_dumper_t *dumper;
    uint8_t *frame;       /* zeros beyond FRAME_MAX_HEADERS */
    int64_t all_copies;   /* of all connections */
    int64_t first_copy[]; /* by connection: how many copies come before its own */
} Capture;

/* Each opening of each copy has a client port of its own. When those run out, the client's host
 * takes another address. */
static FrameRoute route_of(const Capture *capture, const Place *place, Side sender)
{
    int connection = place->connection;
    int owner = scenario_port_owner(capture->scenario, connection);
    int64_t serial =
        place->opening * capture->all_copies + capture->first_copy[connection] + place->copy;
    uint32_t alias = serial / CLIENT_PORTS % CLIENT_ALIASES;
    FrameEnd ends[2] = {
        [SIDE_CLIENT] = {alias << 16, FIRST_CLIENT_PORT + serial % CLIENT_PORTS},
        [SIDE_SERVER] = {0, FIRST_SERVER_PORT + owner % SERVER_PORTS},
    };
    for (Side side = SIDE_CLIENT; side <= SIDE_SERVER; side++)
        ends[side].node += scenario_end_host(capture->scenario, connection, side) + 1;
    const ConnectionSpec *spec = &capture->scenario->connections[connection];
    const HostSpec *host =
        &capture->scenario->hosts[scenario_end_host(capture->scenario, connection, sender)];
    return (FrameRoute){ends[sender], ends[side_other(sender)], spec->ipv6,
                        spec->transport == TRANSPORT_UDP, host->kernel.options.order};
}

static bool is_seen(const Capture *capture, const Record *record)
{
    const ConnectionSpec *spec = &capture->scenario->connections[record->place.connection];
    if (spec->transport == TRANSPORT_UNIX)
        return false;
    if (record->kind == RECORD_FORWARDED)
        return capture->options.node == record_router(capture->scenario, record);
    if (capture->options.node != NOWHERE && capture->options.node != record->place.host)
        return false;
    return record->kind == RECORD_SENT || spec->link != NO_LINK;
}

static void observe_packet(Observer *observer, const Record *record)
{
    Capture *capture = (Capture *)observer;
    if (!is_seen(capture, record))
        return;
    Side side = record->place.side;
    FrameRoute route =
        route_of(capture, &record->place, record->kind == RECORD_ARRIVED ? side_other(side) : side);
    memset(capture->frame, 0, FRAME_MAX_HEADERS);
    bpf_u_int32 length =
        frame_put_headers(capture->frame, &route, &record->segment) + record->segment.length;
    struct pcap_pkthdr header = {
        .ts = {.tv_sec = record->time / TIME_S, .tv_usec = record->time % TIME_S},
        .caplen = MIN(length, (bpf_u_int32)capture->options.snap_length),
        .len = length,
    };
    pcap_dump((u_char *)capture->dumper, &header, capture->frame);
}

static ssize_t pass_on(void *file, const char *data, size_t length)
{
    output_write(file, data, length);
    return (ssize_t)length;
}

/* libpcap closes the stream that it is given, so it gets one of its own that feeds the file. */
static bool open_dumper(Capture *capture, OutputFile *file)
{
    capture->handle = pcap_open_dead_with_tstamp_precision(DLT_EN10MB, capture->options.snap_length,
                                                           PCAP_TSTAMP_PRECISION_NANO);
    FILE *stream =
        capture->handle ? fopencookie(file, "w", (cookie_io_functions_t){.write = pass_on}) : NULL;
    capture->dumper = stream ? pcap_dump_fopen(capture->handle, stream) : NULL;
    return capture->dumper != NULL;
}

static unsigned kinds_seen_at(const Scenario *scenario, int node)
{
    if (node == NOWHERE)
        return RECORD_BIT(RECORD_SENT);
    return scenario_is_router(scenario, node)
               ? RECORD_BIT(RECORD_FORWARDED)
               : RECORD_BIT(RECORD_SENT) | RECORD_BIT(RECORD_ARRIVED);
}

Observer *capture_new(const Scenario *scenario, CaptureOptions options, OutputFile *file,
                      GError **error)
{
    Capture *capture = g_malloc0(sizeof(Capture) + scenario->connection_count * sizeof(int64_t));
    capture->observer = (Observer){kinds_seen_at(scenario, options.node), observe_packet};
    capture->scenario = scenario;
    capture->options = options;
    capture->frame = g_malloc0(CAPTURE_MAX_SNAP_LENGTH);
    for (int i = 0; i < scenario->connection_count; i++) {
        capture->first_copy[i] = capture->all_copies;
        capture->all_copies += scenario_connection_copies(scenario, i);
    }
    if (open_dumper(capture, file))
        return &capture->observer;
    g_set_error(error, OUTPUT_ERROR, OUTPUT_ERROR_WRITE, "libpcap cannot write %s: %s",
                output_name(file), capture->handle ? pcap_geterr(capture->handle) : "no memory");
    capture_free(&capture->observer);
    return NULL;
}

void capture_finish(Observer *capture)
{
    g_clear_pointer(&((Capture *)capture)->dumper, pcap_dump_close);
}

void capture_free(Observer *capture)
{
    capture_finish(capture);
    g_clear_pointer(&((Capture *)capture)->handle, pcap_close);
    g_free(((Capture *)capture)->frame);
    g_free(capture);
}
