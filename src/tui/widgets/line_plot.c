#include "tui/widgets/line_plot.h"

#include <math.h>

enum { HEIGHT = 7, MIN_PLOT_WIDTH = 8, JOINED_FROM_COLUMNS = 6 };

typedef struct LinePlot {
    Canvas *canvas;
    const Chart *chart;
    Rect area;
    double first_x;
    double last_x;
} LinePlot;

/* The values that fall in one column of the plot. */
typedef struct Bucket {
    double sum;
    double count;
    double low;
    double high;
} Bucket;

static const char *point_symbol(const Canvas *canvas, size_t trace)
{
    static const char *const symbols[] = {"●", "○", "◆", "△", "■"};
    static const char *const letters[] = {"*", "o", "x", "+", "#"};
    trace %= COUNT_OF(symbols);
    return canvas_symbol(canvas, symbols[trace], letters[trace]);
}

static int line_of(const Chart *chart, double value)
{
    return HEIGHT - 1 - axis_cell(value, chart->low, chart->high, HEIGHT);
}

static void put(const LinePlot *plot, int column, double value, Style style, const char *symbol)
{
    Pen pen = canvas_pen(plot->canvas, plot->area, line_of(plot->chart, value));
    pen.x += column;
    pen_write(&pen, style, symbol);
}

static Bucket *fill_buckets(const LinePlot *plot, const Trace *trace)
{
    Bucket *buckets = ARENA_NEW(&plot->canvas->arena, Bucket, (size_t)plot->area.width);
    for (size_t i = 0; buckets && i < trace->y.count && i < trace->x.count; i++) {
        double y = trace->y.items[i];
        Bucket *bucket =
            &buckets[axis_cell(trace->x.items[i], plot->first_x, plot->last_x, plot->area.width)];
        if (bucket->count == 0)
            bucket->low = bucket->high = y;
        bucket->low = fmin(bucket->low, y);
        bucket->high = fmax(bucket->high, y);
        bucket->sum += y;
        bucket->count++;
    }
    return buckets;
}

/* Dots join points that lie far apart, and mark the extremes of a column that holds several. */
static void draw_dots(const LinePlot *plot, const Bucket *buckets, const Trace *trace)
{
    Style style = trace->meaning;
    bool is_sparse = trace->y.count * JOINED_FROM_COLUMNS <= (size_t)plot->area.width;
    const char *dot = canvas_symbol(plot->canvas, "·", ".");
    for (int column = 0, previous = -1; column < plot->area.width; column++) {
        const Bucket *bucket = &buckets[column];
        if (bucket->count == 0)
            continue;
        bool is_joined = is_sparse && previous >= 0;
        for (int between = previous + 1; is_joined && between < column; between++) {
            double from = buckets[previous].sum / buckets[previous].count;
            double step = (bucket->sum / bucket->count - from) / (column - previous);
            put(plot, between, from + step * (between - previous), style, dot);
        }
        put(plot, column, bucket->low, style, dot);
        put(plot, column, bucket->high, style, dot);
        previous = column;
    }
}

static const char *trace_symbol(const Canvas *canvas, const Chart *chart, size_t trace)
{
    if (chart->traces.items[trace].is_level)
        return canvas_symbol(canvas, "─", "=");
    return point_symbol(canvas, trace);
}

/* A level runs on through the columns between its points, and lies under the other traces. */
static void draw_level(const LinePlot *plot, const Bucket *buckets, size_t trace)
{
    const Chart *chart = plot->chart;
    for (int column = 0, previous = -1; column < plot->area.width; column++) {
        if (buckets[column].count == 0)
            continue;
        for (int between = previous; previous >= 0 && between <= column; between++)
            put(plot, between, buckets[between < column ? previous : column].high,
                chart->traces.items[trace].meaning, trace_symbol(plot->canvas, chart, trace));
        previous = column;
    }
}

