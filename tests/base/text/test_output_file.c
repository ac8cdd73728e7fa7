#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text/output_file.h"
#include "support/temp_folder.h"
#include "support/test.h"

static void write_whole(const char *path, const char *text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(OutputSet) files = output_set_new();
    OutputFile *file = output_open(files, path, &error);
    g_assert_no_error(error);
    output_print(file, text);
    output_set_commit(files, &error);
    g_assert_no_error(error);
}

static void assert_not_opened(OutputSet *files, const char *path, OutputError code, const char *why)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(output_open(files, path, &error));
    g_assert_error(error, OUTPUT_ERROR, (int)code);
    assert_contains(error->message, path);
    assert_contains(error->message, why);
}

static mode_t mode_of(const char *path)
{
    struct stat status;
    g_assert_no_errno(lstat(path, &status));
    return status.st_mode;
}

TEST(output_file, the_earlier_file_stays_until_the_commit)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    g_autoptr(OutputSet) files = output_set_new();
    OutputFile *file = output_open(files, temp_write(folder, "out", "earlier"), NULL);
    output_print(file, "later");
    fflush(output_stream(file));
    g_assert_cmpstr(temp_read(folder, "out"), ==, "earlier");
    g_assert_true(output_set_commit(files, NULL));
    g_assert_cmpstr(temp_read(folder, "out"), ==, "later");
    g_assert_cmpstr(temp_listing(folder), ==, "out");
}

TEST(output_file, one_failed_write_keeps_every_earlier_file)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    OutputSet *files = output_set_new();
    output_print(output_open(files, temp_write(folder, "old", "earlier"), NULL), "later");
    output_print(output_open(files, temp_path(folder, "new"), NULL), "later");
    fputs("through the stream", output_stream(output_open(files, "/dev/full", NULL)));
    g_autoptr(GError) error = NULL;
    g_assert_false(output_set_commit(files, &error));
    g_assert_cmpstr(error->message, ==, "cannot write /dev/full: No space left on device");
    output_set_free(files);
    g_assert_cmpstr(temp_read(folder, "old"), ==, "earlier");
    g_assert_cmpstr(temp_listing(folder), ==, "old");
}

TEST(output_file, a_failure_shows_before_the_commit)
{
    g_autoptr(OutputSet) files = output_set_new();
    OutputFile *file = output_open(files, "/dev/full", NULL);
    g_assert_true(output_set_check(files, NULL));
    g_autofree char *text = g_strnfill(1 << 20, 'x');
    output_print(file, text);
    g_assert_false(output_set_check(files, NULL));
}

TEST(output_file, permissions_are_kept_or_follow_the_umask)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    const char *old = temp_write(folder, "old", "earlier");
    g_assert_no_errno(chmod(old, 0664));
    mode_t mask = umask(027);
    write_whole(old, "later");
    write_whole(temp_path(folder, "new"), "later");
    umask(mask);
    g_assert_cmpuint(mode_of(old) & 0777, ==, 0664);
    g_assert_cmpuint(mode_of(temp_path(folder, "new")) & 0777, ==, 0640);
}

TEST(output_file, symbolic_links_stay_links)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    temp_write(folder, "data/old", "earlier");
    g_assert_no_errno(symlink("old", temp_path(folder, "data/step")));
    g_assert_no_errno(symlink("data/step", temp_path(folder, "chain")));
    g_assert_no_errno(symlink("data/new", temp_path(folder, "dangling")));
    write_whole(temp_path(folder, "chain"), "one");
    write_whole(temp_path(folder, "dangling"), "two");
    g_assert_true(S_ISLNK(mode_of(temp_path(folder, "chain"))));
    g_assert_true(S_ISLNK(mode_of(temp_path(folder, "dangling"))));
    g_assert_cmpstr(temp_read(folder, "data/old"), ==, "one");
    g_assert_cmpstr(temp_read(folder, "data/new"), ==, "two");
}

TEST(output_file, a_pipe_is_written_and_not_replaced)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    const char *path = temp_path(folder, "pipe");
    g_assert_no_errno(mkfifo(path, 0600));
    int reader = open(path, O_RDONLY | O_NONBLOCK);
    write_whole(path, "through");
    char text[16] = "";
    g_assert_cmpint(read(reader, text, sizeof text - 1), ==, 7);
    close(reader);
    g_assert_cmpstr(text, ==, "through");
    g_assert_true(S_ISFIFO(mode_of(path)));
}

TEST(output_file, a_descriptor_is_written_in_place)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    int descriptor = open(temp_write(folder, "log", "one "), O_WRONLY | O_APPEND);
    g_autofree char *path = g_strdup_printf("/dev/fd/%d", descriptor);
    write_whole(path, "two");
    close(descriptor);
    g_assert_cmpstr(temp_read(folder, "log"), ==, "one two");
}

TEST(output_file, an_input_is_refused_under_any_name)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    const char *input = temp_write(folder, "in", "scenario");
    g_assert_no_errno(symlink("in", temp_path(folder, "soft")));
    g_assert_no_errno(link(input, temp_path(folder, "hard")));
    g_autoptr(OutputSet) files = output_set_new();
    output_set_protect(files, input);
    for (const char *const *name = STRINGS("in", "./in", "soft", "hard"); *name; name++)
        assert_not_opened(files, temp_path(folder, *name), OUTPUT_ERROR_REFUSED, "inputs");
}

TEST(output_file, two_outputs_share_only_a_device)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    g_assert_no_errno(symlink("new", temp_path(folder, "soft")));
    g_autoptr(OutputSet) files = output_set_new();
    g_assert_nonnull(output_open(files, temp_path(folder, "new"), NULL));
    assert_not_opened(files, temp_path(folder, "./new"), OUTPUT_ERROR_REFUSED, "another");
    assert_not_opened(files, temp_path(folder, "soft"), OUTPUT_ERROR_REFUSED, "another");
    g_assert_nonnull(output_open(files, "/dev/null", NULL));
    g_assert_nonnull(output_open(files, "/dev/null", NULL));
}

TEST(output_file, names_that_cannot_be_written)
{
    g_autoptr(TempFolder) folder = temp_folder_new();
    g_assert_no_errno(symlink("loop", temp_path(folder, "loop")));
    g_autoptr(OutputSet) files = output_set_new();
    assert_not_opened(files, folder->path, OUTPUT_ERROR_REFUSED, "folder");
    assert_not_opened(files, "", OUTPUT_ERROR_REFUSED, "expected a file's name");
    assert_not_opened(files, temp_path(folder, "no/such"), OUTPUT_ERROR_WRITE, "No such file");
    assert_not_opened(files, temp_path(folder, "loop"), OUTPUT_ERROR_WRITE, "symbolic links");
    g_assert_cmpstr(temp_listing(folder), ==, "loop");
}
