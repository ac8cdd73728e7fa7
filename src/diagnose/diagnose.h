/* From a user's own files to the cause of a stall and its tested cures. */
#pragma once

#include "diagnose/analysis/groups.h"
#include "diagnose/analysis/survey.h"
#include "diagnose/rebuild/rebuild.h"
#include "diagnose/strace/sockets.h"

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
    int64_t calls;
    Survey *survey;
    GPtrArray *sockets; /* of TracedSocket */
    bool straces_lack_times;
    GPtrArray
        *traced; /* of CapturedConnection, made of those sockets; NULL if there is a capture */
    GPtrArray *connections; /* of CapturedConnection: those that were asked for */
    GPtrArray *groups;      /* of ConnectionGroup; there is at least one */
    GPtrArray *warnings;    /* of text */
    /* Of the leading group: */
    StallCause main_cause;
    Side side;
    const TracedSocket *traced_ends[2]; /* each may be NULL */
    Rebuild *rebuild;                   /* NULL if none could be made */
    char *obstacle; /* a sentence on why no cure was tested. If it is NULL, these are set: */
    ScenarioFile *rebuilt;
    char *trial_settings[2]; /* that the cures were tested under, ending with NULL */
    Explanation *explanation;
    cJSON *explained; /* the same as JSON */
} Findings;

/* Fails with an INPUT_ERROR, or with RUN_ERROR_STOPPED if keep_going says no. */
Findings *diagnose(const DiagnoseRequest *request, GError **error);
void findings_free(Findings *findings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Findings, findings_free)

/* Of CapturedConnection, by id. */
static inline const GPtrArray *every_connection(const Findings *findings)
{
    return findings->traced ? findings->traced : survey_connections(findings->survey);
}

static inline const ConnectionGroup *leading_group(const Findings *findings)
{
    return findings->groups->pdata[0];
}
