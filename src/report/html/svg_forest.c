#include "report/html/svg_forest.h"

#include "report/html/element.h"

#include <math.h>

#define WIDTH 220.0
#define MARGIN 22.0
#define HEIGHT 26

static RowChange change_of(const Row *row, const Settings *settings)
{
    if (!row->ops->change)
        return (RowChange){NAN, NAN, NAN, 0};
    return row->ops->change(row, settings);
}

Forest forest_of(const Table *table, const Settings *settings)
{
    static const double reaches[] = {0.1, 0.2, 0.3, 0.5, 1, 2};
    double widest = 0;
    LIST_EACH (row, &table->rows) {
        RowChange estimate = change_of(row, settings);
        /* A very wide interval runs off the axis, and does not flatten every other row. */
        double ends = fmin(fmax(fabs(estimate.low), fabs(estimate.high)), 1);
        widest = fmax(widest, fmax(fabs(estimate.change), isnan(estimate.low) ? 0 : ends));
    }
    size_t i = 0;
    while (i + 1 < COUNT_OF(reaches) && reaches[i] < widest)
        i++;
    return (Forest){settings, reaches[i]};
}

static double x_of(const Forest *forest, double change)
{
    return WIDTH / 2 + (WIDTH / 2 - MARGIN) * fmax(-1, fmin(1, change / forest->reach));
}

void forest_axis(Buffer *out, const Forest *forest)
{
    buffer_printf(out, "<svg class=\"forest\" width=\"%.0f\" height=\"16\">", WIDTH);
    for (int step = -1; step <= 1; step++) {
        /* Nothing falls by more than all of it. */
        double change = fmax(-1, step * forest->reach);
        buffer_printf(out, "<text x=\"%.0f\" y=\"13\" text-anchor=\"middle\">%s%.0f%%</text>",
                      x_of(forest, change), step > 0 ? "+" : "", 100 * change);
    }
    buffer_puts(out, "</svg>");
}

static void put_arrow(Buffer *out, const Forest *forest, double change)
{
    if (fabs(change) > forest->reach)
        buffer_printf(out, "<path class=\"solid\" d=\"M%.0f %dv8l%d-4z\"/>",
                      x_of(forest, change) + copysign(5, change), HEIGHT / 2 - 4,
                      change > 0 ? 7 : -7);
}

void forest_row(Buffer *out, const Forest *forest, const Row *row, Meaning meaning)
{
    RowChange estimate = change_of(row, forest->settings);
    double band = x_of(forest, estimate.noise) - WIDTH / 2;
    buffer_printf(out,
                  "<svg class=\"forest %s\" width=\"%.0f\" height=\"%d\">"
                  "<rect class=\"band\" x=\"%.1f\" width=\"%.1f\" height=\"%d\"/>"
                  "<path class=\"axis\" d=\"M%.0f 0v%d\"/>",
                  html_class(meaning), WIDTH, HEIGHT, WIDTH / 2 - band, 2 * band, HEIGHT, WIDTH / 2,
                  HEIGHT);
    if (!isnan(estimate.low) && !isnan(estimate.high)) {
        buffer_printf(out, "<path class=\"line\" d=\"M%.1f %dH%.1f\"/>", x_of(forest, estimate.low),
                      HEIGHT / 2, x_of(forest, estimate.high));
        put_arrow(out, forest, estimate.low);
        put_arrow(out, forest, estimate.high);
    } else {
        put_arrow(out, forest, estimate.change);
    }
    if (!isnan(estimate.change))
        buffer_printf(out, "<circle class=\"solid\" cx=\"%.1f\" cy=\"%d\" r=\"4\"/>",
                      x_of(forest, estimate.change), HEIGHT / 2);
    buffer_puts(out, "</svg>");
}
