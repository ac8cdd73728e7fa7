/* A sysctl.conf, or the saved output of `sysctl -a`. The syntax is that of sysctl.conf(5) and
 * sysctl.d(5), but a pattern of names is just a name that no kernel has. */
#pragma once

#include <glib.h>

typedef struct SysctlLine {
    const char *name; /* with dots between its parts */
    const char *value;
    int number;
} SysctlLine;

typedef struct SysctlFile {
    char *path;
    char *text;        /* cut into the names and values */
    GPtrArray *lines;  /* the last SysctlLine of each name: TCP's and the sockets' first */
    GHashTable *named; /* from names to the same */
} SysctlFile;

SysctlFile *sysctl_file_read(const char *path, GError **error);
void sysctl_file_free(SysctlFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SysctlFile, sysctl_file_free)

/* NULL if the file does not set it. */
const SysctlLine *sysctl_file_find(const SysctlFile *file, const char *name);

/* "PATH:NUMBER: NAME". The caller frees it. */
char *sysctl_line_place(const SysctlFile *file, const SysctlLine *line);
