#include "view/panes/chart.h"

#include <float.h>
#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <string.h>

#define MOST_POINTS 2000
/* Tukey's far fence, in interquartile ranges. */
#define FENCE 3
/* Outliers are one value of a trace, or up to this share of it. */
#define MOST_OUTLYING 0.1
/* The axis is trimmed only when that makes the rest this many times as wide. */
#define LEAST_MAGNIFIED 2

Chart chart_new(ChartKind kind, const char *unit)
{
    return (Chart){.kind = kind, .unit = unit, .marker = NAN};
}

/* Evenly spaced ranks, which keep both the shape of the distribution and its extremes. */
static void thin_distribution(Arena *arena, Trace *trace, Doubles *y)
{
    if (y->count <= MOST_POINTS) {
        LIST_EACH (value, y)
            LIST_PUSH(arena, &trace->y, *value);
        return;
    }
    gsl_sort(y->items, 1, y->count);
    for (size_t i = 0; i < MOST_POINTS; i++)
        LIST_PUSH(arena, &trace->y, y->items[i * (y->count - 1) / (MOST_POINTS - 1)]);
}

/* The lowest and the highest point of each stretch, in their order. */
static void thin_line(Arena *arena, Trace *trace, const Doubles *x, const Doubles *y)
{
    size_t stretch = y->count <= MOST_POINTS ? 1 : y->count / (MOST_POINTS / 2) + 1;
    for (size_t start = 0; start < y->count; start += stretch) {
        size_t end = start + stretch < y->count ? start + stretch : y->count;
        size_t lowest = start;
        size_t highest = start;
        for (size_t i = start; i < end; i++) {
            if (y->items[i] < y->items[lowest])
                lowest = i;
            if (y->items[i] > y->items[highest])
                highest = i;
        }
        for (size_t i = start; i < end; i++) {
            if (i == lowest || i == highest) {
                LIST_PUSH(arena, &trace->x, x->items[i]);
                LIST_PUSH(arena, &trace->y, y->items[i]);
            }
        }
    }
}

void chart_add_trace(Arena *arena, Chart *chart, const char *label, Meaning meaning,
                     const double *x, const double *y, size_t count)
{
    Arena scratch = {0};
    Doubles known_x = {0};
    Doubles known_y = {0};
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(y[i]) || (x && !isfinite(x[i])))
            continue;
        LIST_PUSH(&scratch, &known_y, y[i]);
        if (chart->kind == CHART_LINE)
            LIST_PUSH(&scratch, &known_x, x ? x[i] : (double)(i + 1));
    }
    Trace trace = {.label = label, .meaning = meaning};
    Error error;
    if (scratch.failed ||
        (known_y.count && summary_of(&trace.summary, known_y.items, known_y.count, &error) < 0)) {
        arena->failed = true;
    } else if (known_y.count) {
        if (chart->kind == CHART_LINE)
            thin_line(arena, &trace, &known_x, &known_y);
        else
            thin_distribution(arena, &trace, &known_y);
        LIST_PUSH(arena, &chart->traces, trace);
    }
    arena_free(&scratch);
}

static void widen_to_bulk(double *low, double *high, const Trace *trace)
{
    const Summary *summary = &trace->summary;
    double reach = FENCE * (summary->p75 - summary->p25);
    double lowest = summary->median;
    double highest = summary->median;
    double outliers = 0;
    LIST_EACH (value, &trace->y) {
        if (*value < summary->p25 - reach || *value > summary->p75 + reach) {
            outliers++;
        } else {
            lowest = fmin(lowest, *value);
            highest = fmax(highest, *value);
        }
    }
    bool are_few = outliers <= fmax(1, MOST_OUTLYING * (double)trace->y.count);
    *low = fmin(*low, are_few ? lowest : summary->min);
    *high = fmax(*high, are_few ? highest : summary->max);
}

static void trim_axis(Chart *chart)
{
    double low = chart->marker;
    double high = chart->marker;
    LIST_EACH (trace, &chart->traces)
        widen_to_bulk(&low, &high, trace);
    double width = high - low;
    if (!(width > 0 && LEAST_MAGNIFIED * width < chart->high - chart->low))
        return;
    /* The margin keeps the outliers apart from the rest. */
    chart->low = fmax(chart->low, low - width / 8);
    chart->high = fmin(chart->high, high + width / 8);
}

void chart_fit_axis(Chart *chart)
{
    chart->low = chart->high = chart->marker;
    LIST_EACH (trace, &chart->traces) {
        chart->low = fmin(chart->low, trace->summary.min);
        chart->high = fmax(chart->high, trace->summary.max);
    }
    if (chart->trims_outliers)
        trim_axis(chart);
    if (chart->low == chart->high) {
        double margin = fabs(chart->low) > 1e-300 ? fabs(chart->low) / 20 : 1;
        chart->low = fmax(chart->low - margin, -DBL_MAX);
        chart->high = fmin(chart->high + margin, DBL_MAX);
    }
}

double chart_position(const Chart *chart, double value)
{
    /* Halved, so that an axis across the whole range of doubles does not overflow. */
    return fmin(1, fmax(0, (value / 2 - chart->low / 2) / (chart->high / 2 - chart->low / 2)));
}

void chart_bins(double *shares, size_t count, const Chart *chart, const Trace *trace)
{
    if (!count)
        return;
    memset(shares, 0, count * sizeof *shares);
    LIST_EACH (value, &trace->y) {
        size_t bin = (size_t)(chart_position(chart, *value) * (double)count);
        shares[bin < count ? bin : count - 1] += 1 / (double)trace->y.count;
    }
}

ShortText chart_label(const Chart *chart, double value)
{
    if (strcmp(chart->unit, UNIT_CHANGE) == 0)
        return number_change(value);
    if (strcmp(chart->unit, UNIT_CPU) == 0)
        return number_seconds(value);
    if (strcmp(chart->unit, UNIT_MEMORY) == 0)
        return number_bytes(value);
    return unit_format(value, chart->unit);
}
