/* The lines are in the forms that strace 6.1 writes. */
#include "diagnose/diagnose.h"
#include "diagnose/packets.h"
#include "diagnose/rebuild/traced_dialogue.h"
#include "diagnose/strace/strace_run.h"
#include "diagnose/strace/traced_connections.h"
#include "sim/run.h"

#define IPV4(ip, port) \
    "{sa_family=AF_INET, sin_port=htons(" #port "), sin_addr=inet_addr(\"" ip "\")}"
#define LOCAL(port) IPV4("127.0.0.1", port)
#define SOCKET "socket(AF_INET, SOCK_STREAM|SOCK_CLOEXEC, IPPROTO_IP)"
#define CONNECTS SOCKET " = 3\nconnect(3, " LOCAL(80) ", 16) = 0\n"
#define ACCEPT(port) "accept4(3, " LOCAL(port) ", [16], SOCK_CLOEXEC)"
#define FORK "clone(child_stack=NULL, flags=CLONE_CHILD_SETTID|SIGCHLD, child_tidptr=0x7f)"
#define THREAD "clone3({flags=CLONE_VM|CLONE_FILES|CLONE_THREAD} => {parent_tid=[9]}, 88)"
#define WOULD_BLOCK " = -1 EAGAIN (Resource temporarily unavailable)"
#define ENDS "<TCP:[127.0.0.1:80->127.0.0.1:5000]>"
#define CLIENT_ENDS "<TCP:[127.0.0.1:5000->127.0.0.1:80]>"

static Findings *read_files(const char *const *paths)
{
    GError *error = NULL;
    const DiagnoseRequest request = {
        .files = paths, .connection = EVERY_CONNECTION, .packets_only = true};
    Findings *findings = diagnose(&request, &error);
    g_assert_no_error(error);
    return findings;
}

/* `files` has a name, then its text, and so on. */
static Findings *read_texts(const char *const *files)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    g_autoptr(GPtrArray) paths = g_ptr_array_new_null_terminated(0, NULL, true);
    for (; *files; files += 2)
        g_ptr_array_add(paths, (char *)temp_write(folder, files[0], files[1]));
    return read_files((const char *const *)paths->pdata);
}

static Findings *read_text(const char *text)
{
    return read_texts(STRINGS("trace", text));
}

static const TracedSocket *socket_at(const Findings *findings, guint index)
{
    g_assert_cmpuint(index, <, findings->sockets->len);
    return findings->sockets->pdata[index];
}

static void describe_action(GString *text, const Action *action)
{
    if (action->kind == ACTION_PAUSE && action->time >= TIME_MS)
        g_string_append_printf(text, " %.0fms", time_to_ms(action->time));
    else if (action->kind == ACTION_SET)
        g_string_append(text, action->options.cork ? " cork" : " set");
    else if (action->kind != ACTION_PAUSE)
        g_string_append_printf(text, " %c%" G_GINT64_FORMAT "%s%s",
                               action->kind == ACTION_READ ? 'r' : 'w', action->bytes,
                               action->more ? "+more" : "", action->waitall ? "+all" : "");
}

/* Takes `findings`. Each socket is like "client 0>80 w90 5ms r500": its side, the client's and the
 * server's port, and its writes, own pauses and reads. */
static void assert_sockets(Findings *findings, const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < findings->sockets->len; i++) {
        const TracedSocket *socket = socket_at(findings, i);
        const TracedSocket *ends[2] = {0};
        ends[socket->side] = socket;
        g_autoptr(Dialogue) dialogue =
            dialogue_of_traces(ends, NULL, leading_group(findings)->typical);
        g_string_append_printf(text, "%s%s %d>%d", i ? "; " : "", side_name(socket->side),
                               socket->ends[0].port, socket->ends[1].port);
        const GArray *actions = dialogue->parties[socket->side].actions;
        for (guint j = 0; j < actions->len; j++)
            describe_action(text, &g_array_index(actions, Action, j));
    }
    g_assert_cmpstr(text->str, ==, expected);
    findings_free(findings);
}

static void assert_only_warning(const Findings *findings, const char *part)
{
    g_assert_cmpuint(findings->warnings->len, ==, part != NULL);
    if (part)
        assert_contains(findings->warnings->pdata[0], part);
}

typedef struct Sample {
    const char *name;
    const char *text;
    const char *sockets;
    const char *warning;
} Sample;

/* clang-format off */
#define STAMPED(first, second, third) \
    first "sendto(3" ENDS ", \"a\", 90, 0, NULL, 0) = 90 <0.000010>\n" \
    second "recvfrom(3" ENDS ", \"b\", 900, 0, NULL, NULL) = 500 <0.040000>\n" \
    third "sendto(3" ENDS ", \"a\", 90, 0, NULL, 0) = 90 <0.000010>\n"
