#include "view/panes/small_table.h"

#include "base/text/text.h"

#include <math.h>

/* A row's item is the list of its cells, and a field's offset is an index into that. */
typedef LIST(Cell) GivenCells;

static const RowOps given_ops = {.name = "row"};

static void show_given(Cell *cell, const Place *at)
{
    const GivenCells *cells = at->row->item;
    if (at->field->offset < cells->count)
        *cell = cells->items[at->field->offset];
}

static void add_columns(Table *table, const char *titles)
{
    Arena *arena = &table->shared.arena;
    Strings names = text_split(arena, titles, '|');
    if (!LIST_RESERVE(arena, &table->fields, names.count))
        return;
    for (size_t i = 0; i < names.count; i++) {
        bool is_number = *names.items[i] == '>';
        Column column = {.title = names.items[i] + is_number};
        column.key = *column.title ? column.title : "name";
        column.kind = is_number ? COLUMN_NUMBER : COLUMN_TEXT;
        if (i > 1)
            column.priority = (int)i - 1;
        LIST_PUSH(arena, &table->fields,
                  (Field){.key = column.key, .offset = i, .show = show_given});
        column.field = LIST_LAST(&table->fields);
        LIST_PUSH(arena, &table->columns, column);
    }
}

Table *pane_add_table(Pane *pane, const char *title, const char *titles)
{
    Table *table = table_new(&given_ops);
    bool is_held = table && shared_hold(pane, table);
    shared_release(table);
    if (!is_held) {
        pane->shared.arena.failed = true;
        return NULL;
    }
    add_columns(table, titles);
    LIST_PUSH(&pane->shared.arena, &pane->blocks,
              (Block){.kind = BLOCK_TABLE, .title = title, .table = table});
    return table->columns.count ? table : NULL;
}

/* The cells of the last row, or of a new one when that is full. NULL when memory runs out. */
static GivenCells *open_row(Table *table, const char *name)
{
    if (table->rows.count) {
        GivenCells *last = (GivenCells *)LIST_LAST(&table->rows)->item;
        if (last->count < table->columns.count)
            return last;
    }
    GivenCells *cells = ARENA_NEW(&table->shared.arena, GivenCells, 1);
    if (cells)
        LIST_PUSH(&table->shared.arena, &table->rows,
                  (Row){.id = name, .item = cells, .ops = &given_ops, .name = name});
    table->items_shown = table->items_total = table->rows.count;
    return cells;
}

void table_add_figure(Table *table, double value, const char *text, Meaning meaning)
{
    if (!table)
        return;
    Arena *arena = &table->shared.arena;
    Cell cell = {
        .text = arena_strdup(arena, text), .meaning = meaning, .value = value, .rank = NAN};
    GivenCells *cells = open_row(table, cell.text);
    if (!cells)
        return;
    Column *column = &table->columns.items[cells->count];
    LIST_PUSH(arena, cells, cell);
    Buffer scratch = {0};
    size_t width = cell_width(&scratch, cell.text);
    buffer_free(&scratch);
    if (width > column->width)
        column->width = width;
}

void table_add_text(Table *table, const char *text, Meaning meaning)
{
    table_add_figure(table, NAN, text, meaning);
}

void table_add_number(Table *table, double value, ShortText (*format)(double))
{
    table_add_figure(table, value, format(value).text,
                     isnan(value) ? MEANING_QUIET : MEANING_PLAIN);
}