static void draw_traces(const LinePlot *plot)
{
    const Chart *chart = plot->chart;
    LIST(const Bucket *) all = {0};
    LIST_EACH (trace, &chart->traces) {
        const Bucket *buckets = fill_buckets(plot, trace);
        if (!buckets || !LIST_PUSH(&plot->canvas->arena, &all, buckets))
            return;
        if (trace->is_level)
            draw_level(plot, buckets, all.count - 1);
        else
            draw_dots(plot, buckets, trace);
    }
    for (size_t i = 0; i < all.count; i++) {
        for (int column = 0; column < plot->area.width; column++) {
            const Bucket *bucket = &all.items[i][column];
            if (bucket->count > 0 && !chart->traces.items[i].is_level)
                put(plot, column, bucket->sum / bucket->count, chart->traces.items[i].meaning,
                    point_symbol(plot->canvas, i));
        }
    }
}

static ShortText x_text(double x)
{
    return x == floor(x) ? number_count(x) : number_short(x);
}

static void draw_x_axis(const LinePlot *plot)
{
    Canvas *canvas = plot->canvas;
    Pen pen = canvas_pen(canvas, plot->area, HEIGHT);
    pen.x--;
    pen_write(&pen, ROLE_BORDER, canvas_symbol(canvas, "└", "+"));
    pen_printf(&pen, MEANING_QUIET, "%s ", x_text(plot->first_x).text);
    pen_write_right(&pen, MEANING_QUIET,
                    arena_printf(&canvas->arena, " %s (%s)", x_text(plot->last_x).text,
                                 plot->chart->x_label ? plot->chart->x_label : "x"));
    pen_repeat(&pen, ROLE_BORDER, canvas_symbol(canvas, "─", "-"), plot->area.width);
}

/* An entry that does not fit starts another line. */
static void draw_legend_entry(Pen *pen, int left, Style style, const char *symbol,
                              const char *label)
{
    const char *entry = arena_printf(&pen->canvas->arena, "%s %s", symbol, label);
    if (pen->x > left && !pen_fits(pen, entry))
        *pen = (Pen){pen->canvas, pen->y + 1, left, pen->end};
    pen_write(pen, style, entry);
    pen->x += 3;
}

/* Returns the line after it. */
static int draw_legend(const LinePlot *plot, int line)
{
    const Chart *chart = plot->chart;
    Canvas *canvas = plot->canvas;
    Pen pen = canvas_pen(canvas, plot->area, line);
    for (size_t i = 0; i < chart->traces.count; i++)
        draw_legend_entry(&pen, plot->area.x, chart->traces.items[i].meaning,
                          trace_symbol(canvas, chart, i), chart->traces.items[i].label);
    if (!isnan(chart->marker))
        draw_legend_entry(&pen, plot->area.x, MEANING_WARNING, canvas_symbol(canvas, "┄", "-"),
                          axis_marker_text(canvas, chart));
    return pen.y - plot->area.y + 1;
}

int line_plot_draw(Canvas *canvas, Rect area, const Chart *chart)
{
    ShortText labels[HEIGHT] = {0};
    labels[0] = chart_label(chart, chart->high);
    labels[HEIGHT / 2] = chart_label(chart, chart->low / 2 + chart->high / 2);
    labels[HEIGHT - 1] = chart_label(chart, chart->low);
    int margin = 0;
    for (int line = 0; line < HEIGHT; line++)
        margin = int_max(margin, canvas_measure(canvas, labels[line].text) + 2);

    LinePlot plot = {
        canvas, chart, {area.y, area.x + margin, HEIGHT, area.width - margin}, NAN, NAN};
    if (plot.area.width < MIN_PLOT_WIDTH)
        return 0;
    LIST_EACH (trace, &chart->traces) {
        LIST_EACH (x, &trace->x) {
            plot.first_x = fmin(plot.first_x, *x);
            plot.last_x = fmax(plot.last_x, *x);
        }
    }
    for (int line = 0; line < HEIGHT; line++) {
        Pen pen = {canvas, area.y + line, area.x, plot.area.x};
        pen_write_right(&pen, ROLE_BORDER, canvas_symbol(canvas, " │", " |"));
        pen_write_right(&pen, MEANING_QUIET, labels[line].text);
    }
    if (!isnan(chart->marker)) {
        Pen pen = canvas_pen(canvas, plot.area, line_of(chart, chart->marker));
        pen_repeat(&pen, MEANING_WARNING, canvas_symbol(canvas, "┄", "-"), plot.area.width);
    }
    draw_traces(&plot);
    draw_x_axis(&plot);
    return draw_legend(&plot, HEIGHT + 1);
}
