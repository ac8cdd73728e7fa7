#include "sweep/slurm/slurm.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text/human_text.h"
#include "base/text/output_file.h"
#include "sweep/slurm/sbatch.h"

/* Files beside the shards. */
#define JOBS_FILE "jobs"             /* the ids of the last submission's jobs */
#define MESSAGE_FILE "merge.message" /* what the merge said, wherever its log goes */

typedef struct Submission {
    const SlurmRequest *request;
    int tasks;
    char *program;
    char *folder; /* of the shards and the logs; absolute */
    const char *extension;
    char *array_job;
    char *merge_job;
    char *cluster; /* that took the array, if sbatch named one */
} Submission;

static void submission_clear(Submission *submission)
{
    g_free(submission->program);
    g_free(submission->folder);
    g_free(submission->array_job);
    g_free(submission->merge_job);
    g_free(submission->cluster);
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

/* The folder is cleared only after a merge without faults, and only of the sweep's own files. */
static char *merge_script(const Submission *submission)
{
    GString *script = start_script(submission);
    g_string_append_printf(script, "status=0\nset --\nfor i in $(seq 0 %d); do\n",
                           submission->tasks - 1);
    g_string_append_printf(script, "    set -- \"$@\" \"$shards/$i-of-%d.%s\"\ndone\n",
                           submission->tasks, submission->extension);
    append_word(script, submission->program);
    g_string_append(script, " merge");
    append_words(script, submission->request->merge_arguments);
    g_string_append(script, " -- \"$@\" 2>\"$shards/" MESSAGE_FILE "\" || status=$?\n"
                            "cat \"$shards/" MESSAGE_FILE "\" >&2\n"
                            "[ $status = 0 ] || exit $status\n"
                            "rm -f -- \"$@\"\n"
                            "cd \"$shards\"\n"
                            "rm -f shard-*.log merge.log " MESSAGE_FILE " " JOBS_FILE "\n"
                            "rmdir \"$shards\" || true\n");
    return g_string_free(script, FALSE);
}

/* sbatch reads a % anywhere in the path as the start of a pattern. */
static char *log_option(const Submission *submission, const char *pattern)
{
    GString *option = g_string_new(submission->folder);
    g_string_replace(option, "%", "%%", 0);
    g_string_prepend(option, "--output=");
    g_string_append_printf(option, "/%s", pattern);
    return g_string_free(option, FALSE);
}

static char *file_in_folder(const Submission *submission, const char *name)
{
    return g_build_filename(submission->folder, name, NULL);
}

G_GNUC_PRINTF(2, 3) static void notify(const Submission *submission, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *message = g_strdup_vprintf(format, values);
    va_end(values);
    submission->request->notify(message);
}

/* The user's options may override the job's name and log, but not `own`. Sets `*job` if the job was
 * queued; sbatch may fail even then, since with --wait it has the job's exit status. */
static SlurmReply *run_sbatch(Submission *submission, const char *name, const char *log_name,
                              const char *const *own, const char *script, char **job,
                              GError **error)
{
    g_autofree char *log = log_option(submission, log_name);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "sbatch", "--parsable", name, log, NULL);
    g_strv_builder_addv(builder, (const char **)submission->request->sbatch_options);
    /* A last option that lacks its value then takes this word, and not one that matters. */
    g_strv_builder_add(builder, "--parsable");
    g_strv_builder_addv(builder, (const char **)own);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    SlurmReply *reply = slurm_call((const char *const *)words, script, error);
    g_autoptr(GRegex) id = g_regex_new("^(\\d+)(?:;(\\S+))?$", G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!reply || !g_regex_match(id, reply->out, 0, &match))
        return reply;
    *job = g_match_info_fetch(match, 1);
    if (!submission->cluster && g_match_info_get_match_count(match) > 2)
        submission->cluster = g_match_info_fetch(match, 2);
    if (*reply->err)
        notify(submission, "%s", reply->err);
    return reply;
}

/* A reply that was lost on its way does not show that the job was refused. */
static bool is_refusal(const SlurmReply *reply)
{
    return !reply->succeeded && !reply->killed && !strstr(reply->err, "timed out");
}

static bool submit_array(Submission *submission, bool owns_folder, GError **error)
{
    const SlurmRequest *request = submission->request;
    g_autoptr(GString) array = g_string_new(NULL);
    g_string_printf(array, "--array=0-%d", submission->tasks - 1);
    if (request->throttle > 0)
        g_string_append_printf(array, "%%%" G_GINT64_FORMAT, request->throttle);
    g_autofree char *cpus =
        request->threads ? g_strdup_printf("--cpus-per-task=%d", request->threads) : NULL;
    g_autofree char *script = shard_script(submission);
    g_autoptr(SlurmReply) reply = run_sbatch(submission, "--job-name=stallsim", "shard-%a.log",
                                             (const char *const[]){array->str, cpus, NULL}, script,
                                             &submission->array_job, error);
    if (submission->array_job)
        return true;
    if (reply && !is_refusal(reply))
        return sweep_fail(
            error,
            "sbatch gave no job id%s%s; the shards may be queued all the same, so %s is "
            "kept. Once squeue shows none, add --resume",
            *reply->err ? ": " : "", reply->err, submission->folder);
    if (owns_folder)
        remove(submission->folder);
    return reply && sweep_fail(error, "sbatch did not take the job: %s", reply->err);
}

