#include <fcntl.h>
#include <gio/gio.h>
#include <stdlib.h>
#include <unistd.h>

#include "scenario_text.h"
#include "support/program.h"

/* Fails if the other end closes first. */
static void read_until(int terminal, GString *screen, const char *text)
{
    while (!strstr(screen->str, text)) {
        char chunk[256];
        ssize_t length = read(terminal, chunk, sizeof chunk);
        if (length <= 0)
            assert_contains(screen->str, text);
        g_string_append_len(screen, chunk, length);
    }
}

static GSubprocess *start_on_terminal(const TempFolder *folder, int terminal)
{
    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_SILENCE);
    g_subprocess_launcher_take_stderr_fd(launcher, open(ptsname(terminal), O_WRONLY | O_NOCTTY));
    g_subprocess_launcher_setenv(launcher, "TERM", "xterm", TRUE);
    g_subprocess_launcher_set_cwd(launcher, folder->path);
    const char *script = "exec \"$0\" run s.json " ENDLESS;
    return g_subprocess_launcher_spawnv(launcher, STRINGS("sh", "-c", script, STALLSIM_PATH), NULL);
}

TEST(progress, is_drawn_on_a_terminal_and_erased_before_a_message)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    temp_write(folder, "s.json", TWO_WRITES);
    int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    g_assert_no_errno(terminal);
    g_assert_no_errno(grantpt(terminal));
    g_assert_no_errno(unlockpt(terminal));
    g_autoptr(GSubprocess) child = start_on_terminal(folder, terminal);

    g_autoptr(GString) screen = g_string_new(NULL);
    read_until(terminal, screen, " of 1,000,000 s simulated");
    g_subprocess_send_signal(child, SIGINT);
    read_until(terminal, screen, "\r\033[Kstallsim: interrupted");
    g_assert_true(g_subprocess_wait(child, NULL, NULL));
    g_assert_cmpint(g_subprocess_get_exit_status(child), ==, 1);
    close(terminal);
}

TEST(progress, is_not_drawn_elsewhere)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    temp_write(folder, "s.json", TWO_WRITES);
    g_autoptr(Outcome) run =
        run_shell(folder, "TERM=xterm timeout --preserve-status 2 stallsim run s.json " ENDLESS);
    assert_refused(run, 1, "interrupted");
}

/* The stalled run is quick, and its cured ones would take hours. */
TEST(progress, a_signal_ends_the_trials_of_explain)
{
    g_autoptr(Outcome) explained =
        run_shell(NULL, "timeout --preserve-status --kill-after=60 3 stallsim explain moskal "
                        "--full --set duration=1000s");
    assert_refused(explained, 1, "interrupted");
}
