/* The models, scenarios and lessons that are compiled in. */
#pragma once

#include <cJSON.h>
#include <stdbool.h>

#include "model/basis.h"
#include "scenario/document/document.h"

typedef enum {
    BUILTIN_KERNEL,
    BUILTIN_PATCH,
    BUILTIN_MACHINE,
    BUILTIN_CARD,
    BUILTIN_SCENARIO,
    BUILTIN_LESSON,
    BUILTIN_ANY, /* for look-ups only */
} BuiltinKind;

/* "kernel", "patch", "machine", "card", "scenario" or "lesson". */
const char *builtin_kind_name(BuiltinKind kind);

typedef struct Builtin {
    BuiltinKind kind;
    char *name;       /* the file's base name without ".json" */
    const char *path; /* in the source tree, such as "models/kernels/textbook.json" */
    const char *text; /* as stored */
    char *title;      /* may be NULL */
    Basis basis;      /* kernels only */
} Builtin;

void builtin_free(Builtin *builtin);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Builtin, builtin_free)

/* Every Builtin of a kind, by kind and then by name. The array frees its elements. */
GPtrArray *catalogue_list(BuiltinKind kind);

/* The names of a kind's built-ins that match a pattern with * and ?. Free with g_strfreev. */
char **catalogue_match(BuiltinKind kind, const char *pattern);

/* Letter case is ignored, and the folder may be given too, as in "posts/NAME". The error names
 * the nearest built-in. The file is not parsed, so `title` and `basis` are not set. The caller
 * frees the result. */
Builtin *catalogue_locate(BuiltinKind kind, const char *name, GError **error);

/* Reads a path, "-" for standard input, or else a built-in. `*path` becomes `reference` if that
 * is a file, and is otherwise left alone. */
Document *catalogue_read(BuiltinKind kind, const char *reference, const char **path,
                         GError **error);
