#include "tui/widgets/grid.h"

#include <math.h>
#include <string.h>

enum { GAP = 2, TEXT_WIDTH = 24, TIGHT_TEXT_WIDTH = 6, ROOMY_WIDTH = 120 };
enum { BAR_WIDTH = 7, WIDE_BAR_WIDTH = 21 };

/* Gaps narrow before a column of this priority, or a more important one, is dropped. */
enum { WORTH_A_SQUEEZE = 3 };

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

static int natural_width(Canvas *canvas, const Table *table, size_t index, int width)
{
    const Column *column = &table->columns.items[index];
    if (column->kind == COLUMN_BAR)
        return width < ROOMY_WIDTH ? BAR_WIDTH : 2 * BAR_WIDTH - 1;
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

static int priority_of(const Grid *grid, size_t index)
{
    return grid->width[index] && index != grid->table->sort_column
               ? column_at(grid, index)->priority
               : 0;
}

/* Columns of one priority, such as a figure's A and B, go together. */
static void drop_columns(Grid *grid, int width, int gap, int kept_priority)
{
    while (used_width(grid, gap) > width) {
        int highest = 0;
        for (size_t i = 0; i < grid->count; i++)
            highest = int_max(highest, priority_of(grid, i));
        if (highest <= kept_priority)
            return;
        for (size_t i = 0; i < grid->count; i++)
            if (priority_of(grid, i) == highest)
                grid->width[i] = 0;
    }
}

static void limit_text(Grid *grid, int from_priority, int width)
{
    for (size_t i = 0; i < grid->count; i++)
        if (column_at(grid, i)->kind == COLUMN_TEXT && priority_of(grid, i) >= from_priority)
            grid->width[i] = int_min(grid->width[i], width);
}

static size_t last_shown(const Grid *grid)
{
    size_t last = 0;
    for (size_t i = 0; i < grid->count; i++)
        last = grid->width[i] ? i : last;
    return last;
}

/* When even the essential columns are too wide, the two at the ends go last. */
static void squeeze(Grid *grid, int width)
{
    limit_text(grid, 0, TIGHT_TEXT_WIDTH);
    for (size_t i = last_shown(grid); i-- > 1 && used_width(grid, 1) > width;)
        grid->width[i] = 0;
    for (size_t i = grid->count; i-- > 0 && used_width(grid, 1) > width;)
        grid->width[i] = 0;
}

/* Both return what is still spare. */
static int widen_text(Grid *grid, const int *natural, int spare)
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
    return spare;
}

static int widen_gaps(const Grid *grid, int *gaps, int spare)
{
    for (size_t i = grid->count; i-- > 1;) {
        gaps[i] = grid->width[i] ? 1 + (spare > 0) : 0;
        spare -= gaps[i] > 1;
    }
    return spare;
}

static void place_columns(Grid *grid, const int *natural, int width)
{
    int gaps[GRID_MAX_COLUMNS] = {0};
    int spare = widen_text(grid, natural, widen_gaps(grid, gaps, width - used_width(grid, 1)));
    for (int i = 0, x = 0; i < (int)grid->count; i++) {
        if (grid->width[i] && column_at(grid, (size_t)i)->kind == COLUMN_BAR) {
            int more = int_clamp(spare, 0, WIDE_BAR_WIDTH - grid->width[i]) / 2 * 2;
            grid->width[i] += more;
            spare -= more;
        }
        grid->x[i] = x ? x + gaps[i] : 0;
        x = grid->x[i] + grid->width[i];
    }
}

Grid grid_fit(Canvas *canvas, const Table *table, int width)
{
    Grid grid = {.table = table};
    grid.count = (size_t)int_min((int)table->columns.count, GRID_MAX_COLUMNS);
    int natural[GRID_MAX_COLUMNS] = {0};
    for (size_t i = 0; i < grid.count; i++)
        grid.width[i] = natural[i] = natural_width(canvas, table, i, width);
    limit_text(&grid, 0, int_max(TEXT_WIDTH, width / 3));
    drop_columns(&grid, width, GAP, WORTH_A_SQUEEZE);
    if (used_width(&grid, 1) > width)
        limit_text(&grid, 2, TEXT_WIDTH / 2);
    drop_columns(&grid, width, 1, WORTH_A_SQUEEZE - 1);
    if (used_width(&grid, 1) > width)
        limit_text(&grid, 0, TEXT_WIDTH * 2 / 3);
    drop_columns(&grid, width, 1, 0);
    if (used_width(&grid, 1) > width)
        squeeze(&grid, width);
    place_columns(&grid, natural, width);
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
    else if (column < last_shown(grid) || column == 0)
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

/* "size=4MB input=logs" as "4MB logs", since the keys are the same in every row. */
static const char *without_keys(Arena *arena, const char *text)
{
    Strings words = text_split(arena, text, ' ');
    LIST_EACH (word, &words) {
        const char *equals = strchr(*word, '=');
        if (**word && !equals)
            return text;
        *word = equals ? equals + 1 : *word;
    }
    return strings_join(arena, &words, " ");
}

void grid_draw_row(const Grid *grid, Pen pen, size_t row, Style flags, uint64_t lit)
{
    size_t last = last_shown(grid);
    for (size_t i = 0; i < grid->count; i++) {
        if (!grid->width[i])
            continue;
        Cell cell;
        table_cell(&cell, grid->table, row, i);
        const Column *column = column_at(grid, i);
        Style style = (lit >> i & 1 ? (Style)ROLE_CHANGED : cell.meaning) | flags;
        Pen padding = cell_pen(grid, pen, i);
        padding.end = pen.x + grid->x[last];
        if (style != MEANING_PLAIN && !(flags & STYLE_SELECTED))
            pen_repeat(&padding, style | STYLE_PADDING, " ", grid->width[i] + GAP);
        if (column->kind == COLUMN_TEXT && (int)column->width > grid->width[i])
            cell.text = without_keys(&pen.canvas->arena, cell.text);
        if (column->kind == COLUMN_BAR)
            draw_bar(cell_pen(grid, pen, i), style, cell.value);
        else
            write_aligned(grid, cell_pen(grid, pen, i), i, style, cell.text);
    }
}
