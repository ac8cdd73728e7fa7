#include "sim/program/amount.h"

#include <gsl/gsl_randist.h>
#include <math.h>

static int64_t choose(const Amount *amount, RandomStream *random)
{
    double total = 0;
    for (int i = 0; i < amount->choice_count; i++)
        total += amount->choices[i].weight;
    double point = random_fraction(random) * total;
    int i = 0;
    for (; i < amount->choice_count - 1 && point >= amount->choices[i].weight; i++)
        point -= amount->choices[i].weight;
    return amount->choices[i].value;
}

static double draw_unbounded(const Amount *amount, RandomStream *random)
{
    gsl_rng *generator = random_generator(random);
    double value = (double)amount->value;
    switch (amount->kind) {
    case AMOUNT_EXPONENTIAL:
        return gsl_ran_exponential(generator, value);
    case AMOUNT_NORMAL:
        return value + gsl_ran_gaussian(generator, amount->shape);
    case AMOUNT_LOGNORMAL:
        return value * gsl_ran_lognormal(generator, 0, amount->shape);
    case AMOUNT_PARETO:
        return gsl_ran_pareto(generator, amount->shape, value);
    default:
        return (double)choose(amount, random);
    }
}

int64_t amount_draw(const Amount *amount, RandomStream *random)
{
    if (amount->kind == AMOUNT_FIXED)
        return amount->value;
    if (amount->kind == AMOUNT_UNIFORM)
        return random_between(random, amount->min, amount->max);
    double value = draw_unbounded(amount, random);
    return llround(fmin(fmax(value, (double)amount->min), (double)amount->max));
}
