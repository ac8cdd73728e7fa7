/* The search moves in the factors' logarithms, so that they stay positive and halving is as near
 * as doubling. */
#include "calibrate/fit.h"

#include <glib.h>
#include <gsl/gsl_multimin.h>
#include <math.h>

#define LOG_LIMIT log(FIT_FACTOR_LIMIT)
#define LOG_TOLERANCE 2e-4
#define GOOD_COST 1e-4   /* every residual within 0.01 */
#define PROGRESS 0.99    /* a cost has to fall to this share of the last to be worth pursuing */
#define NOISE_MARGIN 1.2 /* a scan goes on until the cost has risen by this factor */
#define SIMPLEX_STEP 0.5
#define SIMPLEX_TOLERANCE 2e-3

typedef struct Search {
    const FitProblem *problem;
    double *best; /* logarithms */
    double best_cost;
    double *best_residuals;
    double *residuals; /* of the last trial */
    int trials;
    bool abandoned;
} Search;

/* A trial on a line. */
typedef struct Sample {
    double position;
    double cost;
    double residuals[];
} Sample;

typedef struct Line {
    Search *search;
    double *point; /* which moves along `axis` */
    size_t axis;
    GPtrArray *samples; /* by position */
} Line;

static bool is_over(const Search *search)
{
    return search->abandoned || search->best_cost <= GOOD_COST ||
           search->trials >= search->problem->max_trials;
}

static double factor_of(double logarithm)
{
    return exp(CLAMP(logarithm, -LOG_LIMIT, LOG_LIMIT));
}

/* The sum of the squared residuals. */
static double try_point(Search *search, const double *point)
{
    const FitProblem *problem = search->problem;
    if (is_over(search))
        return search->best_cost;
    g_autofree double *factors = g_new(double, problem->factor_count);
    for (size_t i = 0; i < problem->factor_count; i++)
        factors[i] = factor_of(point[i]);
    search->trials++;
    search->abandoned = !problem->evaluate(problem->context, factors, search->residuals);
    if (search->abandoned)
        return search->best_cost;
    double cost = 0;
    for (size_t i = 0; i < problem->residual_count; i++)
        cost += search->residuals[i] * search->residuals[i];
    if (cost < search->best_cost) {
        search->best_cost = cost;
        for (size_t i = 0; i < problem->factor_count; i++)
            search->best[i] = CLAMP(point[i], -LOG_LIMIT, LOG_LIMIT);
        memcpy(search->best_residuals, search->residuals, problem->residual_count * sizeof(double));
    }
    return cost;
}

static void insert_sample(Line *line, guint index, double cost, const double *residuals)
{
    size_t size = line->search->problem->residual_count * sizeof(double);
    Sample *sample = g_malloc(sizeof(Sample) + size);
    sample->position = line->point[line->axis];
    sample->cost = cost;
    memcpy(sample->residuals, residuals, size);
    g_ptr_array_insert(line->samples, (int)index, sample);
}

static double sample_at(Line *line, guint index, double position)
{
    line->point[line->axis] = position;
    double cost = try_point(line->search, line->point);
    insert_sample(line, index, cost, line->search->residuals);
    return cost;
}

/* Doubles or halves the factor, across any plateau, until the fit gets worse. */
static void scan(Line *line, double from, int direction)
{
    Search *search = line->search;
    for (double position = from; position * direction < LOG_LIMIT && !is_over(search);) {
        position = CLAMP(position + direction * G_LN2, -LOG_LIMIT, LOG_LIMIT);
        guint index = direction < 0 ? 0 : line->samples->len;
        if (sample_at(line, index, position) > search->best_cost * NOISE_MARGIN)
            break;
    }
}

/* The least cost between two samples if the residuals ran straight, and at what share of the way.
 * Unlike the costs at its ends, this shows a valley that lies between them. */
static double promise(const Sample *left, const Sample *right, size_t count, double *share)
{
    double along = 0;
    double length = 0;
    for (size_t i = 0; i < count; i++) {
        double change = right->residuals[i] - left->residuals[i];
        along -= left->residuals[i] * change;
        length += change * change;
    }
    *share = length > 0 ? CLAMP(along / length, 0, 1) : 0;
    return left->cost - *share * (2 * along - *share * length);
}

/* Samples the most promising gap; false if none is left. */
static bool refine(Line *line)
{
    double least = line->search->best_cost * PROGRESS;
    guint index = 0;
    double position = 0;
    for (guint i = 1; i < line->samples->len; i++) {
        const Sample *left = line->samples->pdata[i - 1];
        const Sample *right = line->samples->pdata[i];
        double width = right->position - left->position;
        double share = 0;
        double cost = promise(left, right, line->search->problem->residual_count, &share);
        if (width > LOG_TOLERANCE && cost < least) {
            least = cost;
            index = i;
            position = left->position + width * CLAMP(share, 0.2, 0.8);
        }
    }
    if (index > 0)
        sample_at(line, index, position);
    return index > 0;
}

static void search_line(Search *search, size_t axis)
{
    g_autofree double *point =
        g_memdup2(search->best, search->problem->factor_count * sizeof(double));
    g_autoptr(GPtrArray) samples = g_ptr_array_new_with_free_func(g_free);
    Line line = {search, point, axis, samples};
    double start = point[axis];
    insert_sample(&line, 0, search->best_cost, search->best_residuals);
    scan(&line, start, +1);
    scan(&line, start, -1);
    while (!is_over(search) && refine(&line))
        continue;
}

static double simplex_cost(const gsl_vector *point, void *search)
{
    return try_point(search, gsl_vector_const_ptr(point, 0));
}

static void search_simplex(Search *search)
{
    size_t count = search->problem->factor_count;
    gsl_multimin_function function = {simplex_cost, count, search};
    gsl_vector *start = gsl_vector_alloc(count);
    gsl_vector *steps = gsl_vector_alloc(count);
    memcpy(start->data, search->best, count * sizeof(double));
    gsl_vector_set_all(steps, SIMPLEX_STEP);
    gsl_multimin_fminimizer *simplex =
        gsl_multimin_fminimizer_alloc(gsl_multimin_fminimizer_nmsimplex2, count);
    gsl_multimin_fminimizer_set(simplex, &function, start, steps);
    while (!is_over(search) && gsl_multimin_fminimizer_iterate(simplex) == GSL_SUCCESS &&
           gsl_multimin_fminimizer_size(simplex) > SIMPLEX_TOLERANCE)
        continue;
    gsl_multimin_fminimizer_free(simplex);
    gsl_vector_free(steps);
    gsl_vector_free(start);
}

/* The simplex method gets stuck on a plateau and a line search does not, so the two alternate. */
static void search_space(Search *search)
{
    double earlier_cost = INFINITY;
    while (!is_over(search) && search->best_cost < earlier_cost * PROGRESS) {
        search_simplex(search);
        earlier_cost = search->best_cost;
        for (size_t axis = 0; axis < search->problem->factor_count; axis++)
            search_line(search, axis);
    }
}

bool fit_factors(const FitProblem *problem, double *factors)
{
    g_autofree double *best = g_new0(double, problem->factor_count);
    g_autofree double *best_residuals = g_new0(double, problem->residual_count);
    g_autofree double *residuals = g_new0(double, problem->residual_count);
    Search search = {problem, best, INFINITY, best_residuals, residuals, 0, false};
    try_point(&search, best);
    if (problem->factor_count == 1)
        search_line(&search, 0);
    else
        search_space(&search);
    for (size_t i = 0; i < problem->factor_count; i++)
        factors[i] = factor_of(best[i]);
    return !search.abandoned;
}