#define PAUSES "server 5000>80 w90 r500 7ms w90"
#define NO_PAUSE "server 5000>80 w90 r500 w90"

static const Sample samples[] = {
    {"times/tt", STAMPED("09:00:00.100000 ", "09:00:00.100020 ", "09:00:00.147020 "), PAUSES, NULL},
    {"times/ttt", STAMPED("1798711053.990000 ", "1798711053.990020 ", "1798711054.037020 "), PAUSES, NULL},
    {"times/r", STAMPED("     0.000000 ", "     0.000020 ", "     0.047000 "), PAUSES, NULL},
    {"times/midnight", STAMPED("23:59:59.990000 ", "23:59:59.990020 ", "00:00:00.037020 "), PAUSES, NULL},
    {"times/nanoseconds",
     STAMPED("09:00:00.100000000 ", "09:00:00.100020000 ", "09:00:00.147020000 "), PAUSES, NULL},
    {"times/f_in_a_file",
     STAMPED("812   09:00:00.100000 ", "812   09:00:00.100020 ", "812   09:00:00.147020 "), PAUSES, NULL},
    {"times/f_on_a_terminal",
     STAMPED("[pid   812]      0.000000 ", "[pid   812]      0.000020 ", "[pid   812]      0.047000 "),
     PAUSES, NULL},
    {"times/every_prefix",
     STAMPED("812<python3> 09:00:00.100000 (+     0.000301) [  44] [00007fa1fbe5b4e7] ",
             "812<python3> 09:00:00.100020 (+     0.000020) [  45] [00007fa1fbe5b4e7] ",
             "812<python3> 09:00:00.147020 (+     0.047000) [  44] [00007fa1fbe5b4e7] "), PAUSES, NULL},
    {"times/a_new_second_is_no_pause", STAMPED("09:00:00 ", "09:00:00 ", "09:00:01 "), NO_PAUSE, "-tt"},
    {"times/whole_seconds_show_a_long_pause", STAMPED("1798711053 ", "1798711053 ", "1798711057 "),
     "server 5000>80 w90 r500 2960ms w90", "-tt"},
    {"times/lengths_alone", STAMPED("", "", ""), NO_PAUSE, "-tt"},
    {"times/a_clock_set_back", STAMPED("03:00:00.100000 ", "03:00:00.100020 ", "02:00:00.147020 "),
     NO_PAUSE, NULL},
    {"times/starts_alone",
     "09:00:00.100000 write(3" ENDS ", \"a\", 90) = 90\n"
     "09:00:00.105000 read(3" ENDS ", \"b\", 900) = 500\n"
     "09:00:00.145000 write(3" ENDS ", \"a\", 90) = 90\n",
     "server 5000>80 w90 5ms r500 w90", "-T"},
    {"times/the_programs_own_output",
     STAMPED("     0.000000 ", "12.5 requests a second\n     0.000020 ",
             "21:30:00 ready\n > /usr/lib/libc.so.6(read+0x7) [0xf7b07]\n     0.047000 "), PAUSES, NULL},

    {"calls/vectors",
     CONNECTS
     "writev(3, [{iov_base=\"ab\", iov_len=2}, {iov_base=\"c\"..., iov_len=40}], 2) = 42\n"
     "sendmsg(3, {msg_name=NULL, msg_namelen=0, msg_iov=[{iov_base=\"ab\", iov_len=5}], "
     "msg_iovlen=1, msg_controllen=0, msg_flags=0}, MSG_MORE) = 5\n"
     "writev(3, [...], 40) = 160\n"
     "recvfrom(3, \"abc\", 100, MSG_PEEK, NULL, NULL) = 100\n"
     "recvmsg(3, {msg_iov=[{iov_base=\"a\", iov_len=300}], msg_iovlen=1}, MSG_WAITALL) = 300\n",
     "client 0>80 w42 w5+more w160 r300+all", NULL},
    {"calls/partial_writes_are_one",
     CONNECTS
     "writev(3, [{iov_base=\"a\", iov_len=100}, {iov_base=\"b\", iov_len=900}], 2) = 600\n"
     "write(3, \"b\"..., 400)" WOULD_BLOCK "\n"
     "epoll_wait(5, [{events=EPOLLOUT, data={u32=3, u64=3}}], 512, -1) = 1\n"
     "write(3, \"b\"..., 400) = 400\n"
     "write(3, \"c\"..., 7) = 7\n",
     "client 0>80 w1000 w7", NULL},
    {"calls/sendfile",
     CONNECTS
     "sendfile(3, 6, [0] => [3000], 5000) = 3000\n"
     "sendfile(3, 6, [3000] => [5000], 2000) = 2000\n"
     "sendfile(3, 7, NULL, 2147483647) = 800\n"
     "write(3, \"\\r\\n\", 2) = 2\n"
     "sendfile(3, 8, NULL, 4194304) = 900\n"
     "sendfile(3, 8, NULL, 4194304) = 0\n"
     "sendfile(3, 9, NULL, 4194304) = 70\n",
     "client 0>80 w5000 w800 w2 w900 w70", NULL},
    {"calls/splice",
     CONNECTS "pipe2([8, 9], O_CLOEXEC) = 0\n"
     "splice(3, NULL, 9, NULL, 65536, SPLICE_F_NONBLOCK) = 700\n"
     "splice(8, NULL, 3, NULL, 700, SPLICE_F_MOVE|SPLICE_F_MORE) = 700\n",
     "client 0>80 r700 w700+more", NULL},
    {"calls/a_cork",
     CONNECTS "read(3, \"a\", 99) = 20\n"
     "setsockopt(3, SOL_TCP, TCP_CORK, [1], 4) = 0\n"
     "write(3, \"a\", 30) = 30\n"
     "setsockopt(3, SOL_TCP, TCP_NODELAY, [1], 4) = -1 EINVAL (Invalid argument)\n"
     "setsockopt(3, SOL_TCP, TCP_CORK, [0], 4) = 0\n",
     "client 0>80 r20 cork w30 set", NULL},
    {"calls/payloads_are_not_syntax",
     CONNECTS "sendto(3, \"\\\", MSG_MORE) = 7 <unfinished ...> iov_len=99\\\\\", 50, 0, NULL, 0) = 50\n"
     "write(3, \"strace: Process 1 attached\", 26) = 26\n",
     "client 0>80 w50 w26", NULL},
    {"calls/paths_are_not_syntax",
     "sendfile(4" ENDS ", 6</srv/a\\\"b, MSG_MORE\\76d>, NULL, 5000) = 5000\n",
     "server 5000>80 w5000", NULL},

    {"waits/epoll",
     "09:00:00.000000 write(3" ENDS ", \"a\", 90) = 90 <0.000010>\n"
     "09:00:00.003000 epoll_wait(5, [{events=EPOLLIN, data={u32=3, u64=3}}], 512, -1) = 1 <0.040000>\n"
     "09:00:00.043010 read(3" ENDS ", \"b\", 900) = 500 <0.000010>\n",
     "server 5000>80 w90 3ms r500", NULL},
    {"waits/a_sleep_is_the_programs",
     "09:00:00.000000 write(3" ENDS ", \"a\", 90) = 90 <0.000010>\n"
     "09:00:00.000020 read(3" ENDS ", 0x7ffc, 900)" WOULD_BLOCK " <0.000010>\n"
     "09:00:00.000040 clock_nanosleep(CLOCK_MONOTONIC, 0, {tv_sec=0, tv_nsec=40000000}, NULL) = 0 <0.040000>\n"
     "09:00:00.040050 read(3" ENDS ", \"b\", 900) = 500 <0.000010>\n",
     "server 5000>80 w90 40ms r500", NULL},
    {"waits/signals",
     "09:00:00.000000 write(3" ENDS ", \"a\", 90) = 90 <0.000010>\n"
     "09:00:00.000020 read(3" ENDS ", 0x7ffc, 900) = ? ERESTARTSYS (To be restarted if SA_RESTART is set) <0.020000>\n"
     "09:00:00.020030 --- SIGALRM {si_signo=SIGALRM, si_code=SI_KERNEL} ---\n"
     "09:00:00.020040 restart_syscall(<... resuming interrupted poll ...>) = 1 <0.020000>\n"
     "09:00:00.040050 read(3" ENDS ", \"b\", 900) = 500 <0.000010>\n"
     "09:00:00.040070 exit_group(0)     = ?\n"
     "09:00:00.040090 +++ exited with 0 +++\n",
     "server 5000>80 w90 r500", NULL},
    {"waits/by_another_thread",
     "7 09:00:00.000000 write(3" ENDS ", \"a\", 90) = 90 <0.000010>\n"
     "7 09:00:00.000020 read(3" ENDS ", 0xc000, 900)" WOULD_BLOCK " <0.000010>\n"
     "8 09:00:00.000040 epoll_pwait(5, [{events=EPOLLIN}], 128, -1, NULL, 0) = 1 <0.040000>\n"
     "7 09:00:00.042050 read(3" ENDS ", \"b\", 900) = 500 <0.000010>\n"
     "7 09:00:00.042070 write(3" ENDS ", \"a\", 90) = 90 <0.000010>\n"
     "8 09:00:00.042090 epoll_pwait(5, [{events=EPOLLIN}], 128, -1, NULL, 0) = 1 <0.040000>\n"
     "8 09:00:00.082100 read(3" ENDS ", \"b\", 900) = 500 <0.000010>\n",
     "server 5000>80 w90 2ms r500 w90 r500", NULL},

    {"descriptors/other_kinds_are_left_out",
     "socketpair(AF_UNIX, SOCK_STREAM|SOCK_CLOEXEC, 0, [6, 7]) = 0\n"
     "sendto(6, \"xxx\", 3, 0, NULL, 0) = 3\n"
     "recvfrom(7, \"xxx\", 3, 0, NULL, NULL) = 3\n"
     "socket(AF_INET, SOCK_DGRAM, IPPROTO_IP) = 3\n"
     "connect(3, " LOCAL(53) ", 16) = 0\n"
     "sendto(3, \"xxx\", 30, 0, NULL, 0) = 30\n"
     "close(3)                          = 0\n"
     "openat(AT_FDCWD, \"db\", O_RDWR) = 4\n"
     "write(4, \"a\", 99) = 99\nread(4, \"a\", 99) = 99\nwrite(1, \"a\", 9) = 9\n"
     "write(9, \"\\1\", 8) = 8\nread(9, \"\\1\", 8) = 8\n"
     CONNECTS "dup2(3, 1) = 1\nclose(3) = 0\nwrite(1, \"a\", 20) = 20\n",
     "client 0>80 w20", NULL},
    {"descriptors/y",
     "accept4(3<socket:[70]>, " LOCAL(5000) ", [16], 0) = 4<socket:[71]>\n"
     "read(4<socket:[71]>, \"a\", 99) = 20\n"
     "write(5</dev/null<char 1:3>>, \"a\", 99) = 99\nread(5</dev/null<char 1:3>>, \"a\", 99) = 99\n",
     "server 5000>0 r20", NULL},
    {"descriptors/xx",
     SOCKET " = 3\n"
     "connect(3<\\x73\\x6f\\x63\\x6b\\x65\\x74\\x3a\\x5b\\x37\\x5d>, "
     IPV4("\\x31\\x2e\\x32\\x2e\\x33\\x2e\\x34", 80) ", 16) = 0\n"
     "write(3, \"\\x22\\x61\", 2) = 2\n",
     "client 0>80 w2", NULL},
    {"descriptors/used_again_with_no_close",
     "1 " ACCEPT(5000) " = 4\n1 read(4, \"a\", 99) = 20\n"
     "1 " ACCEPT(5001) " = 4\n1 read(4, \"a\", 99) = 30\n"
     "1 read(4<TCP:[127.0.0.1:80->127.0.0.1:5002]>, \"a\", 99) = 40\n",
     "server 5000>0 r20; server 5001>0 r30; server 5002>80 r40", NULL},
    {"descriptors/attached_with_no_addresses",
     "strace: Process 812 attached\n"
     "read(7, \"a\", 99) = 20\nwrite(7, \"a\", 30) = 30\nwrite(8, \"log\", 50) = 50\n"
     "read(7, strace: Process 812 detached\n <detached ...>\n",
     "server 0>0 r20 w30", "-yy would tell"},

    {"threads/resumed",
     "7 09:00:00.000000 recvfrom(3" ENDS ",  <unfinished ...>\n"
     "8 09:00:00.001000 sendfile(4<TCP:[127.0.0.1:80->127.0.0.1:5001]>, 6</a>, [0] <unfinished ...>\n"
     "7 09:00:00.040000 <... recvfrom resumed>\"hello\", 100, 0, NULL, NULL) = 5 <0.040000>\n"
     "8 09:00:00.041000 <... sendfile resumed> => [5000], 5000) = 5000 <0.040000>\n"
     "9 09:00:00.042000 <... read resumed>\"lost\", 4) = 4 <0.000010>\n"
     "7 09:00:00.045000 write(3" ENDS ", \"a\", 90) = 90 <0.000010>\n",
     "server 5000>80 r5 5ms w90; server 5001>80 w5000", NULL},
    {"threads/a_number_is_in_use_while_accept_blocks",
     "1 09:00:00.000000 " ACCEPT(5000) " = 4 <0.000010>\n"
     "1 09:00:00.000100 accept4(3,  <unfinished ...>\n"
     "2 09:00:00.000200 read(4, \"a\", 99) = 20 <0.000010>\n"
     "2 09:00:00.000300 close(4) = 0 <0.000010>\n"
     "1 09:00:00.000400 <... accept4 resumed>" LOCAL(5001) ", [16], 0) = 4 <0.000300>\n"
     "3 09:00:00.000500 read(4, \"a\", 99) = 30 <0.000010>\n",
     "server 5000>0 r20; server 5001>0 r30", NULL},
    {"threads/in_order_with_no_starts",
     "1 " ACCEPT(5000) " = 4 <3.000000>\n2 read(4, \"a\", 99) = 20 <0.000010>\n",
     "server 5000>0 r20", "-tt"},
    {"threads/of_a_forked_child",
     "1 " ACCEPT(5000) " = 4\n1 " FORK " = 2\n1 close(4) = 0\n2 " THREAD " = 9\n"
     "1 " ACCEPT(5001) " = 4\n9 read(4, \"a\", 99) = 20\n1 read(4, \"a\", 99) = 30\n",
     "server 5000>0 r20; server 5001>0 r30", NULL},
    {"threads/workers_with_the_same_numbers",
     "1 " ACCEPT(5000) " = 4\n2 " ACCEPT(5001) " = 4\n"
     "1 read(4, \"a\", 99) = 20\n2 read(4, \"a\", 99) = 30\n1 close(4) = 0\n2 write(4, \"a\", 5) = 5\n",
     "server 5000>0 r20; server 5001>0 r30 w5", NULL},
    {"threads/workers_told_apart_by_address",
     "1 read(4" ENDS ", \"a\", 99) = 20\n2 read(4<TCP:[127.0.0.1:80->127.0.0.1:5001]>, \"a\", 99) = 30\n"
     "1 write(4" ENDS ", \"a\", 5) = 5\n",
     "server 5000>80 r20 w5; server 5001>80 r30", NULL},
    {"threads/on_a_terminal",
     ACCEPT(5000) " = 4\n"
     "clone(child_stack=NULL, flags=SIGCHLDstrace: Process 2 attached\n, child_tidptr=0x7f) = 2\n"
     "[pid     1] close(4) = 0\n"
     "[pid     2] read(4,  <unfinished ...>\n"
     "[pid     1] +++ exited with 0 +++\n"
     "<... read resumed>\"a\", 99) = 20\n"
     "write(4, \"a\", 5) = 5\n",
     "server 5000>0 r20 w5", NULL},

    {"end/in_half_a_number",
     "09:00:00.000000 write(3" ENDS ", \"a\", 90) = 90 <0.000010>\n"
     "09:00:00.000020 read(3" ENDS ", \"b\", 900) = 50",
     "server 5000>80 w90", "cut off"},
    {"end/with_no_newline", CONNECTS "write(3, \"a\", 90) = 90", "client 0>80 w90", NULL},
};
/* clang-format on */

