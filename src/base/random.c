#include "base/random.h"

#include <glib.h>

/* The SplitMix64 step (Steele, Lea and Flood, 2014): near inputs give unrelated outputs. */
static uint64_t mix(uint64_t state, uint64_t input)
{
    uint64_t z = (state ^ input) + UINT64_C(0x9e3779b97f4a7c15);
    z = (z ^ (z >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ (z >> 27)) * UINT64_C(0x94d049bb133111eb);
    return z ^ (z >> 31);
}

static uint64_t mix_text(uint64_t state, const char *text)
{
    for (; *text; text++)
        state = mix(state, (unsigned char)*text);
    return mix(state, 0);
}

RandomStream random_stream(uint64_t seed, const char *purpose, const char *owner, uint64_t index)
{
    return (RandomStream){.seed = mix(mix_text(mix_text(mix(0, seed), purpose), owner), index)};
}

void random_stream_clear(RandomStream *stream)
{
    g_clear_pointer(&stream->generator, gsl_rng_free);
}

gsl_rng *random_generator(RandomStream *stream)
{
    if (G_UNLIKELY(!stream->generator)) {
        /* Three words of state: small enough for a stream in each of thousands of processes. */
        stream->generator = gsl_rng_alloc(gsl_rng_taus2);
        gsl_rng_set(stream->generator, (uint32_t)(stream->seed >> 32));
    }
    return stream->generator;
}

double random_fraction(RandomStream *stream)
{
    return gsl_rng_uniform(random_generator(stream));
}

int64_t random_between(RandomStream *stream, int64_t low, int64_t high)
{
    int64_t offset = (int64_t)(random_fraction(stream) * ((double)(high - low) + 1));
    return low + MIN(offset, high - low);
}
