#include "tui/widgets/plot.h"

#include "tui/widgets/line_plot.h"

#include <math.h>
#include <string.h>

enum { MAX_WIDTH = 100, MIN_PLOT_WIDTH = 8, MIN_BINS = 24, HISTOGRAM_HEIGHT = 2 };

#define EIGHTHS 8

/* Labels, then the plot along a horizontal value axis. */
typedef struct Plot {
    Canvas *canvas;
    const Chart *chart;
    Rect labels;
    Rect area;
    int lines; /* drawn so far */
} Plot;

static Pen pen_at(const Plot *plot, int line, double value)
{
    Pen pen = canvas_pen(plot->canvas, plot->area, line);
    pen.x += axis_cell(value, plot->chart->low, plot->chart->high, plot->area.width);
    return pen;
}

static void stroke(const Plot *plot, double from, double to, Style style, const char *unicode,
                   const char *ascii)
{
    Pen pen = pen_at(plot, plot->lines, from);
    int cells = pen_at(plot, plot->lines, to).x - pen.x + 1;
    pen_repeat(&pen, style, canvas_symbol(plot->canvas, unicode, ascii), cells);
}

static void draw_marker(const Plot *plot)
{
    if (!isnan(plot->chart->marker))
        stroke(plot, plot->chart->marker, plot->chart->marker, MEANING_QUIET, "┊", ":");
}

/* Ends a trace's last line. */
static void draw_label(Plot *plot, const Trace *trace)
{
    Pen pen = canvas_pen(plot->canvas, plot->labels, plot->lines++);
    pen_write(&pen, trace->meaning | STYLE_BOLD, trace->label);
}

