/* Building panes. Running out of memory is sticky, and shows in pane_finish. */
#pragma once

#include "view/panes/pane.h"
#include "view/tables/layout.h"

/* NULL when memory runs out. */
Pane *pane_new(const void *source, const char *title);
/* On failure, or when `status` is one, it frees the pane. */
int pane_finish(const Pane **out, Pane *pane, int status, Error *error);

void pane_add_text(Pane *pane, const char *title, Meaning meaning, const char *format, ...)
    PRINTF_LIKE(4);
/* A paragraph each; nothing when there are none. */
void pane_add_notes(Pane *pane, const char *title, const Strings *notes);
void pane_add_why(Pane *pane, const char *why, const Strings *notes);
void pane_add_log(Pane *pane, const char *title, const LogLines *logs, size_t error_line);

/*
 * A small table whose cells are given row by row. `titles` lists its columns as "name|>figure",
 * where '>' marks numbers. Columns are dropped from the right when space is short. The result is
 * NULL when memory runs out, which the functions that add cells accept.
 */
Table *pane_add_grid(Pane *pane, const char *title, const char *titles);
void grid_text(Table *table, const char *text, Meaning meaning);
void grid_figure(Table *table, double value, const char *text, Meaning meaning);
void grid_number(Table *table, double value, ShortText (*format)(double));

Chart chart_new(ChartKind kind, const char *unit);
/* `x` is used by line charts alone, where NULL counts from 1. Unknown values are left out. */
void chart_add_trace(Pane *pane, Chart *chart, const char *label, Meaning meaning, const double *x,
                     const double *y, size_t count);
/* Sets the axis to hold the traces and the marker. A chart without traces is left out. */
void pane_add_chart(Pane *pane, const char *title, Chart *chart);
/* Left out when the interval is unknown. */
void pane_add_interval(Pane *pane, const char *title, Meaning meaning, double low, double estimate,
                       double high);

/* Units whose labels are written as in the stage table. */
#define UNIT_CHANGE "relative change"
#define UNIT_CPU "CPU seconds"
#define UNIT_MEMORY "resident bytes"

void stage_pane_fill(Pane *pane, const Settings *settings, const StageResult *stage);
void series_pane_fill_brief(Pane *pane, const SeriesResult *series);
int series_pane_fill(Pane *pane, const Comparison *comparison, const Contrast *contrast,
                     const SeriesResult *series, Error *error);
void metric_pane_fill(Pane *pane, const Contrast *contrast, const MetricSummary *metric);
void failure_pane_fill(Pane *pane, const Settings *settings, const Failure *failure);