/* Lets a later --resume see whether these jobs still use the folder. */
static void record_jobs(const Submission *submission)
{
    g_autofree char *path = file_in_folder(submission, JOBS_FILE);
    g_autofree char *jobs = g_strjoin(",", submission->array_job, submission->merge_job, NULL);
    g_file_set_contents_full(path, jobs, -1, G_FILE_SET_CONTENTS_NONE, 0666, NULL);
}

static bool report_failed_merge(const Submission *submission, GError **error)
{
    g_autofree char *path = file_in_folder(submission, MESSAGE_FILE);
    g_autofree char *message = NULL;
    if (!g_file_get_contents(path, &message, NULL, NULL) || !*g_strstrip(message))
        return sweep_fail(error,
                          "the merge, job %s, was cancelled, ran out of time or could not start; "
                          "the shards are in %s, and --resume goes on from them",
                          submission->merge_job, submission->folder);
    size_t skip = g_str_has_prefix(message, "stallsim: ") ? strlen("stallsim: ") : 0;
    return sweep_fail(error, "%.500s; the shards and their logs are in %s", message + skip,
                      submission->folder);
}

/* The merge follows any ending of the array, as a shard with failed runs still has all its rows. */
static bool submit_merge(Submission *submission, GError **error)
{
    g_autoptr(GPtrArray) own = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(own, g_strconcat("--dependency=afterany:", submission->array_job, NULL));
    if (submission->cluster)
        g_ptr_array_add(own, g_strconcat("--clusters=", submission->cluster, NULL));
    if (submission->request->wait)
        g_ptr_array_add(own, g_strdup("--wait"));
    g_ptr_array_add(own, NULL);
    g_autofree char *script = merge_script(submission);
    g_autoptr(SlurmReply) reply =
        run_sbatch(submission, "--job-name=stallsim-merge", "merge.log",
                   (const char *const *)own->pdata, script, &submission->merge_job, error);
    if (!reply)
        return false;
    if (!submission->merge_job && !reply->killed)
        return sweep_fail(
            error, "sbatch did not take the merge (%s); once job %s ends, merge the files in %s",
            reply->err, submission->array_job, submission->folder);
    if (!submission->request->wait || reply->killed)
        record_jobs(submission);
    if (reply->killed)
        return sweep_fail(error, "interrupted; job %s and its merge stay queued",
                          submission->array_job);
    return reply->succeeded || report_failed_merge(submission, error);
}

static bool make_folder(const Submission *submission, bool *is_new, GError **error)
{
    if (strchr(submission->folder, '\\'))
        return input_fail(error, "Slurm cannot keep logs in %s, as the path has a backslash",
                          submission->folder);
    *is_new = mkdir(submission->folder, 0777) == 0;
    if (*is_new)
        return true;
    if (errno != EEXIST)
        return sweep_fail(error, "cannot make %s: %s", submission->folder, g_strerror(errno));

    /* The earlier merge would remove the folder under the new jobs. */
    g_autofree char *jobs_path = file_in_folder(submission, JOBS_FILE);
    g_autofree char *jobs = NULL;
    if (g_file_get_contents(jobs_path, &jobs, NULL, NULL) && slurm_has_jobs(jobs))
        return input_fail(error, "%s is in use by jobs %s; wait for them, or cancel them",
                          submission->folder, jobs);
    if (!submission->request->resume)
        return input_fail(error, "%s holds an unfinished sweep; add --resume, or remove it",
                          submission->folder);
    g_autofree char *old_message = file_in_folder(submission, MESSAGE_FILE);
    remove(old_message);
    return true;
}

/* The merged rows are the same for any number of shards, so fewer will do. */
static bool count_tasks(Submission *submission, GError **error)
{
    g_autofree char *sbatch = g_find_program_in_path("sbatch");
    if (!sbatch)
        return sweep_fail(error, "--slurm needs sbatch, which is not on the PATH");
    int wanted = (int)MIN(submission->request->shards, submission->request->sweep->runs);
    submission->tasks = slurm_array_limit();
    if (submission->tasks == 0)
        return sweep_fail(error, "this cluster allows no job arrays (its MaxArraySize is 0); "
                                 "submit jobs with --shard, and merge their files");
    if (submission->tasks < wanted)
        notify(submission, "the cluster's MaxArraySize or max_array_tasks allows %d shards, not %d",
               submission->tasks, wanted);
    submission->tasks = MIN(submission->tasks, wanted);
    return true;
}

char *slurm_submit(const SlurmRequest *request, GError **error)
{
    g_autofree char *folder = g_strconcat(request->out, ".shards", NULL);
    g_autofree char *here = g_get_current_dir();
    g_auto(Submission) submission = {
        .request = request,
        .folder =
            g_path_is_absolute(folder) ? g_strdup(folder) : g_build_filename(here, folder, NULL),
        .extension = request->sweep->inputs.format == TABLE_CSV ? "csv" : "jsonl",
        .program = g_file_read_link("/proc/self/exe", error),
    };
    bool is_new = false;
    if (!submission.program || !count_tasks(&submission, error) ||
        !make_folder(&submission, &is_new, error) || !submit_array(&submission, is_new, error))
        return NULL;
    record_jobs(&submission);
    g_autofree char *shards = human_count(submission.tasks, "shard");
    notify(&submission, "job %s runs %s in %s; a second job will merge them into %s",
           submission.array_job, shards, folder, request->out);
    return submit_merge(&submission, error) ? g_steal_pointer(&submission.merge_job) : NULL;
}