static void draw_bins(Plot *plot, const Trace *trace, const double *shares, int bins, double top)
{
    static const char *const blocks[] = {"", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const letters[] = {"", "_", ".", ".", "o", "o", "o", "#", "#"};
    int height = plot->chart->traces.count > 1 ? HISTOGRAM_HEIGHT : 2 * HISTOGRAM_HEIGHT;
    int bin_width = plot->area.width / bins;
    for (int level = height - 1; level >= 0; level--) {
        draw_marker(plot);
        for (int bin = 0; bin < bins; bin++) {
            int eighths = shares[bin] > 0 ? (int)ceil(shares[bin] / top * height * EIGHTHS) : 0;
            int part = int_clamp(eighths - level * EIGHTHS, 0, EIGHTHS);
            Pen pen = canvas_pen(plot->canvas, plot->area, plot->lines);
            pen.x += bin * bin_width;
            pen_repeat(&pen, trace->meaning,
                       canvas_symbol(plot->canvas, blocks[part], letters[part]), bin_width);
        }
        plot->lines += level > 0;
    }
    draw_label(plot, trace);
}

static void draw_histograms(Plot *plot)
{
    const Chart *chart = plot->chart;
    double most = 0;
    LIST_EACH (trace, &chart->traces)
        most = fmax(most, (double)trace->y.count);
    int wanted = int_min(int_max((int)(4 * sqrt(most)), MIN_BINS), plot->area.width);
    int bin_width = (plot->area.width + wanted / 2) / wanted;
    size_t bins = (size_t)(plot->area.width / bin_width);
    plot->area.width = (int)bins * bin_width;

    double *shares = ARENA_NEW(&plot->canvas->arena, double, chart->traces.count *bins);
    if (!shares)
        return;
    double top = 0;
    for (size_t i = 0; i < chart->traces.count; i++)
        chart_bins(shares + i * bins, bins, chart, &chart->traces.items[i]);
    for (size_t i = 0; i < chart->traces.count * bins; i++)
        top = fmax(top, shares[i]);
    for (size_t i = 0; i < chart->traces.count; i++)
        draw_bins(plot, &chart->traces.items[i], shares + i * bins, (int)bins, top);
}

static void draw_range(const Plot *plot, Style style, double low, double high)
{
    if (isnan(low) || isnan(high))
        return;
    stroke(plot, low, high, style, "─", "-");
    stroke(plot, low, low, style, "├", "|");
    stroke(plot, high, high, style, "┤", "|");
}

static void draw_box(Plot *plot, const Trace *trace)
{
    const Summary *summary = &trace->summary;
    draw_marker(plot);
    draw_range(plot, trace->meaning, summary->min, summary->max);
    if (!isnan(summary->median)) {
        stroke(plot, summary->p25, summary->p75, trace->meaning, "▒", "=");
        stroke(plot, summary->median, summary->median, trace->meaning, "█", "#");
    }
    draw_label(plot, trace);
}

static void draw_interval(Plot *plot, const Trace *trace)
{
    const double *values = trace->y.items;
    draw_marker(plot);
    if (trace->y.count == 3) {
        draw_range(plot, trace->meaning, values[0], values[2]);
        stroke(plot, values[1], values[1], trace->meaning, "●", "o");
    }
    draw_label(plot, trace);
}

static void draw_marker_label(Plot *plot)
{
    const Chart *chart = plot->chart;
    const char *text = axis_marker_text(plot->canvas, chart);
    Pen pen = pen_at(plot, plot->lines++, chart->marker), left = pen;
    pen_write(&pen, MEANING_HEADING, canvas_symbol(plot->canvas, "▲", "^"));
    pen.x++;
    left.end = left.x - 1;
    left.x = plot->labels.x;
    if (!pen_fits(&pen, text) && pen_fits(&left, text))
        pen_write_right(&left, MEANING_PLAIN, text);
    else
        pen_write(&pen, MEANING_PLAIN, text);
}

static void draw_axis(Plot *plot)
{
    const Chart *chart = plot->chart;
    Pen pen = canvas_pen(plot->canvas, plot->area, plot->lines++);
    pen_printf(&pen, MEANING_QUIET, "%s ", chart_label(chart, chart->low).text);
    pen_write_right(
        &pen, MEANING_QUIET,
        arena_printf(&plot->canvas->arena, " %s", chart_label(chart, chart->high).text));
    Pen middle = pen;
    pen_repeat(&pen, ROLE_BORDER, canvas_symbol(plot->canvas, "─", "-"), plot->area.width);

    ShortText label = chart_label(chart, chart->low / 2 + chart->high / 2);
    int width = canvas_measure(plot->canvas, label.text) + 2;
    int x = plot->area.x + (plot->area.width - width) / 2;
    if (x > middle.x && x + width < middle.end) {
        middle.x = x;
        pen_printf(&middle, MEANING_QUIET, " %s ", label.text);
    }
    if (!isnan(chart->marker))
        draw_marker_label(plot);
}

int plot_draw(Canvas *canvas, Rect area, const Chart *chart)
{
    area.width = int_min(area.width, MAX_WIDTH);
    if (chart->kind == CHART_LINE)
        return line_plot_draw(canvas, area, chart);
    Plot plot = {.canvas = canvas, .chart = chart, .labels = area, .area = area};
    plot.labels.width = 0;
    LIST_EACH (trace, &chart->traces)
        plot.labels.width = int_max(plot.labels.width, canvas_measure(canvas, trace->label));
    plot.labels.width = int_min(plot.labels.width, area.width / 4);
    plot.area.x += plot.labels.width + 1;
    plot.area.width -= plot.labels.width + 1;
    if (plot.area.width < MIN_PLOT_WIDTH)
        return 0;

    if (chart->kind == CHART_HISTOGRAM)
        draw_histograms(&plot);
    LIST_EACH (trace, &chart->traces) {
        if (chart->kind == CHART_BOX)
            draw_box(&plot, trace);
        else if (chart->kind == CHART_INTERVAL)
            draw_interval(&plot, trace);
    }
    draw_axis(&plot);
    return plot.lines;
}
