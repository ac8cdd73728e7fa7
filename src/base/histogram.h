/* Percentiles of non-negative values, to within 0.4%, in memory that does not grow with their
 * number. */
#pragma once

#include <stdint.h>

typedef struct HistogramBucket {
    int64_t count;
    double sum;
} HistogramBucket;

enum {
    HISTOGRAM_OCTAVES = 56
};

/* All zeros is an empty histogram. */
typedef struct Histogram {
    HistogramBucket *octaves[HISTOGRAM_OCTAVES]; /* each is allocated on first use */
    int64_t count;
    int64_t max;
} Histogram;

void histogram_clear(Histogram *histogram);
void histogram_add(Histogram *histogram, int64_t value);

/* By nearest rank; 0 if the histogram is empty. */
int64_t histogram_quantile(const Histogram *histogram, int64_t parts, int64_t whole);

static inline int64_t histogram_percentile(const Histogram *histogram, int percent)
{
    return histogram_quantile(histogram, percent, 100);
}
