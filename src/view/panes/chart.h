/* A chart as data, which the screen and each report draw in their own way. */
#pragma once

#include "view/meaning.h"

/* Units whose labels are written as in the stage table. */
#define UNIT_CHANGE "relative change"
#define UNIT_CPU "CPU seconds"
#define UNIT_MEMORY "resident bytes"

/* One data set of a chart. */
typedef struct Trace {
    const char *label; /* "A", "B", "attempt 2" */
    Meaning meaning;
    Doubles x;       /* only in a line chart */
    Doubles y;       /* at most a few thousand; long series are thinned, keeping their extremes */
    Summary summary; /* of all the values */
    bool is_level;   /* in a line chart, it is what another trace's points scatter about */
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
    bool trims_outliers; /* a few far values are drawn at the axis's end, and do not stretch it */
} Chart;

Chart chart_new(ChartKind kind, const char *unit);
/* `x` is used by line charts alone, where NULL counts from 1. Unknown values are left out. */
void chart_add_trace(Arena *arena, Chart *chart, const char *label, Meaning meaning,
                     const double *x, const double *y, size_t count);
/* Sets the axis to hold the traces and the marker. */
void chart_fit_axis(Chart *chart);

/* Fills `shares` with the share of a trace's values in each of `count` equal bins of the axis. */
void chart_bins(double *shares, size_t count, const Chart *chart, const Trace *trace);
/* Where a value lies on the chart's axis, from 0 to 1. */
double chart_position(const Chart *chart, double value);
/* A value on the chart's axis, with its unit. */
ShortText chart_label(const Chart *chart, double value);
