#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/text/input_error.h"
#include "base/text/output_file.h"
#include "cli/console.h"
#include "cli/help.h"
#include "sim/run.h"

enum {
    STATUS_DONE,
    STATUS_FAILED,
    STATUS_BAD_INPUT
};

static void do_nothing(G_GNUC_UNUSED int number)
{
}

/* Makes a broken standard stream or a size limit show as a failed write. */
static void prepare_streams(void)
{
    /* A file opened later would otherwise take a closed stream's number, and get its text. */
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    }
    /* Child processes would inherit SIG_IGN, but not a handler. */
    struct sigaction action = {.sa_handler = do_nothing};
    sigaction(SIGPIPE, &action, NULL);
    sigaction(SIGXFSZ, &action, NULL);
}

static void print_help(const Command *command, FILE *stream)
{
    g_autofree char *text = help_text(command, console_width());
    fputs(text, stream);
}

static bool dispatch(char *const *words, GError **error)
{
    if (g_str_equal(words[0], "--version")) {
        puts("stallsim " STALLSIM_VERSION);
        return true;
    }
    bool wants_help = g_str_equal(words[0], "--help") || g_str_equal(words[0], "-h");
    const Command *command = command_find(wants_help ? "help" : words[0], error);
    if (!command)
        return false;
    g_autoptr(Arguments) arguments = arguments_parse(command, words + 1, error);
    if (!arguments)
        return false;
    if (!arguments_given(arguments, "help"))
        return command->run(arguments, error);
    print_help(command, stdout);
    return true;
}

static bool flush_stdout(GError **error)
{
    /* After a write too large for the buffer, only errno still holds the cause. */
    if (fflush(stdout) == 0 && !ferror(stdout))
        return true;
    return cli_failure(error, "cannot write standard output: %s", g_strerror(errno));
}

static bool is_bad_input(const GError *error)
{
    return error->domain == INPUT_ERROR || g_error_matches(error, CLI_ERROR, CLI_ERROR_USAGE) ||
           g_error_matches(error, RUN_ERROR, RUN_ERROR_WARMUP) ||
           g_error_matches(error, RUN_ERROR, RUN_ERROR_OVERLOAD) ||
           g_error_matches(error, OUTPUT_ERROR, OUTPUT_ERROR_REFUSED);
}

int main(int argc, char **argv)
{
    prepare_streams();
    if (argc < 2) {
        print_help(NULL, stderr);
        return STATUS_BAD_INPUT;
    }
    g_autoptr(GError) error = NULL;
    if (dispatch(argv + 1, &error) && flush_stdout(&error))
        return STATUS_DONE;
    fflush(stdout); /* so that the message comes after any results */
    console_message("%s", error->message);
    return is_bad_input(error) ? STATUS_BAD_INPUT : STATUS_FAILED;
}
