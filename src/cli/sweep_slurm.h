/* A sweep as a Slurm job array, and a job that merges it. */
#pragma once

#include "cli/command.h"
#include "sweep/sweep.h"

extern const Option slurm_options[];

/* Whether the options go together. */
bool slurm_check_options(const Arguments *arguments, GError **error);

/* The jobs repeat this command's options, in the current folder. */
bool slurm_submit(const Arguments *arguments, const Sweep *sweep, GError **error);
