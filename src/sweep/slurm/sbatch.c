#include "sweep/slurm/sbatch.h"

#include <gio/gio.h>
#include <string.h>
#include <unistd.h>

#include "base/text/input_error.h"

static const struct {
    const char *name;
    char letter;
    const char *why;
} refused[] = {
    {"array", 'a', "--slurm N makes the array; use --throttle N to limit the running tasks"},
    {"quiet", 'Q', "sbatch would not print the job id that the merge must wait for"},
    {"wrap", 0, "it would replace the sweep's script"},
    {"test-only", 0, "sbatch would queue nothing; use --dry-run to check a sweep"},
    {"help", 'h', "sbatch would queue nothing"},
    {"usage", 0, "sbatch would queue nothing"},
    {"version", 'V', "sbatch would queue nothing"},
};

/* The short options that take no value, so that more may follow in the same word: sbatch(1). */
static const char short_flags[] = "hHOQsvVW";

/* sbatch takes any unambiguous start of a long option's name. */
static const char *check_long_option(const char *name)
{
    size_t length = strcspn(name, "=");
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++) {
        if (length > 0 && strncmp(name, refused[i].name, length) == 0)
            return refused[i].why;
    }
    return NULL;
}

static const char *check_short_options(const char *letters)
{
    size_t count = strspn(letters, short_flags) + 1;
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++) {
        if (refused[i].letter && memchr(letters, refused[i].letter, count))
            return refused[i].why;
    }
    return NULL;
}

/* Whether the next word may be this option's value. */
static bool may_take_value(const char *word)
{
    if (!word || *word != '-')
        return false;
    return word[1] == '-' ? !strchr(word, '=')
                          : strlen(word + 1) == strspn(word + 1, short_flags) + 1;
}

static const char *check_word(const char *word, const char *previous)
{
    if (g_str_equal(word, ":") || g_str_equal(word, "--") || g_str_equal(word, "-") ||
        (*word != '-' && !may_take_value(previous)))
        return "expected an option of sbatch, as in --sbatch=--time=30";
    if (*word != '-')
        return NULL;
    return word[1] == '-' ? check_long_option(word + 2) : check_short_options(word + 1);
}

bool sbatch_check_options(const char *const *options, GError **error)
{
    for (size_t i = 0; options[i]; i++) {
        const char *why = check_word(options[i], i > 0 ? options[i - 1] : NULL);
        g_autofree char *quoted = input_quote(options[i]);
        if (why)
            return input_fail(error, "--sbatch: %s cannot be used: %s", quoted, why);
    }
    return true;
}

void slurm_reply_free(SlurmReply *reply)
{
    g_free(reply->out);
    g_free(reply->err);
    g_free(reply);
}

static char *take_text(GBytes *bytes)
{
    gsize length = 0;
    g_autofree char *data = g_bytes_unref_to_data(bytes, &length);
    return g_strstrip(g_utf8_make_valid(length > 0 ? data : "", (gssize)length));
}

SlurmReply *slurm_call(const char *const *words, const char *input, GError **error)
{
    /* The input is a file, as writing to a pipe would fail if the command ended early. */
    g_autofree char *path = NULL;
    int descriptor = g_file_open_tmp("stallsim-XXXXXX", &path, error);
    if (descriptor < 0)
        return NULL;
    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE);
    g_subprocess_launcher_take_stdin_fd(launcher, descriptor);
    bool written = g_file_set_contents_full(path, input, -1, G_FILE_SET_CONTENTS_NONE, 0600, error);
    unlink(path);
    /* This is --array by another name, and would turn the merge into an array. */
    g_subprocess_launcher_unsetenv(launcher, "SBATCH_ARRAY_INX");
    g_autoptr(GSubprocess) process =
        written ? g_subprocess_launcher_spawnv(launcher, words, error) : NULL;
    GBytes *out = NULL;
    GBytes *err = NULL;
    if (!process || !g_subprocess_communicate(process, NULL, NULL, &out, &err, error))
        return NULL;
    SlurmReply *reply = g_new(SlurmReply, 1);
    *reply = (SlurmReply){g_subprocess_get_successful(process),
                          g_subprocess_get_if_signaled(process), take_text(out), take_text(err)};
    return reply;
}

/* slurm.conf(5): indexes stay below MaxArraySize, and max_array_tasks may set a lower limit. */
int slurm_array_limit(void)
{
    g_autoptr(SlurmReply) reply =
        slurm_call((const char *const[]){"scontrol", "show", "config", NULL}, "", NULL);
    g_autoptr(GRegex) setting =
        g_regex_new("\\b(?:MaxArraySize|max_array_tasks) *= *(\\d+)", G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    guint64 limit = G_MAXINT;
    g_regex_match(setting, reply ? reply->out : "", 0, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *digits = g_match_info_fetch(match, 1);
        limit = MIN(limit, g_ascii_strtoull(digits, NULL, 10));
    }
    return (int)limit;
}

bool slurm_has_jobs(const char *jobs)
{
    g_autofree char *option = g_strconcat("--jobs=", jobs, NULL);
    g_autoptr(SlurmReply) reply =
        slurm_call((const char *const[]){"squeue", "--noheader", option, NULL}, "", NULL);
    return reply && reply->succeeded && *reply->out;
}
