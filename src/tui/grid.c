#include "tui/grid.h"

#include <math.h>

enum { GAP = 2, TEXT_WIDTH = 24, TIGHT_TEXT_WIDTH = 6, BAR_WIDTH = 9, WIDE_BAR_WIDTH = 21 };

static const Column *column_at(const Grid *grid, size_t index)
{
    return &grid->table->columns.items[index];
}

static const char *title_of(Canvas *canvas, const Table *table, size_t index)
{
    const char *title = table->columns.items[index].title;
    if (index != table->sort_column)
        return title;
    return arena_printf(&canvas->arena, "%s %s", title,
                        table->descending ? canvas_symbol(canvas, "▾", "v")
                                          : canvas_symbol(canvas, "▴", "^"));
}

static int natural_width(Canvas *canvas, const Table *table, size_t index)
{
    const Column *column = &table->columns.items[index];
    if (column->kind == COLUMN_BAR)
        return BAR_WIDTH;
    /* The ASCII spelling of a symbol may be longer than the symbol. */
    int slack = canvas->charset == CHARSET_ASCII && column->kind == COLUMN_TEXT ? 2 : 0;
    return int_max((int)column->width + slack,
                   canvas_measure(canvas, title_of(canvas, table, index)));
}

static int used_width(const Grid *grid, int gap)
{
    int used = -gap;
    for (size_t i = 0; i < grid->count; i++)
        used += grid->width[i] ? grid->width[i] + gap : 0;
    return used;
}

static bool drop_least_important(Grid *grid)
{
    size_t least = SIZE_MAX;
    int priority = 1;
    for (size_t i = 0; i < grid->count; i++) {
        if (grid->width[i] && i != grid->table->sort_column &&
            column_at(grid, i)->priority >= priority) {
            least = i;
            priority = column_at(grid, i)->priority;
        }
    }
    if (least != SIZE_MAX)
        grid->width[least] = 0;
    return least != SIZE_MAX;
}

static void limit_text(Grid *grid, int width)
{
    for (size_t i = 0; i < grid->count; i++)
        if (column_at(grid, i)->kind == COLUMN_TEXT)
            grid->width[i] = int_min(grid->width[i], width);
}

/* When even the essential columns are too wide, the name and the verdict at the ends go last. */
static void squeeze(Grid *grid, int width, int gap)
{
    limit_text(grid, TIGHT_TEXT_WIDTH);
    for (size_t i = grid->count - 1; i-- > 1 && used_width(grid, gap) > width;)
        grid->width[i] = 0;
    for (size_t i = grid->count; i-- > 0 && used_width(grid, gap) > width;)
        grid->width[i] = 0;
}

static void share_spare(Grid *grid, const int *natural, int spare)
{
    for (int before = -1; spare != before;) {
        before = spare;
        for (size_t i = 0; i < grid->count && spare > 0; i++) {
            if (grid->width[i] && grid->width[i] < natural[i]) {
                grid->width[i]++;
                spare--;
            }
        }
    }
    for (size_t i = 0; i < grid->count; i++) {
        if (grid->width[i] && column_at(grid, i)->kind == COLUMN_BAR) {
            int more = int_clamp(spare, 0, WIDE_BAR_WIDTH - BAR_WIDTH) / 2 * 2;
            grid->width[i] += more;
            spare -= more;
        }
    }
}

Grid grid_fit(Canvas *canvas, const Table *table, int width)
{
    Grid grid = {.table = table};
    grid.count = (size_t)int_min((int)table->columns.count, GRID_MAX_COLUMNS);
    int natural[GRID_MAX_COLUMNS], gap = GAP;
    for (size_t i = 0; i < grid.count; i++)
        grid.width[i] = natural[i] = natural_width(canvas, table, i);
    limit_text(&grid, int_max(TEXT_WIDTH, width / 3));
    while (used_width(&grid, gap) > width && drop_least_important(&grid))
        continue;
    if (used_width(&grid, gap) > width)
        limit_text(&grid, 2 * TIGHT_TEXT_WIDTH);
    if (used_width(&grid, gap) > width)
        squeeze(&grid, width, gap = 1);
    share_spare(&grid, natural, width - used_width(&grid, gap));
    for (size_t i = 0, x = 0; i < grid.count; i++) {
        grid.x[i] = (int)x;
        x += grid.width[i] ? (size_t)(grid.width[i] + gap) : 0;
    }
    return grid;
}

static Pen cell_pen(const Grid *grid, Pen pen, size_t column)
{
    pen.x += grid->x[column];
    pen.end = pen.x + grid->width[column];
    return pen;
}

static void write_aligned(const Grid *grid, Pen pen, size_t column, Style style, const char *text)
{
    if (column_at(grid, column)->kind == COLUMN_NUMBER)
        pen_write_right(&pen, style, text);
    else if (column + 1 < grid->count)
        pen_write_name(&pen, style, text);
    else
        pen_write(&pen, style, text);
}

void grid_draw_titles(const Grid *grid, Pen pen)
{
    for (size_t i = 0; i < grid->count; i++) {
        Style style = i == grid->table->sort_column ? MEANING_HEADING : MEANING_QUIET;
        if (grid->width[i] && column_at(grid, i)->kind != COLUMN_BAR)
            write_aligned(grid, cell_pen(grid, pen, i), i, style,
                          title_of(pen.canvas, grid->table, i));
    }
}

static void draw_bar(Pen pen, Style style, double value)
{
    if (isnan(value))
        return;
    const Canvas *canvas = pen.canvas;
    const char *full = canvas_symbol(canvas, "█", "#");
    int side = (pen.end - pen.x) / 2;
    int halves = (int)lround(fmin(fabs(value), 1) * side * 2);
    pen.x += side;
    if (value < 0) {
        pen.x -= (halves + 1) / 2;
        pen_repeat(&pen, style, canvas_symbol(canvas, "▐", "-"), halves % 2);
        pen_repeat(&pen, style, full, halves / 2);
    }
    pen_write(&pen, ROLE_BORDER | (style & STYLE_SELECTED), canvas_symbol(canvas, "│", "|"));
    if (value > 0) {
        pen_repeat(&pen, style, full, halves / 2);
        pen_repeat(&pen, style, canvas_symbol(canvas, "▌", "-"), halves % 2);
    }
}

void grid_draw_row(const Grid *grid, Pen pen, size_t row, Style flags, uint64_t lit)
{
    for (size_t i = 0; i < grid->count; i++) {
        if (!grid->width[i])
            continue;
        Cell cell;
        table_cell(&cell, grid->table, row, i);
        if (column_at(grid, i)->kind == COLUMN_BAR)
            draw_bar(cell_pen(grid, pen, i), cell.meaning | flags, cell.value);
        else
            write_aligned(grid, cell_pen(grid, pen, i), i,
                          (lit >> i & 1 ? (Style)ROLE_CHANGED : cell.meaning) | flags, cell.text);
    }
}
