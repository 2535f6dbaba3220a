#include "report/html/svg_chart.h"

#include "base/text/text.h"
#include "report/html/element.h"
#include "report/markup.h"

#include <math.h>

#define WIDTH 440.0
#define RIGHT (WIDTH - 8)
#define TOP 22.0
#define LINE_LEFT 76.0
#define LABEL_CELL_WIDTH 7.0
#define PLOT_HEIGHT 110.0
#define SPAN_HEIGHT 26.0
#define FOOT 20.0
#define FEWEST_BINS 12
#define MOST_BINS 40
#define MOST_DOTS 100

typedef struct Frame {
    Buffer *out;
    const Chart *chart;
    double left;
    double bottom;
} Frame;

static double x_of(const Frame *frame, double value)
{
    return frame->left + (RIGHT - frame->left) * chart_position(frame->chart, value);
}

static double y_of(const Frame *frame, double value)
{
    return frame->bottom - (frame->bottom - TOP) * chart_position(frame->chart, value);
}

static void put_label(const Frame *frame, double x, double y, const char *anchor, const char *text)
{
    buffer_printf(frame->out, "<text x=\"%.0f\" y=\"%.0f\" text-anchor=\"%s\">", x, y, anchor);
    html_put(frame->out, text);
    buffer_puts(frame->out, "</text>");
}

static void put_foot(const Frame *frame, const char *left, const char *middle, const char *right)
{
    double y = frame->bottom + 15;
    buffer_printf(frame->out, "<path class=\"axis\" d=\"M%.0f %.1fH%.0f\"/>", frame->left,
                  frame->bottom + 0.5, RIGHT);
    put_label(frame, frame->left, y, "start", left);
    put_label(frame, (frame->left + RIGHT) / 2, y, "middle", middle);
    put_label(frame, RIGHT, y, "end", right);
}

static void put_legend(const Frame *frame)
{
    const Chart *chart = frame->chart;
    buffer_printf(frame->out, "<text x=\"%.0f\" y=\"11\">", frame->left);
    LIST_EACH (trace, &chart->traces) {
        buffer_printf(frame->out, "<tspan class=\"%s\">■ ", html_class(trace->meaning));
        html_put(frame->out, trace->label);
        buffer_puts(frame->out, "&#8195;</tspan>");
    }
    if (!isnan(chart->marker)) {
        buffer_printf(frame->out, "┊ %s ", chart->marker_label);
        html_put(frame->out, chart_label(chart, chart->marker).text);
    }
    buffer_puts(frame->out, "</text>");
}

static void put_histograms(const Frame *frame)
{
    const Chart *chart = frame->chart;
    size_t bins =
        (size_t)fmin(MOST_BINS, fmax(FEWEST_BINS, 4 * sqrt((double)chart->traces.items->y.count)));
    double shares[MOST_BINS];
    double tallest = 0;
    LIST_EACH (trace, &chart->traces) {
        chart_bins(shares, bins, chart, trace);
        for (size_t i = 0; i < bins; i++)
            tallest = fmax(tallest, shares[i]);
    }
    LIST_EACH (trace, &chart->traces) {
        chart_bins(shares, bins, chart, trace);
        buffer_printf(frame->out, "<path class=\"area %s\" d=\"M%.0f %.0f",
                      html_class(trace->meaning), frame->left, frame->bottom);
        for (size_t i = 0; i < bins; i++)
            buffer_printf(frame->out, "V%.0fH%.0f",
                          frame->bottom - PLOT_HEIGHT * shares[i] / tallest,
                          frame->left + (RIGHT - frame->left) * (double)(i + 1) / (double)bins);
        buffer_printf(frame->out, "V%.0f\"/>", frame->bottom);
    }
}

static void put_spans(const Frame *frame)
{
    double y = TOP + SPAN_HEIGHT / 2;
    LIST_EACH (trace, &frame->chart->traces) {
        const Summary *summary = &trace->summary;
        buffer_printf(frame->out, "<g class=\"%s\"><path class=\"line\" d=\"M%.1f %.0fH%.1f\"/>",
                      html_class(trace->meaning), x_of(frame, summary->min), y,
                      x_of(frame, summary->max));
        if (frame->chart->kind == CHART_BOX)
            buffer_printf(frame->out, "<path class=\"area\" d=\"M%.1f %.0fH%.1fv16H%.1fz\"/>",
                          x_of(frame, summary->p25), y - 8, x_of(frame, summary->p75),
                          x_of(frame, summary->p25));
        buffer_printf(frame->out, "<circle class=\"solid\" cx=\"%.1f\" cy=\"%.0f\" r=\"4\"/></g>",
                      x_of(frame, summary->median), y);
        y += SPAN_HEIGHT;
    }
}

