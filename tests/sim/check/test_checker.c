/* The checker has to notice damage. Each case stops a sound run half way and does some. */
#include "scenario/scenario_file.h"
#include "sim/check/checker.h"
#include "sim/tcp/recovery.h"
#include "support/test.h"

/* After 35 ms data is unsent, in flight and unread, and the writer sleeps. Nothing has been read,
 * so this works in a build without the hooks too. */
static const char scenario_text[] =
    "{\"hosts\": {\"a\": {\"kernel\": \"linux-2.4.16\"}, \"b\": {\"kernel\": \"linux-2.4.16\"}},"
    " \"links\": {\"l\": {\"between\": [\"a\", \"b\"], \"rate\": \"1Gbps\", \"delay\": \"10ms\"}},"
    " \"connections\": {\"c\": {\"client\": {\"process\": \"p\"}, \"server\": {\"process\": "
    "\"q\"}}},"
    " \"processes\": {\"p\": {\"host\": \"a\", \"program\": [{\"write\": \"1M\"}]},"
    "                 \"q\": {\"host\": \"b\", \"program\": [{\"sleep\": \"1s\"}]}}}";

typedef enum {
    BYTE_SKIPPED,
    BYTE_INVENTED,
    SEND_CHARGE,
    RECEIVE_CHARGE,
    LOSS_COUNTER,
    RESEND_FORGOTTEN,
    TIMER_LOST,
    WAKE_UP_LOST,
    PACKET_LEAKED,
    TASK_ON_NO_CPU,
    TIME_REVERSED,
    DAMAGE_COUNT
} Damage;

/* A part of the rule that each breaks. */
static const char *const rules[DAMAGE_COUNT] = {
    [BYTE_SKIPPED] = "delivered",         [BYTE_INVENTED] = "peer->received",
    [SEND_CHARGE] = "send_charge",        [RECEIVE_CHARGE] = "receive_charge",
    [LOSS_COUNTER] = "flagged.lost",      [TIMER_LOST] = "timer_running",
    [WAKE_UP_LOST] = "awaited",           [PACKET_LEAKED] = "found",
    [TASK_ON_NO_CPU] = "PROCESS_RUNNING", [TIME_REVERSED] = "event_time",
    [RESEND_FORGOTTEN] = "to_resend",
};

static void lose_and_forget(Socket *socket)
{
    tcp_mark_lost(socket, tcp_segment(socket, 0));
    range_set_clear(&tcp_repair_of(socket)->to_resend);
}

static void do_damage(World *world, Damage damage)
{
    Socket *writer = world->flows[0].made->ends[SIDE_CLIENT];
    Socket *reader = socket_peer(writer);
    reader->read_to += damage == BYTE_SKIPPED;
    reader->received += damage == BYTE_INVENTED;
    writer->send_charge += damage == SEND_CHARGE;
    reader->receive_charge += damage == RECEIVE_CHARGE;
    tcp_of(writer)->loss.lost += damage == LOSS_COUNTER;
    world->queue.now -= damage == TIME_REVERSED;
    if (damage == TIMER_LOST)
        timer_stop(&tcp_of(writer)->send.timer);
    else if (damage == RESEND_FORGOTTEN)
        lose_and_forget(writer);
    else if (damage == WAKE_UP_LOST)
        writer->awaited = 0;
    else if (damage == PACKET_LEAKED)
        packet_new(&world->network);
    else if (damage == TASK_ON_NO_CPU)
        writer->owner->state = PROCESS_RUNNING;
}

static void run_and_damage(Damage damage)
{
    g_autoptr(ScenarioFile) source = scenario_file_from_text(scenario_text, "x", NULL, NULL);
    g_autoptr(Scenario) scenario = scenario_build(source, NULL, NULL);
    g_autoptr(World) world = world_new(scenario, NULL, 0);
    if (!world->checker)
        check_start(world);
    while (world->queue.next < 35 * TIME_MS) {
        event_queue_fire_next(&world->queue);
        check_event(world);
    }
    check_world(world);
    g_printerr("sound so far\n");
    do_damage(world, damage);
    check_event(world);
    check_world(world);
}

static void notices(const void *data)
{
    Damage damage = GPOINTER_TO_INT(data);
    if (g_test_subprocess()) {
        run_and_damage(damage);
        return;
    }
    g_test_trap_subprocess(NULL, 0, G_TEST_SUBPROCESS_DEFAULT);
    g_test_trap_assert_failed();
    g_autofree char *pattern = g_strdup_printf("*sound so far*invariant: *%s*", rules[damage]);
    g_test_trap_assert_stderr(pattern);
}

TEST_CASES(checker)
{
    for (int damage = 0; damage < DAMAGE_COUNT; damage++) {
        g_autofree char *path = g_strconcat("/notices/", rules[damage], NULL);
        g_test_add_data_func(path, GINT_TO_POINTER(damage), notices);
    }
}