static void check_sample(const void *data)
{
    const Sample *sample = data;
    Findings *findings = read_text(sample->text);
    assert_only_warning(findings, sample->warning);
    assert_sockets(findings, sample->sockets);
}

TEST_CASES(samples)
{
    for (size_t i = 0; i < G_N_ELEMENTS(samples); i++) {
        g_autofree char *path = g_strconcat("/strace/", samples[i].name, NULL);
        g_test_add_data_func(path, &samples[i], check_sample);
    }
}

TEST(strace, options_come_from_the_listener_too)
{
    g_autoptr(Findings) findings =
        read_text(SOCKET " = 3\nsetsockopt(3, SOL_SOCKET, SO_RCVBUF, [8192], 4) = 0\n"
                         "bind(3, " LOCAL(80) ", 16) = 0\n" ACCEPT(
                             5000) " = 4\n"
                                   "setsockopt(4, SOL_TCP, TCP_NODELAY, [1], 4) = 0\n"
                                   "setsockopt(4, SOL_SOCKET, SO_SNDBUF, [-1], 4) = 0\n"
                                   "setsockopt(4, SOL_SOCKET, SO_KEEPALIVE, [1], 4) = 0\n"
                                   "read(4, \"a\", 99) = 20\n");
    const TracedSocket *socket = socket_at(findings, 0);
    g_assert_cmpuint(socket->options.given, ==, OPTION_RCVBUF | OPTION_NODELAY | OPTION_SNDBUF);
    g_assert_cmpint(socket->options.rcvbuf, ==, 8192);
    g_assert_cmpint(socket->options.sndbuf, ==, INT32_MAX);
    g_assert_true(socket->options.nodelay && socket->options_complete);
    g_assert_cmpint(socket->ends[SIDE_SERVER].port, ==, 80);
    g_autoptr(Findings) attached = read_text(ACCEPT(5000) " = 4\nread(4, \"a\", 99) = 20\n");
    g_assert_false(socket_at(attached, 0)->options_complete);
}

