#include "sweep/slurm/slurm.h"

#include <errno.h>
#include <gio/gio.h>
#include <string.h>

#include "base/text/human_text.h"
#include "base/text/output_file.h"

typedef struct Submission {
    const SlurmRequest *request;
    int tasks;
    char *program;
    char *folder; /* of the shards and the logs; absolute */
    const char *extension;
} Submission;

static void submission_clear(Submission *submission)
{
    g_free(submission->program);
    g_free(submission->folder);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Submission, submission_clear)

bool slurm_can_open(const char *path)
{
    if (!path)
        return true;
    g_autofree char *target = g_str_equal(path, "-") ? NULL : output_follow_links(path);
    return target && (!g_file_test(path, G_FILE_TEST_EXISTS) ||
                      g_file_test(path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR));
}

static void append_word(GString *script, const char *word)
{
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append_printf(script, " %s", quoted);
}

static void append_words(GString *script, const char *const *words)
{
    for (; *words; words++)
        append_word(script, *words);
}

static GString *start_script(const Submission *submission)
{
    g_autofree char *here = g_get_current_dir();
    g_autofree char *folder = g_shell_quote(submission->folder);
    GString *script = g_string_new("#!/bin/sh\nset -e\ncd");
    append_word(script, here);
    g_string_append_printf(script, "\nshards=%s\n", folder);
    return script;
}

/* With --resume, a task that Slurm requeues goes on where it stopped. */
static char *shard_script(const Submission *submission)
{
    GString *script = start_script(submission);
    g_string_append(script, "exec");
    append_word(script, submission->program);
    g_string_append(script, " sweep");
    append_words(script, submission->request->sweep_arguments);
    if (submission->request->threads == 0)
        g_string_append(script, " --jobs \"${SLURM_CPUS_ON_NODE:-1}\"");
    g_string_append_printf(script,
                           " --expect %s --resume --shard \"$SLURM_ARRAY_TASK_ID/%d\""
                           " --out \"$shards/$SLURM_ARRAY_TASK_ID-of-%d.%s\" --",
                           submission->request->sweep->id, submission->tasks, submission->tasks,
                           submission->extension);
    append_word(script, submission->request->scenario);
    g_string_append_c(script, '\n');
    return g_string_free(script, FALSE);
}

/* Only a merge without any fault clears the folder, and then only of its own files. */
static char *merge_script(const Submission *submission)
{
    GString *script = start_script(submission);
    g_string_append_printf(script, "set --\nfor i in $(seq 0 %d); do\n", submission->tasks - 1);
    g_string_append_printf(script, "    set -- \"$@\" \"$shards/$i-of-%d.%s\"\ndone\n",
                           submission->tasks, submission->extension);
    append_word(script, submission->program);
    g_string_append(script, " merge");
    append_words(script, submission->request->merge_arguments);
    g_string_append(script, " -- \"$@\"\n"
                            "rm -f -- \"$@\" \"$shards\"/shard-*.log \"$shards/merge.log\"\n"
                            "rmdir \"$shards\" || true\n");
    return g_string_free(script, FALSE);
}

/* Sets `*job` to the job's id if it was queued. `own` comes after the user's options, and so
 * overrides them. False if sbatch failed, which under --wait includes a job that did. */
static bool run_sbatch(const Submission *submission, const char *name, const char *const *own,
                       const char *script, char **job, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "sbatch", name, NULL);
    g_strv_builder_addv(builder, (const char **)submission->request->sbatch_options);
    g_strv_builder_add(builder, "--parsable");
    g_strv_builder_addv(builder, (const char **)own);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_autoptr(GSubprocess) sbatch =
        g_subprocess_newv((const char *const *)words,
                          G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE, error);
    if (!sbatch)
        return false;
    /* sbatch has told the user why, if it stops reading early. */
    GOutputStream *input = g_subprocess_get_stdin_pipe(sbatch);
    g_output_stream_write_all(input, script, strlen(script), NULL, NULL, NULL);
    g_output_stream_close(input, NULL, NULL);
    char reply[256] = "";
    g_input_stream_read_all(g_subprocess_get_stdout_pipe(sbatch), reply, sizeof(reply) - 1, NULL,
                            NULL, NULL);
    size_t digits = strspn(reply, "0123456789");
    *job = digits > 0 ? g_strndup(reply, digits) : NULL;
    if (!g_subprocess_wait(sbatch, NULL, error))
        return false;
    return (*job && g_subprocess_get_successful(sbatch)) ||
           sweep_fail(error, "sbatch did not take the job");
}