static void put_curve(const Frame *frame, const Trace *trace, double first, double last)
{
    double scale = last > first ? (RIGHT - frame->left) / (last - first) : 0;
    buffer_printf(frame->out, "<polyline class=\"curve%s %s\" points=\"",
                  trace->y.count > MOST_DOTS ? " dense" : "", html_class(trace->meaning));
    for (size_t i = 0; i < trace->y.count && i < trace->x.count; i++)
        buffer_printf(frame->out, "%.0f,%.0f ", frame->left + (trace->x.items[i] - first) * scale,
                      y_of(frame, trace->y.items[i]));
    buffer_puts(frame->out, "\"/>");
    if (trace->y.count == 1 && trace->x.count == 1)
        buffer_printf(frame->out, "<circle class=\"solid %s\" cx=\"%.0f\" cy=\"%.0f\" r=\"3\"/>",
                      html_class(trace->meaning), frame->left + (*trace->x.items - first) * scale,
                      y_of(frame, *trace->y.items));
}

static void put_lines(const Frame *frame)
{
    const Chart *chart = frame->chart;
    double first = INFINITY;
    double last = -INFINITY;
    LIST_EACH (trace, &chart->traces) {
        LIST_EACH (x, &trace->x) {
            first = fmin(first, *x);
            last = fmax(last, *x);
        }
    }
    LIST_EACH (trace, &chart->traces)
        put_curve(frame, trace, first, last);
    put_label(frame, frame->left - 6, TOP + 6, "end", chart_label(chart, chart->high).text);
    put_label(frame, frame->left - 6, frame->bottom, "end", chart_label(chart, chart->low).text);
    put_foot(frame, number_count(first).text, chart->x_label, number_count(last).text);
    if (!isnan(chart->marker))
        buffer_printf(frame->out, "<path class=\"marker\" d=\"M%.0f %.1fH%.0f\"/>", frame->left,
                      y_of(frame, chart->marker), RIGHT);
}

static void put_on_value_axis(const Frame *frame)
{
    const Chart *chart = frame->chart;
    if (chart->kind == CHART_HISTOGRAM)
        put_histograms(frame);
    else
        put_spans(frame);
    put_foot(frame, chart_label(chart, chart->low).text,
             chart_label(chart, chart->low / 2 + chart->high / 2).text,
             chart_label(chart, chart->high).text);
    if (!isnan(chart->marker))
        buffer_printf(frame->out, "<path class=\"marker\" d=\"M%.1f %.0fV%.0f\"/>",
                      x_of(frame, chart->marker), TOP - 4, frame->bottom);
}

/* Room for the labels of a line chart's axis. */
static double line_left(const Chart *chart)
{
    double cells = fmax((double)text_width(chart_label(chart, chart->high).text),
                        (double)text_width(chart_label(chart, chart->low).text));
    return fmin(WIDTH / 2, fmax(LINE_LEFT, LABEL_CELL_WIDTH * cells + 8));
}

void svg_chart(Buffer *out, const Chart *chart)
{
    bool has_spans = chart->kind == CHART_BOX || chart->kind == CHART_INTERVAL;
    Frame frame = {out, chart, chart->kind == CHART_LINE ? line_left(chart) : WIDTH - RIGHT,
                   TOP + (has_spans ? SPAN_HEIGHT * (double)chart->traces.count : PLOT_HEIGHT)};
    buffer_printf(out, "<svg class=\"chart\" role=\"img\" viewBox=\"0 0 %.0f %.0f\">", WIDTH,
                  frame.bottom + FOOT);
    put_legend(&frame);
    if (chart->kind == CHART_LINE)
        put_lines(&frame);
    else
        put_on_value_axis(&frame);
    buffer_puts(out, "</svg>\n");
}