static void assert_server_address(const char *text, const char *expected)
{
    g_autoptr(Findings) findings = read_text(text);
    g_autofree char *address = socket_address_text(&socket_at(findings, 0)->ends[SIDE_SERVER]);
    g_assert_cmpstr(address, ==, expected);
}

TEST(strace, ipv6)
{
    assert_server_address("socket(AF_INET6, SOCK_STREAM, IPPROTO_IP) = 3\n"
                          "connect(3, {sa_family=AF_INET6, sin6_port=htons(443), "
                          "sin6_flowinfo=htonl(0), inet_pton(AF_INET6, \"fd00::2\", &sin6_addr), "
                          "sin6_scope_id=0}, 28) = -1 EINPROGRESS (Operation now in progress)\n"
                          "write(3, \"a\", 9) = 9\n",
                          "[fd00::2]:443");
    assert_server_address("read(4<TCPv6:[[::1]:80->[::1]:5000]>, \"a\", 9) = 9\n", "[::1]:80");
    assert_server_address(
        "read(4<TCPv6:[[::ffff:10.0.0.2]:80->[::ffff:10.0.0.1]:5000]>, \"a\", 9) = 9\n",
        "10.0.0.2:80");
}

TEST(strace, a_file_for_each_thread)
{
    /* A shell puts 10 before 9, and here midnight lies between them. */
    Findings *findings = read_texts(
        STRINGS("t.10",
                "00:00:00.001000 read(4, \"a\", 99) = 20 <0.000010>\n"
                "00:00:00.006010 write(4, \"a\", 30) = 30 <0.000010>\n",
                "t.11", "00:00:00.002000 +++ exited with 0 +++\n", "t.12", "", "t.9",
                "23:59:59.990000 " ACCEPT(5000) " = 4 <0.000010>\n23:59:59.991000 " FORK
                                                " = 10 <0.000010>\n"
                                                "23:59:59.992000 close(4) = 0 <0.000010>\n"));
    assert_only_warning(findings, NULL);
    g_assert_cmpint(socket_at(findings, 0)->first, ==, 11010 * TIME_US);
    assert_sockets(findings, "server 5000>0 r20 5ms w30");
}

