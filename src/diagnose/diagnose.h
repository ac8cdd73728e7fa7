/* From a user's own files to the cause of a stall and its tested cures. */
#pragma once

#include "diagnose/analysis/groups.h"
#include "diagnose/analysis/survey.h"
#include "diagnose/rebuild/rebuild.h"

enum {
    EVERY_CONNECTION = -1
};

typedef struct DiagnoseRequest {
    const char *const *files; /* ends with NULL; "-" is standard input */
    int port;                 /* 0 for any */
    int connection;           /* its id, or EVERY_CONNECTION */
    const char *kernels[2];   /* by Side; NULL for the nearest */
    bool packets_only;        /* no scenario is rebuilt, and so no cure is tested */
    ExplainOptions runs;      /* its keep_going is also asked while files are read */
} DiagnoseRequest;

typedef struct Findings {
    GPtrArray *file_names; /* by a connection's `file`, fit for a message */
    int64_t frames;
    Survey *survey;
    GPtrArray *connections; /* of the survey's CapturedConnection: those that were asked for */
    GPtrArray *groups;      /* of ConnectionGroup; there is at least one */
    GPtrArray *warnings;    /* of text */
    /* Of the leading group: */
    Rebuild *rebuild;         /* NULL if none could be made */
    char *why_not_rebuilt;    /* then a sentence */
    ScenarioFile *rebuilt;    /* and its explanation, both NULL unless the rebuild fits */
    Explanation *explanation;
} Findings;

/* Fails with an INPUT_ERROR, or with RUN_ERROR_STOPPED if keep_going says no. */
Findings *diagnose(const DiagnoseRequest *request, GError **error);
void findings_free(Findings *findings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Findings, findings_free)

static inline const ConnectionGroup *leading_group(const Findings *findings)
{
    return findings->groups->pdata[0];
}
