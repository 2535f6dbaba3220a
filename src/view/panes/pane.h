/* What a drill-down shows, as data: a list of blocks that the screen and the reports each draw. */
#pragma once

#include "view/tables/table.h"

/* One data set of a chart. */
typedef struct Trace {
    const char *label; /* "A", "B", "attempt 2" */
    Meaning meaning;
    Doubles x;       /* only in a line chart */
    Doubles y;       /* at most a few thousand; long series are thinned, keeping their extremes */
    Summary summary; /* of all the values */
} Trace;

typedef enum ChartKind {
    CHART_HISTOGRAM, /* of each trace's y; see chart_bins */
    CHART_BOX,       /* of each trace's summary */
    CHART_LINE,      /* y over x */
    CHART_INTERVAL,  /* one trace, whose y is low, estimate, high */
} ChartKind;

typedef struct Chart {
    ChartKind kind;
    LIST(Trace) traces;
    double low; /* the value axis, shared by all traces; always low < high */
    double high;
    const char *unit; /* for chart_label */
    double marker;    /* a value to mark, such as a limit or the observed change; or NAN */
    const char *marker_label;
    const char *x_label; /* of a line chart: "sample", "seconds" */
} Chart;

typedef enum BlockKind { BLOCK_TEXT, BLOCK_TABLE, BLOCK_CHART, BLOCK_LOG } BlockKind;

typedef struct Block {
    BlockKind kind;
    const char *title; /* NULL continues the block before */
    Meaning meaning;
    const char *text;   /* BLOCK_TEXT: one paragraph, to be wrapped */
    const Table *table; /* BLOCK_TABLE: small, and drawn whole */
    Chart chart;
    LogLines logs;
    size_t error_line; /* in `logs`: where to scroll to first */
} Block;

/* Immutable, and holds what it shows. The most useful blocks come first. */
typedef struct Pane {
    Shared shared;
    const char *title;
    LIST(Block) blocks;
} Pane;

/* For a stage, series, metric or failure row. It may resample, so keep it off the screen's thread.
 */
int pane_of_row(const Pane **out, const Comparison *comparison, size_t treatment, const Row *row,
                Error *error);
/* The same for a stage or failure; for a series, only its reason, samples and figures. */
int pane_of_row_in_brief(const Pane **out, const Comparison *comparison, const Row *row,
                         Error *error);
/* Attempts, memory over time and logs. `detail` is NULL until it has been fetched. */
int pane_of_shard(const Pane **out, const Comparison *comparison, const Shard *shard,
                  const ShardDetail *detail, Error *error);
int pane_of_run(const Pane **out, const RunList *runs, const Run *run, Error *error);
/* The verdict's reasons, every note, the arms and the settings. */
int pane_of_notes(const Pane **out, const Comparison *comparison, size_t treatment, Error *error);

/* Fills `shares` with the share of a trace's values in each of `count` equal bins of the axis. */
void chart_bins(double *shares, size_t count, const Chart *chart, const Trace *trace);
/* Where a value lies on the chart's axis, from 0 to 1. */
double chart_position(const Chart *chart, double value);
/* A value on the chart's axis, with its unit. */
ShortText chart_label(const Chart *chart, double value);