TEST(strace, times_that_cannot_check_a_rebuild)
{
    g_autoptr(Findings) none = read_text(CONNECTS "write(3, \"a\", 9) = 9\n");
    g_assert_true(none->straces_lack_times);
    g_autoptr(Findings) seconds = read_text("09:00:00 read(3" ENDS ", \"a\", 9) = 9\n"
                                            "09:00:03 write(3" ENDS ", \"a\", 9) = 9\n");
    g_assert_true(seconds->straces_lack_times);
    const char *relative = STAMPED("     0.000000 ", "     0.000020 ", "     0.047000 ");
    g_autoptr(Findings) split = read_texts(STRINGS("t.1", relative, "t.2", relative));
    g_assert_true(split->straces_lack_times);
}

TEST(strace, a_proxy_is_not_its_own_peer)
{
    g_autoptr(Findings) findings = read_text("accept(5, " IPV4(
        "10.0.0.1", 5000) ", [16]) = 4\n"
                          "getsockname(4, " IPV4(
                              "0.0.0.0", 80) ", [16]) = 0\n"
                                             "read(4, \"a\", 99) = 20\n" SOCKET " = 3\n"
                                             "connect(3, " IPV4("10.0.0.3",
                                                                80) ", 16) = 0\n"
                                                                    "write(3, \"a\", 20) = 20\n");
    g_assert_cmpuint(findings->connections->len, ==, 2);
    g_assert_null(traced_end(findings->sockets, findings->connections->pdata[0], SIDE_SERVER));
}