/* To sbatch, a % anywhere in the path begins a pattern. */
static char *log_option(const Submission *submission, const char *pattern)
{
    GString *option = g_string_new(submission->folder);
    g_string_replace(option, "%", "%%", 0);
    g_string_prepend(option, "--output=");
    g_string_append_printf(option, "/%s", pattern);
    return g_string_free(option, FALSE);
}

static bool submit_array(const Submission *submission, char **job, GError **error)
{
    int threads = submission->request->threads;
    g_autofree char *array = g_strdup_printf("--array=0-%d", submission->tasks - 1);
    g_autofree char *cpus = threads ? g_strdup_printf("--cpus-per-task=%d", threads) : NULL;
    g_autofree char *log = log_option(submission, "shard-%a.log");
    g_autofree char *script = shard_script(submission);
    return run_sbatch(submission, "--job-name=stallsim",
                      (const char *const[]){array, log, cpus, NULL}, script, job, error);
}

static bool report_failed_merge(const Submission *submission, GError **error)
{
    g_autofree char *path = g_build_filename(submission->folder, "merge.log", NULL);
    g_autofree char *log = NULL;
    g_file_get_contents(path, &log, NULL, NULL);
    const char *cause = log ? g_strstrip(log) : "the merge did not run";
    if (g_str_has_prefix(cause, "stallsim: "))
        cause += strlen("stallsim: ");
    return sweep_fail(error, "%.500s; the shards and their logs are in %s", cause,
                      submission->folder);
}

/* After any ending of the array: a shard with failed runs has status 1, yet all its rows. */
static char *submit_merge(const Submission *submission, const char *array, GError **error)
{
    bool waits = submission->request->wait;
    g_autofree char *dependency = g_strconcat("--dependency=afterany:", array, NULL);
    g_autofree char *log = log_option(submission, "merge.log");
    g_autofree char *script = merge_script(submission);
    g_autofree char *job = NULL;
    const char *const own[] = {dependency, log, waits ? "--wait" : NULL, NULL};
    if (run_sbatch(submission, "--job-name=stallsim-merge", own, script, &job, NULL))
        return g_steal_pointer(&job);
    if (job)
        report_failed_merge(submission, error);
    else
        sweep_fail(error, "sbatch did not take the merge; once job %s ends, merge the files in %s",
                   array, submission->folder);
    return NULL;
}

static bool make_folder(const Submission *submission, GError **error)
{
    if (strchr(submission->folder, '\\'))
        return input_fail(error, "Slurm cannot keep logs in %s, as the path has a backslash",
                          submission->folder);
    if (mkdir(submission->folder, 0777) == 0)
        return true;
    if (errno != EEXIST)
        return sweep_fail(error, "cannot make %s: %s", submission->folder, g_strerror(errno));
    return submission->request->resume ||
           input_fail(error, "%s holds an unfinished sweep; add --resume, or remove it",
                      submission->folder);
}

char *slurm_submit(const SlurmRequest *request, GError **error)
{
    const Sweep *sweep = request->sweep;
    g_autofree char *sbatch = g_find_program_in_path("sbatch");
    if (!sbatch) {
        sweep_fail(error, "--slurm needs sbatch, which is not on the PATH");
        return NULL;
    }
    g_autofree char *folder = g_strconcat(request->out, ".shards", NULL);
    g_autofree char *here = g_get_current_dir();
    g_auto(Submission) submission = {
        .request = request,
        .tasks = (int)MIN(request->shards, sweep->runs),
        .folder =
            g_path_is_absolute(folder) ? g_strdup(folder) : g_build_filename(here, folder, NULL),
        .extension = sweep->inputs.format == TABLE_CSV ? "csv" : "jsonl",
        .program = g_file_read_link("/proc/self/exe", error),
    };
    if (!submission.program || !make_folder(&submission, error))
        return NULL;
    g_autofree char *array = NULL;
    if (!submit_array(&submission, &array, error)) {
        remove(submission.folder); /* only if it is empty */
        return NULL;
    }
    g_autofree char *shards = human_count(submission.tasks, "shard");
    g_autofree char *news =
        g_strdup_printf("job %s runs %s in %s; a second job will merge them into %s", array, shards,
                        folder, request->out);
    request->notify(news);
    return submit_merge(&submission, array, error);
}
