#include "report/txt/plain_chart.h"

#include <math.h>

#define CELLS 32
#define LEVELS 8

static const char *level_glyph(const Plain *plain, double height)
{
    static const char *const blocks[LEVELS] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const letters[LEVELS] = {"_", ".", ":", "-", "=", "+", "*", "#"};
    size_t level = (size_t)lround(height * (LEVELS - 1));
    return (plain->charset == CHARSET_ASCII ? letters : blocks)[level];
}

static size_t cell_of(const Chart *chart, double value)
{
    return (size_t)fmin(CELLS - 1, chart_position(chart, value) * CELLS);
}

static void draw_histogram(const char **cells, const Plain *plain, const Chart *chart,
                           const Trace *trace)
{
    double shares[CELLS];
    double tallest = 0;
    chart_bins(shares, CELLS, chart, trace);
    for (size_t i = 0; i < CELLS; i++)
        tallest = fmax(tallest, shares[i]);
    for (size_t i = 0; i < CELLS; i++)
        if (shares[i] > 0)
            cells[i] = level_glyph(plain, shares[i] / tallest);
}

/* The traces share the cells, so a level lies under the points that it stands for. */
static size_t cell_across(const Chart *chart, double x)
{
    double first = INFINITY;
    double last = -INFINITY;
    size_t most_points = 0;
    LIST_EACH (trace, &chart->traces) {
        first = fmin(first, trace->x.items[0]);
        last = fmax(last, *LIST_LAST(&trace->x));
        if (trace->x.count > most_points)
            most_points = trace->x.count;
    }
    if (last <= first)
        return 0;
    double share = fmax(0, fmin(1, (x - first) / (last - first)));
    return (size_t)lround(share * (fmin(CELLS, (double)most_points) - 1));
}

/* Each cell shows the highest of its points, and one without any repeats the point before. */
static void draw_line(const char **cells, const Plain *plain, const Chart *chart,
                      const Trace *trace)
{
    size_t cell = cell_across(chart, trace->x.items[0]);
    double highest = trace->y.items[0];
    for (size_t i = 0; i < trace->y.count; i++) {
        for (size_t next = cell_across(chart, trace->x.items[i]); cell < next; highest = -INFINITY)
            cells[++cell] = level_glyph(plain, chart_position(chart, trace->y.items[i - 1]));
        highest = fmax(highest, trace->y.items[i]);
        cells[cell] = level_glyph(plain, chart_position(chart, highest));
    }
}

static void draw_span(const char **cells, const Chart *chart, double from, double to,
                      const char *glyph)
{
    for (size_t i = cell_of(chart, from); i <= cell_of(chart, to); i++)
        cells[i] = glyph;
}

static void draw(const char **cells, const Plain *plain, const Chart *chart, const Trace *trace)
{
    const Summary *summary = &trace->summary;
    if (chart->kind == CHART_HISTOGRAM) {
        draw_histogram(cells, plain, chart, trace);
    } else if (chart->kind == CHART_LINE) {
        draw_line(cells, plain, chart, trace);
    } else {
        draw_span(cells, chart, summary->min, summary->max, "-");
        if (chart->kind == CHART_BOX)
            draw_span(cells, chart, summary->p25, summary->p75, "=");
        draw_span(cells, chart, summary->median, summary->median, "o");
    }
    if (!isnan(chart->marker) && chart->kind != CHART_LINE)
        draw_span(cells, chart, chart->marker, chart->marker, "|");
}

static void put_figures(Plain *plain, const Chart *chart, const Trace *trace)
{
    const Summary *summary = &trace->summary;
    Buffer text = {0};
    if (chart->kind == CHART_LINE)
        buffer_printf(&text, "  highest %s, last %s", chart_label(chart, summary->max).text,
                      chart_label(chart, *LIST_LAST(&trace->y)).text);
    else
        buffer_printf(&text, "  %s %s, %s to %s",
                      chart->kind == CHART_INTERVAL ? "estimate" : "median",
                      chart_label(chart, summary->median).text,
                      chart_label(chart, summary->min).text, chart_label(chart, summary->max).text);
    plain_put(plain, buffer_text(&text), MEANING_PLAIN);
    buffer_free(&text);
}

void plain_chart(Plain *plain, const Chart *chart)
{
    size_t label_width = 0;
    LIST_EACH (trace, &chart->traces)
        if (text_width(trace->label) > label_width)
            label_width = text_width(trace->label);
    LIST_EACH (trace, &chart->traces) {
        const char *cells[CELLS] = {0};
        draw(cells, plain, chart, trace);
        buffer_puts(plain->out, "  ");
        plain_put(plain, trace->label, trace->meaning);
        buffer_repeat(plain->out, " ", 1 + label_width - text_width(trace->label));
        for (size_t i = 0; i < CELLS; i++)
            plain_put(plain, cells[i] ? cells[i] : " ", cells[i] ? trace->meaning : MEANING_PLAIN);
        put_figures(plain, chart, trace);
        buffer_putc(plain->out, '\n');
    }
    if (isnan(chart->marker))
        return;
    buffer_printf(plain->out, "  %s%s: ", chart->kind == CHART_LINE ? "" : "| is ",
                  chart->marker_label);
    plain_put(plain, chart_label(chart, chart->marker).text, MEANING_PLAIN);
    buffer_putc(plain->out, '\n');
}