TEST(strace, ends_are_paired_by_amount)
{
    g_autoptr(Findings) findings =
        read_texts(STRINGS("client", CONNECTS "write(3, \"a\", 900) = 900\n", "server",
                           "read(4" ENDS ", \"a\", 999) = 20\n"
                           "read(5<TCP:[127.0.0.1:80->127.0.0.1:5001]>, \"a\", 999) = 900\n"));
    g_assert_cmpuint(findings->connections->len, ==, 2);
    const CapturedConnection *first = findings->connections->pdata[0];
    g_assert_cmpint(first->ends[SIDE_CLIENT].port, ==, 5001);
}

/* A client that writes each request in two parts, and so waits 44 ms for each answer. */
static void write_stalled_client(TempFolder *folder, const char *connect, double round_trip)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text,
                    "7 1798711053.000000 " SOCKET " = 3 <0.000010>\n"
                    "7 1798711053.000020 connect(3, %s, 16) = 0 <%f>\n",
                    connect, round_trip);
    double now = 1798711053.0001 + round_trip;
    for (int i = 0; i < 20; i++) {
        double wait = 2 * round_trip + (i > 0 ? 0.041 : 0);
        g_string_append_printf(text,
                               "7 %f sendto(3, \"POST \"..., 60, 0, NULL, 0) = 60 <0.000010>\n"
                               "7 %f sendto(3, \"body\"..., 140, 0, NULL, 0) = 140 <0.000010>\n"
                               "7 %f recvfrom(3, \"HTTP\"..., 8192, 0, NULL, NULL) = 500 <%f>\n",
                               now, now + 2e-5, now + 4e-5, wait);
        now += wait + 6e-5;
    }
    temp_write(folder, "client", text->str);
}

