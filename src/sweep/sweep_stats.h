/* Statistics over the seeds of each point. They are taken from the rows as written, so a fresh, a
 * resumed and a merged sweep give the same. */
#pragma once

#include "sweep/sweep_table.h"

/* Covers the runs that have a value. A figure that needs more runs than there are is NaN. */
typedef struct Estimate {
    int64_t count;
    double mean;
    double deviation; /* of the sample */
    double margin;    /* half the mean's 95% confidence interval, by Student's t */
} Estimate;

typedef struct PointStats {
    const char *const *columns;
    const char *const *varied; /* the point's cells */
    int varied_count;
    int summary_end;
    const Estimate *estimates; /* by column, between "seed" and `summary_end` */
} PointStats;

typedef struct SeedStats SeedStats;

/* `finished` is called for each point in turn. */
SeedStats *seed_stats_new(void (*finished)(void *context, const PointStats *point), void *context);
void seed_stats_free(SeedStats *stats);

void seed_stats_add(SeedStats *stats, const SweepRow *row);

/* Ends the last point. */
void seed_stats_finish(SeedStats *stats);

/* The table of statistics has a row for each point and numeric path. */
void point_stats_append_header(const PointStats *point, TableFormat format, GString *text);
void point_stats_append(const PointStats *point, TableFormat format, GString *text);
