/* The steps of series_analyze, in order. Between them, rows are sorted by metric, then by id. */
#pragma once

#include "analysis/series/series.h"

#include <math.h>
#include <string.h>

/* Makes a row of each series, with the treatment's values in the baseline's unit. */
int series_match(SeriesAnalysis *analysis, Arena *arena, const Arm *baseline, const Arm *treatment,
                 const Settings *settings, Error *error);
int series_check_overlap(const SeriesAnalysis *analysis, Arena *arena, const Arm *baseline,
                         const Arm *treatment, Error *error);
int series_check_metrics(const SeriesAnalysis *analysis, Arena *arena, const Settings *settings,
                         Error *error);
void series_mark_ignored(SeriesAnalysis *analysis, Arena *arena, const Settings *settings);
/* Names each row by the dimensions that vary, and lists the others. */
void series_name_scenarios(SeriesAnalysis *analysis, Arena *arena);
/* Every figure of every row. None depends on a threshold. */
int series_measure(SeriesAnalysis *analysis, Arena *arena, const Resampling *resampling,
                   const SeriesAnalysis *previous, Error *error);
/* Gives the rows their verdicts, and sums each metric up. */
void series_judge(SeriesAnalysis *analysis, Arena *arena, const Settings *settings);

static inline bool series_is_matched(const SeriesResult *row)
{
    return row->baseline.is_present && row->treatment.is_present;
}

static inline bool series_has_failed(const SeriesResult *row)
{
    return row->baseline.failure || row->treatment.failure;
}

static inline bool series_is_comparable(const SeriesResult *row)
{
    return series_is_matched(row) && !row->obstacle && !series_has_failed(row);
}

static inline bool series_has_samples(const SeriesResult *row)
{
    return row->baseline.values.count > 0 && row->treatment.values.count > 0;
}

/* Whether the row moved the way that its direction calls better. */
static inline bool series_is_gain(const SeriesResult *row)
{
    return (row->better == BETTER_LOWER && row->delta < 0) ||
           (row->better == BETTER_HIGHER && row->delta > 0);
}

/* The logarithm of treatment / baseline; NAN for a row that no geometric mean can take. */
static inline double series_log_ratio(const SeriesResult *row)
{
    double a = row->baseline.summary.mean;
    double b = row->treatment.summary.mean;
    return series_is_comparable(row) && a > 0 && b > 0 ? log(b) - log(a) : NAN;
}

/* How many rows, from `first` on, share its metric. */
static inline size_t series_rows_of_metric(const SeriesAnalysis *analysis, size_t first)
{
    const SeriesResult *rows = analysis->rows.items;
    size_t end = first + 1;
    while (end < analysis->rows.count && strcmp(rows[end].metric, rows[first].metric) == 0)
        end++;
    return end - first;
}
