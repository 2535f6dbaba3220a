#include "tui/widgets/meter.h"

#include <math.h>

enum { LABEL_WIDTH = 9, TEXT_WIDTH = 52, MIN_BAR_WIDTH = 6, MAX_BAR_WIDTH = 40 };

static int cell_at(double place, int width)
{
    return int_clamp((int)(fmin(fmax(place, 0), 1) * width), 0, width - 1);
}

/* However little there is, it takes a cell; only nothing takes none. */
static void draw_bar(Pen pen, const Meter *meter)
{
    const Canvas *canvas = pen.canvas;
    int width = pen.end - pen.x;
    Pen fill = pen, mark = pen;
    pen_repeat(&pen, ROLE_BORDER, canvas_symbol(canvas, "·", "."), width);
    fill.x += cell_at(meter->from, width);
    if (meter->fill > 0)
        pen_repeat(&fill, meter->meaning, canvas_symbol(canvas, "■", "#"),
                   cell_at(meter->fill, width) - cell_at(meter->from, width) + 1);
    mark.x += cell_at(meter->mark, width);
    if (!isnan(meter->mark))
        pen_write(&mark, MEANING_HEADING, canvas_symbol(canvas, "│", "|"));
}

void meter_draw(Pen pen, const Meter *meter)
{
    Pen label = pen;
    pen_write(&label, MEANING_QUIET, meter->label);
    pen.x = int_max(pen.x + LABEL_WIDTH, label.x + 1);
    int width = int_min(pen.end - pen.x - TEXT_WIDTH - 3, MAX_BAR_WIDTH);
    if (!isnan(meter->fill) && width >= MIN_BAR_WIDTH) {
        pen_write(&pen, ROLE_BORDER, "[");
        draw_bar((Pen){pen.canvas, pen.y, pen.x, pen.x + width}, meter);
        pen.x += width;
        pen_write(&pen, ROLE_BORDER, "] ");
    }
    pen_write(&pen, isnan(meter->fill) ? meter->meaning : MEANING_PLAIN, meter->text);
}
