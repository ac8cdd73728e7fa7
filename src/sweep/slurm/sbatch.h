/* Calls Slurm's commands, and checks the options that a user gives for sbatch. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Refuses options with which sbatch would not queue our script, or not tell its job id. */
bool sbatch_check_options(const char *const *options, GError **error);

typedef struct SlurmReply {
    bool succeeded;
    bool killed; /* by a signal */
    char *out;
    char *err;
} SlurmReply;

void slurm_reply_free(SlurmReply *reply);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SlurmReply, slurm_reply_free)

/* Runs a command with `input` as its standard input. NULL if it cannot be started. */
SlurmReply *slurm_call(const char *const *words, const char *input, GError **error);

/* The most tasks that the cluster allows in one job array, or G_MAXINT if it does not say. */
int slurm_array_limit(void);

/* Whether any of these jobs, given with commas between them, is still waiting or running. */
bool slurm_has_jobs(const char *jobs);
