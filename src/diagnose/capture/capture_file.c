#include "diagnose/capture/capture_file.h"

#include <dlfcn.h>
#include <wiretap/wtap.h>
#include <ws_version.h>

#include "base/text/input_error.h"
#include "diagnose/capture/frame_decode.h"

/* From Wireshark 4.6 on, a record holds its own bytes. */
#define RECORD_HAS_BYTES (WIRESHARK_VERSION_MAJOR * 100 + WIRESHARK_VERSION_MINOR >= 406)

/* Linking libwiretap would nearly double the time that every other command takes to start, so it is
 * loaded when the first capture is read. */
/* clang-format off */
#define WIRETAP_FUNCTIONS(X)  \
    X(wtap_init)              \
    X(wtap_open_offline)      \
    X(wtap_read)              \
    X(wtap_close)             \
    X(wtap_file_encap)        \
    X(wtap_rec_init)          \
    X(wtap_rec_reset)         \
    X(wtap_rec_cleanup)       \
    X(wtap_strerror)          \
    X(wtap_encap_description) \
    X(ws_buffer_init)         \
    X(ws_buffer_free)         \
    X(ws_log_set_level)
/* clang-format on */

#define POINTER(function) __typeof__(function) *(function);
static struct {
    GMutex lock; /* libwiretap keeps global tables and a pool of buffers */
    void *library;
    WIRETAP_FUNCTIONS(POINTER)
} wiretap;

static bool load_wiretap(GError **error)
{
    if (wiretap.library)
        return true;
    wiretap.library = dlopen(WIRETAP_SONAME, RTLD_LAZY | RTLD_LOCAL);
    if (!wiretap.library) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT,
                    "reading captures needs Wireshark's libwiretap: %s", dlerror());
        return false;
    }
#define LOOK_UP(function) wiretap.function = dlsym(wiretap.library, #function);
    WIRETAP_FUNCTIONS(LOOK_UP)
    wiretap.ws_log_set_level(LOG_LEVEL_ERROR);
    wiretap.wtap_init(false);
    return true;
}

static Framing framing_of(int encapsulation)
{
    switch (encapsulation) {
    case WTAP_ENCAP_ETHERNET:
        return FRAMING_ETHERNET;
    case WTAP_ENCAP_SLL:
        return FRAMING_LINUX_COOKED;
    case WTAP_ENCAP_SLL2:
        return FRAMING_LINUX_COOKED_2;
    case WTAP_ENCAP_NULL:
    case WTAP_ENCAP_LOOP:
        return FRAMING_BSD_LOOPBACK;
    case WTAP_ENCAP_RAW_IP:
    case WTAP_ENCAP_RAW_IP4:
    case WTAP_ENCAP_RAW_IP6:
        return FRAMING_RAW_IP;
    case WTAP_ENCAP_PPP:
    case WTAP_ENCAP_PPP_WITH_PHDR:
        return FRAMING_PPP;
    case WTAP_ENCAP_CHDLC:
        return FRAMING_CISCO_HDLC;
    case WTAP_ENCAP_FDDI:
    case WTAP_ENCAP_FDDI_BITSWAPPED:
        return FRAMING_FDDI;
    default:
        return FRAMING_UNKNOWN;
    }
}

/* Up to the year 2106, as in a pcap file, so that no difference of times can overflow. */
static SimTime time_of(const wtap_rec *record)
{
    return CLAMP(record->ts.secs, 0, UINT32_MAX) * TIME_S + record->ts.nsecs;
}

static bool decode_record(const wtap_rec *record, const Buffer *bytes, CaptureReport *report,
                          CapturedSegment *segment)
{
    report->frames++;
    if (record->rec_type != REC_TYPE_PACKET)
        return false;
    const wtap_packet_header *header = &record->rec_header.packet_header;
    Framing framing = framing_of(header->pkt_encap);
    if (framing == FRAMING_UNKNOWN) {
        report->unknown_frames++;
        report->unknown_link = wiretap.wtap_encap_description(header->pkt_encap);
    }
    FrameContent content =
        frame_decode(framing, bytes->data + bytes->start, header->caplen, header->len, segment);
    report->cut_frames += content == FRAME_TCP_CUT;
    report->tcp_frames += content == FRAME_TCP;
    segment->frame = report->frames;
    segment->time = time_of(record);
    if (record->presence_flags & WTAP_HAS_INTERFACE_ID)
        segment->tap += header->interface_id << 10;
    return content == FRAME_TCP;
}

/* Takes `detail`. */
static char *describe_failure(int failure, char *detail)
{
    if (failure == WTAP_ERR_SHORT_READ) {
        g_free(detail);
        return g_strdup("the file is cut off");
    }
    return detail ? detail : g_strdup(wiretap.wtap_strerror(failure));
}

static void read_records(wtap *file, SegmentTaker take, void *context, CaptureReport *report)
{
    wtap_rec record;
    int failure = 0;
    char *detail = NULL;
    int64_t offset;
#if RECORD_HAS_BYTES
    Buffer *bytes = &record.data;
    wiretap.wtap_rec_init(&record, 2048);
#define READ_RECORD() wiretap.wtap_read(file, &record, &failure, &detail, &offset)
#else
    Buffer *bytes = &(Buffer){0};
    wiretap.wtap_rec_init(&record);
    wiretap.ws_buffer_init(bytes, 2048);
#define READ_RECORD() wiretap.wtap_read(file, &record, bytes, &failure, &detail, &offset)
#endif
    bool wanted = true;
    while (wanted && READ_RECORD()) {
        CapturedSegment segment;
        if (decode_record(&record, bytes, report, &segment))
            wanted = take(context, &segment);
        wiretap.wtap_rec_reset(&record);
    }
    if (failure)
        report->damage = describe_failure(failure, detail);
    if (!RECORD_HAS_BYTES)
        wiretap.ws_buffer_free(bytes);
    wiretap.wtap_rec_cleanup(&record);
}

bool capture_file_refuse(const char *path, const char *name, GError **error)
{
    bool is_pipe = g_str_equal(path, "-") || !g_file_test(path, G_FILE_TEST_IS_REGULAR);
    return input_fail(error,
                      "%s: this is not a capture%s; give the pcap or pcapng file that `tcpdump -w "
                      "FILE` or Wireshark saves, or the file that `strace -o FILE` writes",
                      name, is_pipe ? ", and an strace is not read from a pipe" : " or an strace");
}

bool capture_file_read(const char *path, const char *name, SegmentTaker take, void *context,
                       CaptureReport *report, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&wiretap.lock);
    if (!load_wiretap(error))
        return false;
    int failure = 0;
    char *detail = NULL;
    wtap *file = wiretap.wtap_open_offline(path, WTAP_TYPE_AUTO, &failure, &detail, false);
    if (file) {
        /* The library also opens pictures and documents. */
        int content = wiretap.wtap_file_encap(file);
        bool has_packets = content != WTAP_ENCAP_JSON && content != WTAP_ENCAP_MIME;
        if (has_packets)
            read_records(file, take, context, report);
        wiretap.wtap_close(file);
        if (has_packets)
            return true;
        failure = WTAP_ERR_FILE_UNKNOWN_FORMAT;
    }
    g_autofree char *cause = describe_failure(failure, detail);
    if (failure == WTAP_ERR_FILE_UNKNOWN_FORMAT)
        return capture_file_refuse(path, name, error);
    g_set_error(error, INPUT_ERROR, INPUT_ERROR_UNREADABLE, "cannot read %s: %s", name, cause);
    return false;
}
