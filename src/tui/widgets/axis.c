#include "tui/widgets/axis.h"

#include <math.h>

int axis_cell(double value, double low, double high, int cells)
{
    double share = fmin(fmax((value - low) / (high - low), 0), 1);
    return int_min((int)(share * cells), cells - 1);
}

const char *axis_marker_text(Canvas *canvas, const Chart *chart)
{
    ShortText value = chart_label(chart, chart->marker);
    if (!chart->marker_label)
        return arena_strdup(&canvas->arena, value.text);
    if (chart->marker == 0 && chart->kind == CHART_INTERVAL)
        return chart->marker_label;
    return arena_printf(&canvas->arena, "%s %s", chart->marker_label, value.text);
}
