/* Cells as spreadsheets, R and pandas spell them. */
#pragma once

#include "sweep/sweep_table.h"

/* Reads "-1,234.5", "1.2E+05" or "0.5 %", given the decimal sign. NaN if it is not such a cell. */
double cell_read_number(const char *at, char decimal);

/* The cell, or a sweep's spelling of it if it means true, false or missing. */
const char *cell_respell(const char *cell);

/* A whole id ends a row, so it shows that the row was not cut off. */
bool cell_is_sweep_id(const char *cell);

/* A variant is a name even where it looks like a number. */
bool column_holds_names(const char *column);

/* Whether the row's cells are all spelled as a sweep writes them. */
bool row_is_as_written(const SweepRow *row);

/* A spreadsheet that expects decimal commas opens 1.234 as 1234, and leaves 1.23 alone. The signs
 * are that no number has three decimals, and that a whole one dwarfs its column's fractions. */
typedef struct LostPoints {
    bool has_three_decimals;
    struct ColumnSizes *sizes; /* the caller frees it */
} LostPoints;

void lost_points_add(LostPoints *check, const SweepRow *row);

/* NULL if nothing is suspect. The caller frees it. */
char *lost_points_remark(const LostPoints *check, const char *const *columns);
