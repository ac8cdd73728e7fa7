/* The files that one command writes.
 *
 * A regular file is written under a temporary name beside it, and takes its place only when the
 * whole set is committed. It keeps the permissions of the file that it replaces, and a symbolic
 * link to it stays a link. A pipe, a device or "-" (standard output) is written as it is. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>

#define OUTPUT_ERROR (output_error_quark())
GQuark output_error_quark(void);

typedef enum {
    OUTPUT_ERROR_REFUSED, /* the name is an input's, another output's or a folder's: bad usage */
    OUTPUT_ERROR_WRITE,
} OutputError;

typedef struct OutputSet OutputSet;
typedef struct OutputFile OutputFile;

OutputSet *output_set_new(void);

/* Discards whatever was not committed. */
void output_set_free(OutputSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OutputSet, output_set_free)

/* No output may then be this file, under any name. "-" is standard input. */
void output_set_protect(OutputSet *set, const char *input);

/* The same for a file that was read after outputs were opened. Fails if it is one of them. */
bool output_set_protect_late(OutputSet *set, const char *input, GError **error);

/* Only the checks of output_open, for a file that the caller writes in its own way. */
bool output_set_claim(OutputSet *set, const char *path, GError **error);

/* The set owns the result. */
OutputFile *output_open(OutputSet *set, const char *path, GError **error);

/* False once a write has failed, so that long work can stop early. */
bool output_set_check(const OutputSet *set, GError **error);

/* Closes every file and, if all are whole, puts them in place. */
bool output_set_commit(OutputSet *set, GError **error);

/* A failure is remembered until the set is checked or committed. */
void output_write(OutputFile *file, const void *data, size_t length);
void output_print(OutputFile *file, const char *text);

/* For a library or a child process that writes by itself. Do not close it. */
FILE *output_stream(OutputFile *file);

/* The name that the user gave, or "standard output". */
const char *output_name(const OutputFile *file);

/* Whether `path` is "-", or another name for the file or pipe that standard output goes to. */
bool output_path_is_stdout(const char *path);

/* Where `path` leads, whether or not a file is there yet. NULL if it names a descriptor. The caller
 * frees it. */
char *output_follow_links(const char *path);

/* Gives an open file the owner and mode of the one that it will replace, as far as is allowed. */
void output_copy_permissions(int descriptor, const struct stat *earlier);