TEST(strace, alone_it_gives_the_cause_and_the_cure)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    write_stalled_client(folder, LOCAL(80), 5e-5);
    g_autoptr(Outcome) outcome = STALLSIM_IN(folder, "diagnose", "client", "--json");
    g_assert_cmpstr(outcome_string(outcome, "main_cause"), ==, "nagle-delayed-ack");
    g_assert_cmpstr(outcome_string(outcome, "side"), ==, "client");
    assert_contains(outcome_string(outcome, "fixes.0.description"), "client");
    g_assert_cmpfloat(outcome_number(outcome, "calls"), ==, 62);
    g_assert_cmpfloat(outcome_number(outcome, "connections.0.client_to_server.bytes"), ==, 4000);
    g_assert_cmpfloat(outcome_number(outcome, "connections.0.server_to_client.bytes"), ==, 10000);
    assert_between(outcome_number(outcome, "connections.0.start_s"), 0, 0.001);
    assert_between(outcome_number(outcome, "whole_s"), 0.78, 0.79);
}

/* One answer comes in two parts, which Nagle's rule would hold up. That explains no other wait. */
TEST(strace, alone_it_cannot_tell_a_slow_peer_from_a_timer)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < 15; i++) {
        double now = 1798711053 + i * 0.0412 + (i > 1 ? 0.0027 : 0);
        g_string_append_printf(text,
                               "%f write(3" CLIENT_ENDS ", \"q\", 100) = 100 <0.000010>\n"
                               "%f read(3" CLIENT_ENDS ", \"h\", 999) = 90 <0.041000>\n"
                               "%f read(3" CLIENT_ENDS ", \"b\", 999) = 500 <%f>\n",
                               now, now + 2e-5, now + 0.0411, i == 1 ? 0.0027 : 1e-5);
    }
    g_autoptr(Outcome) outcome =
        STALLSIM("diagnose", temp_write(folder, "client", text->str), "--json");
    assert_contains(outcome_string(outcome, "fit.obstacle"), "a capture can");
    g_assert_true(cJSON_IsNull(json_at(outcome_json(outcome), "main_cause")));
}

TEST(strace, with_a_capture_it_gives_the_true_writes)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    g_autoptr(GArray) packets = packets_load(capture_run(folder, split_request, "left", ""));
    g_autofree char *server =
        g_strdup_printf("{sa_family=AF_INET, sin_port=htons(%u), sin_addr=inet_addr(\"10.0.0.2\")}",
                        packet_get(packet_at(packets, 0), AT_TARGET_PORT, 2));
    write_stalled_client(folder, server, 0.004);
    /* Nagle joins the last two, so that no packet shows them. */
    g_autoptr(Outcome) outcome = run_shell(
        folder, "sed -i -E 's/(.*) 140, (.*)= 140(.*)/\\1 101, \\2= 101\\3\\n\\1 39, \\2= 39\\3/' "
                "client; stallsim diagnose client run.pcap --json --scenario rebuilt");
    g_assert_cmpstr(outcome_string(outcome, "main_cause"), ==, "nagle-delayed-ack");
    g_assert_cmpstr(outcome_string(outcome, "connections.0.file"), ==, "run.pcap");
    assert_contains(temp_read(folder, "rebuilt"), "\"write\": 101");
}

TEST(strace, however_it_is_saved)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    write_stalled_client(folder, LOCAL(80), 5e-5);
    g_autoptr(Outcome) plain = run_shell(folder, "stallsim diagnose client --packets-only");
    assert_contains(plain->out, "62 calls");
    for (const char *const *filter =
             STRINGS("gzip", "sed 's/$/\\r/'", "sed 's/$/ \\t/; s/^/  /; G'", "head -c -1",
                     "tr '\\n' '\\r'", "sed 's/ /\\xC2\\xA0/g'", "grep --color=always '[a-z]*('",
                     "sed '1s/^/\\xEF\\xBB\\xBF/'", "sed '1i $ strace ./caf\\xE9'",
                     "iconv -t UTF-16", "iconv -t UTF-16BE", "iconv -t UTF-32");
         *filter; filter++) {
        g_autofree char *script =
            g_strconcat(*filter, " <client >saved; stallsim diagnose saved --packets-only", NULL);
        g_autoptr(Outcome) outcome = run_shell(folder, script);
        g_assert_cmpstr(outcome->err, ==, "");
        g_assert_cmpstr(outcome->out, ==, plain->out);
    }
}

