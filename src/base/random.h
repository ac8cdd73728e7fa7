/* Random streams. Each source of randomness has its own, named after what it belongs to, so
 * adding or reordering other parts of a scenario does not change what it draws. */
#pragma once

#include <gsl/gsl_rng.h>
#include <stdint.h>

typedef struct RandomStream {
    uint64_t seed;
    gsl_rng *generator; /* allocated by the first draw */
} RandomStream;

RandomStream random_stream(uint64_t seed, const char *purpose, const char *owner, uint64_t index);
void random_stream_clear(RandomStream *stream);

gsl_rng *random_generator(RandomStream *stream);

/* From 0 up to but not including 1. */
double random_fraction(RandomStream *stream);

/* Both ends are included. */
int64_t random_between(RandomStream *stream, int64_t low, int64_t high);
