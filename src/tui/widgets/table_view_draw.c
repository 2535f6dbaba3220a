#include "tui/widgets/table_view.h"

#include "tui/widgets/grid.h"

#include <string.h>

#define LIT_SECONDS 1.5

enum { GUTTER_WIDTH = 3, NEARBY_ROWS = 200 };

/* Looks only nearby, to cost the same at any size. A row from further off counts as new. */
static size_t find_near(const Table *table, const char *id, size_t centre)
{
    size_t first = centre > NEARBY_ROWS ? centre - NEARBY_ROWS : 0;
    for (size_t i = first; i < table->rows.count && i < centre + NEARBY_ROWS; i++)
        if (strcmp(table->rows.items[i].id, id) == 0)
            return i;
    return SIZE_MAX;
}

static bool cell_changed(const Table *table, size_t row, size_t column, const Table *old,
                         size_t old_row)
{
    for (size_t i = 0; old_row != SIZE_MAX && i < old->columns.count; i++) {
        if (strcmp(old->columns.items[i].key, table->columns.items[column].key) == 0) {
            Cell before, after;
            table_cell(&before, old, old_row, i);
            table_cell(&after, table, row, column);
            return strcmp(before.text, after.text) != 0;
        }
    }
    return true;
}

void table_view_light_changes(TableView *view, Runtime *runtime, const Table *old,
                              size_t old_cursor)
{
    const Table *table = view->table;
    size_t height = (size_t)int_min(view->rows_area.height, LIT_ROWS / 2);
    /* Drawing may yet scroll by up to a screenful. */
    view->lit_top = view->cursor > height ? view->cursor - height : 0;
    view->lit_until = runtime->now + LIT_SECONDS;
    memset(view->lit, 0, sizeof view->lit);
    for (size_t i = 0; i < 2 * height && view->lit_top + i < table->rows.count; i++) {
        size_t row = view->lit_top + i;
        size_t old_row = find_near(old, table->rows.items[row].id, old_cursor);
        for (size_t column = 0; column < table->columns.count && column < GRID_MAX_COLUMNS;
             column++)
            if (table->columns.items[column].kind != COLUMN_BAR &&
                cell_changed(table, row, column, old, old_row))
                view->lit[i] |= UINT64_C(1) << column;
    }
}

static void scroll_to_cursor(TableView *view, size_t height)
{
    size_t count = table_view_count(view);
    if (view->top + height > count)
        view->top = count > height ? count - height : 0;
    if (view->cursor >= view->top + height)
        view->top = view->cursor + 1 - height;
    if (view->cursor < view->top)
        view->top = view->cursor;
}

static void draw_gutter(Pen pen, Gutter gutter, bool is_selected)
{
    Style flags = is_selected ? STYLE_SELECTED : 0;
    if (is_selected) {
        Pen fill = pen;
        pen_repeat(&fill, MEANING_PLAIN | flags, " ", pen.end);
    }
    pen.end = pen.x + GUTTER_WIDTH;
    pen_write(&pen, MEANING_PLAIN | flags, is_selected ? canvas_symbol(pen.canvas, "▸", ">") : " ");
    pen_write(&pen, gutter.style | flags, gutter.text);
}

/* Arrows in the right margin say that there are more rows. */
static void draw_more(const TableView *view, Canvas *canvas, Rect area)
{
    Pen first = canvas_pen(canvas, area, 0), last = canvas_pen(canvas, area, area.height - 1);
    if (view->top > 0)
        pen_write_right(&first, MEANING_QUIET, canvas_symbol(canvas, "↑", "^"));
    if (view->top + (size_t)area.height < table_view_count(view))
        pen_write_right(&last, MEANING_QUIET, canvas_symbol(canvas, "↓", "v"));
}

void table_view_draw(TableView *view, Runtime *runtime, Canvas *canvas, Rect area,
                     GutterOf *gutter_of, const void *payload)
{
    const Table *table = view->table;
    if (!table || area.height < 2)
        return;
    Rect titles = rect_take_top(&area, 1);
    view->rows_area = area;
    if (table->rows.count == 0) {
        canvas_paragraph(canvas, rect_inset(area, GUTTER_WIDTH), MEANING_PLAIN,
                         table->when_empty ? table->when_empty : "No rows.");
        return;
    }
    Rect cells = {area.y, area.x + GUTTER_WIDTH, area.height, area.width - GUTTER_WIDTH - 1};
    Grid grid = grid_fit(canvas, table, cells.width);
    grid_draw_titles(&grid, canvas_pen(canvas, cells, titles.y - cells.y));
    scroll_to_cursor(view, (size_t)area.height);
    bool is_lit = !runtime_reached(runtime, view->lit_until);
    for (int line = 0; line < area.height && view->top + (size_t)line < table->rows.count; line++) {
        size_t row = view->top + (size_t)line, lit_row = row - view->lit_top;
        bool is_selected = row == view->cursor;
        draw_gutter(canvas_pen(canvas, area, line), gutter_of(&table->rows.items[row], payload),
                    is_selected);
        grid_draw_row(&grid, canvas_pen(canvas, cells, line), row, is_selected ? STYLE_SELECTED : 0,
                      is_lit && lit_row < LIT_ROWS ? view->lit[lit_row] : 0);
    }
    draw_more(view, canvas, area);
}

const char *table_view_status(const TableView *view, Canvas *canvas)
{
    const Table *table = view->table;
    Arena *arena = &canvas->arena;
    if (!table)
        return "";
    Strings parts = {0};
    if (view->is_pending || view->search)
        strings_add(arena, &parts, "working");
    if (table_view_is_filtered(view))
        strings_add(arena, &parts, "filter %s", view->arrangement.filter);
    if (table->sort_column == SIZE_MAX)
        strings_add(arena, &parts, "default order");
    else
        strings_add(arena, &parts, "sort %s %s", table->columns.items[table->sort_column].title,
                    table->descending ? canvas_symbol(canvas, "▾", "v")
                                      : canvas_symbol(canvas, "▴", "^"));
    ShortText total = number_count((double)table->items_total);
    if (table->items_shown < table->items_total)
        strings_add(arena, &parts, "%s of %s rows", number_count((double)table->items_shown).text,
                    total.text);
    else
        strings_add(arena, &parts, "%s row%s", total.text, text_plural(table->items_total));
    return strings_join(arena, &parts, " · ");
}