TEST(strace, cut_off_in_its_compression)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    write_stalled_client(folder, LOCAL(80), 5e-5);
    g_autoptr(Outcome) outcome = run_shell(
        folder, "gzip <client | head -c -40 >cut; stallsim diagnose cut --json --packets-only");
    assert_contains(outcome->err, "warning: cut: the file is damaged or cut off");
    assert_between(outcome_number(outcome, "calls"), 40, 61);
}

TEST(strace, hostile_text_stays_text)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    write_stalled_client(folder, LOCAL(80), 5e-5);
    g_autoptr(Outcome) outcome = run_shell(
        folder, "name=$'<img src=x>\\e[2J'; sed 's/POST/\\x1b]0;secret\\x07<img src=x>\\x00/; "
                "s/^7/7<\\x1b[2Jsecret>/; $a write(' client | head -c -1 >\"$name\"; "
                "stallsim diagnose \"$name\" --html page --scenario rebuilt 2>&1; cat rebuilt");
    assert_status(outcome, 0);
    assert_contains(outcome->out, "62 calls");
    assert_contains(outcome->out, "[2J: the file is damaged");
    g_assert_null(strchr(outcome->out, '\x1b'));
    g_assert_null(strstr(outcome->out, "secret"));
    g_assert_null(strstr(temp_read(folder, "page"), "<img src=x>"));
    g_assert_null(strstr(temp_read(folder, "page"), "secret"));
}

/* `count` copies of `line`, with the copy's number for each @, after `start`. */
static char *repeated(const char *start, const char *line, int count)
{
    GString *text = g_string_new(start);
    g_auto(GStrv) parts = g_strsplit(line, "@", -1);
    for (int i = 0; i < count; i++) {
        for (char **part = parts; *part; part++) {
            g_string_append(text, *part);
            if (part[1])
                g_string_append_printf(text, "%d", 10 + i);
        }
    }
    return g_string_free(text, false);
}

TEST(strace, each_run_gets_a_share_of_the_limit_on_calls)
{
    g_autofree char *text = repeated(CONNECTS, "write(3, \"a\", 1) = 1\n", STRACE_MOST_CALLS / 2);
    const char *one_read = "read(4" ENDS ", \"a\", 99) = 20\n";
    g_autoptr(Findings) findings = read_texts(STRINGS("long", text, "short", one_read));
    assert_only_warning(findings, "long: only its first 150,000 calls were read");
    g_assert_cmpint(socket_at(findings, 0)->written, ==, STRACE_MOST_CALLS / 2 - 2);
    g_assert_cmpuint(socket_at(findings, 0)->calls->len, ==, TRACED_CALLS_OF_A_SOCKET);
    g_assert_cmpint(socket_at(findings, 1)->read, ==, 20);
}

TEST(strace, sockets_past_the_limit)
{
    g_autofree char *text =
        repeated("", "accept(3, NULL, NULL) = @\nread(@, \"a\", 9) = 9\n", TRACED_MOST_SOCKETS + 1);
    g_autoptr(Findings) findings = read_text(text);
    assert_only_warning(findings, "sockets after the first 10000 were left out");
    g_assert_cmpuint(findings->connections->len, ==, TRACED_MOST_SOCKETS);
}

TEST(strace, threads_past_the_limit)
{
    g_autofree char *text = repeated(CONNECTS "write(3, \"a\", 9) = 9\n",
                                     "@ futex(0x1 <unfinished ...>\n", STRACE_MOST_THREADS + 1);
    g_autoptr(Findings) findings = read_text(text);
    assert_only_warning(findings, "only its first 3 calls were read");
}

TEST(strace, a_long_payload_on_the_first_line)
{
    g_autofree char *payload = g_strnfill(20000000, 'x');
    g_autofree char *text =
        g_strconcat("write(3" ENDS ", \"", payload, "\", 20000000) = 20000000\n", NULL);
    assert_sockets(read_text(text), "server 5000>80 w20000000");
}

static bool refuse_to_go_on(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const char *stage,
                            G_GNUC_UNUSED double done)
{
    return false;
}

TEST(strace, reading_can_be_interrupted)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    const DiagnoseRequest request = {.files = STRINGS(temp_write(folder, "trace", CONNECTS)),
                                     .runs.keep_going = refuse_to_go_on};
    g_autoptr(GError) error = NULL;
    g_assert_null(diagnose(&request, &error));
    g_assert_error(error, RUN_ERROR, RUN_ERROR_STOPPED);
}
