/* Least squares without derivatives, for residuals that are stepwise and noisy. Deterministic. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A residual within 1 of 0 is acceptable, and the search ends once all are near 0. */
typedef struct FitProblem {
    size_t factor_count;
    size_t residual_count;
    int max_trials; /* calls of `evaluate`; at least 1 */
    /* Gives finite residuals, or false to abandon the fit. The first call has every factor at 1. */
    bool (*evaluate)(void *context, const double *factors, double *residuals);
    void *context;
} FitProblem;

/* Each factor stays between its inverse and this. */
#define FIT_FACTOR_LIMIT 1024.0

/* Gives the best factors that were tried; false if the fit was abandoned. */
bool fit_factors(const FitProblem *problem, double *factors);
