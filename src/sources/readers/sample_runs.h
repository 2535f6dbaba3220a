/* Tells which run each row of a table belongs to, by a column of commits, dates or numbers. */
#pragma once

#include "sources/readers/sample_columns.h"

/* As SourceOptions.split, it asks that a table's rows be parted into runs. No column is so named.
 */
#define SPLIT_INTO_RUNS "\n"

typedef struct SampleRuns {
    size_t name; /* the columns, or SIZE_MAX */
    size_t commit;
    size_t date;
    Strings dates; /* the first of each run */
} SampleRuns;

/* Takes the columns that describe runs away from the series' names and values. */
SampleRuns sample_runs_find(const Reading *reading, SampleColumns *columns);
/* Begins the run of the table's present row. */
int sample_runs_take_row(SampleRuns *runs, Reading *reading, const TextTable *table, Error *error);
/* Gives the runs their times, once all the dates can show whether days or months come first. */
int sample_runs_finish(const SampleRuns *runs, Reading *reading, Error *error);
