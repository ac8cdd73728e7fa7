/* Scenarios and models for the loader's tests. All text here has ' in place of ", for legibility.
 */
#pragma once

#include "scenario/scenario_file.h"
#include "support/test.h"

/* A scratch folder with a non-ASCII name. It holds "kernel.json", which gives every constant its
 * least value; "modern.json", which adds every socket option; and their "machine.json". */
typedef struct Folder {
    char *path;
} Folder;

Folder *folder_new(void);
void folder_free(Folder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Folder, folder_free)

/* The caller frees the path. */
char *folder_path(const Folder *folder, const char *name);
void folder_write(const Folder *folder, const char *name, const char *text);

/* The caller frees the result. */
char *double_quoted(const char *text);

/* The hosts "near" and "far", joined by "wire"; the processes "app" and "daemon", both on "near"
 * and joined by "rpc"; and the parameter "size". `extra` is further members. It is called
 * "test.json". */
ScenarioFile *open_sample(const Folder *folder, const char *extra);

/* Builds the sample with settings, in a new folder if `folder` is NULL. */
Scenario *build_sample(const Folder *folder, const char *const *settings);
#define BUILD(...) build_sample(NULL, STRINGS(__VA_ARGS__))

void assert_error_has(const GError *error, const char *part);
void assert_refused(const Folder *folder, const char *const *settings, const char *part);

typedef struct Refusal {
    const char *name;
    const char *settings[4];
    const char *message; /* a part of it */
} Refusal;

/* A case for each row: the sample with its settings is refused with its message. */
void add_refusals(const char *group, const Refusal *rows, size_t count);

/* The start of a setting that replaces the program of "app". */
#define PROGRAM "processes.app.program="
#define MODERN "hosts.*.kernel=modern.json"
