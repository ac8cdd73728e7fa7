#include "base/histogram.h"

#include <glib.h>
#include <math.h>

enum {
    BUCKET_BITS = 8,
    BUCKETS = 1 << BUCKET_BITS
};

void histogram_clear(Histogram *histogram)
{
    for (int i = 0; i < HISTOGRAM_OCTAVES; i++)
        g_free(histogram->octaves[i]);
    *histogram = (Histogram){0};
}

void histogram_add(Histogram *histogram, int64_t value)
{
    /* Octave 0 holds the values below BUCKETS exactly; each later one spans a doubling. */
    int octave = value < BUCKETS ? 0 : 64 - __builtin_clzll((uint64_t)value) - BUCKET_BITS;
    int64_t index = octave == 0 ? value : (value >> (octave - 1)) - BUCKETS;
    if (G_UNLIKELY(!histogram->octaves[octave]))
        histogram->octaves[octave] = g_new0(HistogramBucket, BUCKETS);
    HistogramBucket *bucket = &histogram->octaves[octave][index];
    bucket->count++;
    bucket->sum += (double)value;
    histogram->count++;
    histogram->max = MAX(histogram->max, value);
}

int64_t histogram_quantile(const Histogram *histogram, int64_t parts, int64_t whole)
{
    int64_t rank = MAX(1, (histogram->count * parts + whole - 1) / whole);
    for (int octave = 0; octave < HISTOGRAM_OCTAVES; octave++) {
        const HistogramBucket *buckets = histogram->octaves[octave];
        for (int i = 0; buckets && i < BUCKETS; i++) {
            rank -= buckets[i].count;
            /* The bucket's mean is exact when all its values are equal, as with a timer. */
            if (rank <= 0)
                return MIN(llround(buckets[i].sum / (double)buckets[i].count), histogram->max);
        }
    }
    return 0;
}
