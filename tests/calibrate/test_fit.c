#include <math.h>

#include "calibrate/fit.h"
#include "support/test.h"

typedef struct Curve {
    void (*residuals)(const double *factors, double *residuals);
    int trials;
    int last_trial; /* the fit is abandoned here, unless it is 0 */
} Curve;

static bool evaluate(void *context, const double *factors, double *residuals)
{
    Curve *curve = context;
    curve->residuals(factors, residuals);
    return ++curve->trials != curve->last_trial;
}

static bool fit(Curve *curve, size_t factor_count, size_t residual_count, double *factors)
{
    return fit_factors(&(FitProblem){factor_count, residual_count, 500, evaluate, curve}, factors);
}

/* A rate that a link holds at 94 until the cost has grown 50 times, with a little noise. */
static void saturated(const double *factors, double *residuals)
{
    residuals[0] = fmin(94 + 0.01 * sin(1000 * factors[0]), 4700 / factors[0]) - 90;
}

TEST(fit, finds_a_narrow_valley_beyond_a_noisy_plateau)
{
    double factor = 0;
    Curve curve = {.residuals = saturated};
    g_assert_true(fit(&curve, 1, 1, &factor));
    assert_between(factor, 52.2, 52.25);
    g_assert_cmpint(curve.trials, <, 30);
}

static void stairs(const double *factors, double *residuals)
{
    residuals[0] = floor(100 * factors[0]) - 7.2;
}

TEST(fit, settles_on_the_nearest_step)
{
    double factor = 0;
    g_assert_true(fit(&(Curve){.residuals = stairs}, 1, 1, &factor));
    g_assert_cmpfloat(floor(100 * factor), ==, 7);
}

static void at_odds(const double *factors, double *residuals)
{
    residuals[0] = factors[0] - 2;
    residuals[1] = factors[0] - 4;
}

TEST(fit, splits_the_difference_between_figures)
{
    double factor = 0;
    g_assert_true(fit(&(Curve){.residuals = at_odds}, 1, 2, &factor));
    assert_between(factor, 2.9, 3.1);
}

static void out_of_reach(const double *factors, double *residuals)
{
    residuals[0] = 5 + factors[0];
}

TEST(fit, stops_at_the_limit_of_a_factor)
{
    double factor = 0;
    g_assert_true(fit(&(Curve){.residuals = out_of_reach}, 1, 1, &factor));
    assert_between(factor * FIT_FACTOR_LIMIT, 0.999, 1.001);
}

/* Two rates share the first cost, and the third factor starts on a plateau. */
static void coupled(const double *factors, double *residuals)
{
    residuals[0] = 100 / (factors[0] + factors[1]) - 100 / 3.25;
    residuals[1] = 100 / (4 * factors[0] + factors[1]) - 25;
    saturated(&factors[2], &residuals[2]);
}

TEST(fit, solves_for_several_factors)
{
    double factors[3] = {0};
    g_assert_true(fit(&(Curve){.residuals = coupled}, 3, 3, factors));
    assert_between(factors[0], 0.245, 0.255);
    assert_between(factors[1], 2.98, 3.02);
    assert_between(factors[2], 52.1, 52.3);
}

TEST(fit, makes_no_trial_beyond_the_limit_or_a_failure)
{
    double factors[3] = {0};
    Curve limited = {.residuals = coupled};
    g_assert_true(fit_factors(&(FitProblem){3, 3, 9, evaluate, &limited}, factors));
    g_assert_cmpint(limited.trials, ==, 9);
    for (int last = 1; last <= 6; last++) {
        Curve failing = {.residuals = coupled, .last_trial = last};
        g_assert_false(fit(&failing, 3, 3, factors));
        g_assert_cmpint(failing.trials, ==, last);
    }
}
