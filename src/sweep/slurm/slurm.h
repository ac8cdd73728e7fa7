/* Submits a sweep to Slurm, as a job array of shards and a job that merges them. */
#pragma once

#include "sweep/sweep.h"

/* The jobs run this program in the current folder. The lists end with NULL. */
typedef struct SlurmRequest {
    const Sweep *sweep;
    const char *scenario;               /* its name or file */
    const char *out;                    /* the merged file */
    const char *const *sweep_arguments; /* the options that define the sweep */
    const char *const *merge_arguments;
    const char *const *sbatch_options; /* for both jobs; see sbatch_check_options */
    int64_t shards;                    /* fewer if the cluster or the sweep allows no more */
    int64_t throttle;                  /* the most shards to run at once; 0 for no limit */
    int threads;                       /* of a shard; 0 for the CPUs that Slurm gives it */
    bool resume;
    bool wait;                           /* return only when the merge has ended */
    void (*notify)(const char *message); /* gets news for the user, a line at a time */
} SlurmRequest;

/* Whether a job on another machine can open `path`: it cannot share pipes or standard streams. */
bool slurm_can_open(const char *path);

/* Returns the merge job's id, which the caller frees. */
char *slurm_submit(const SlurmRequest *request, GError **error);
