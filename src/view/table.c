#include "view/layout.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

#define SMALLEST_BAR_SCALE 0.25

Table *table_new(const Layout *layout, const void *source)
{
    Table *table = SHARED_NEW(Table);
    if (!table)
        return NULL;
    table->cells = ARENA_NEW(&table->shared.arena, TableCells, 1);
    if (!table->cells || (source && !shared_hold(table, source))) {
        shared_release(table);
        return NULL;
    }
    table->cells->layout = layout;
    table->cells->bar_scale = SMALLEST_BAR_SCALE;
    table->sort_column = SIZE_MAX;
    table->when_empty = "";
    return table;
}

void table_fit_bar(Table *table, double change)
{
    if (fabs(change) > table->cells->bar_scale)
        table->cells->bar_scale = fmin(1, fabs(change));
}

const Field *layout_field(const Layout *layout, const char *key)
{
    for (size_t i = 0; i < layout->field_count; i++)
        if (strcmp(layout->fields[i].key, key) == 0)
            return &layout->fields[i];
    return NULL;
}

void field_cell(Cell *cell, const TableCells *table, const Field *field, const Row *row)
{
    cell->text = "";
    cell->meaning = MEANING_PLAIN;
    cell->value = cell->rank = NAN;
    if (row->kind == ROW_METRIC && table->layout->headings)
        field = layout_field(table->layout->headings, field->key);
    if (!field)
        return;
    Place at = {table, row, NAN};
    if (field->offset)
        memcpy(&at.figure, (const char *)row->item + field->offset, sizeof at.figure);
    field->fill(cell, &at);
}

void table_cell(Cell *cell, const Table *table, size_t row, size_t column)
{
    const TableCells *cells = table->cells;
    if (cells->layout)
        field_cell(cell, cells, cells->columns.items[column], &table->rows.items[row]);
    else
        *cell = cells->fixed.items[row * table->columns.count + column];
}

size_t table_find(const Table *table, const char *id)
{
    for (size_t i = 0; i < table->rows.count; i++)
        if (strcmp(table->rows.items[i].id, id) == 0)
            return i;
    return SIZE_MAX;
}

size_t cell_width(Buffer *scratch, const char *text)
{
    size_t length = 0;
    while (text[length] >= ' ' && text[length] <= '~')
        length++;
    if (!text[length])
        return length;
    buffer_set_length(scratch, 0);
    text_sanitize(scratch, text, CHARSET_UTF8);
    return text_width(buffer_text(scratch));
}

/* False when the column has nothing to show. */
static bool measure(Column *column, const Table *table, const Field *field, Buffer *scratch)
{
    bool has_content = false;
    LIST_EACH (row, &table->rows) {
        Cell cell;
        field_cell(&cell, table->cells, field, row);
        size_t width = cell_width(scratch, cell.text);
        if (width > column->width)
            column->width = width;
        has_content = has_content || width || !isnan(cell.value);
    }
    return has_content;
}

static void add_columns(Table *table)
{
    Arena *arena = &table->shared.arena;
    TableCells *cells = table->cells;
    Buffer scratch = {0};
    for (size_t i = 0; i < cells->layout->field_count; i++) {
        const Field *field = &cells->layout->fields[i];
        Column column = {field->key, field->title, field->kind, field->priority, 0};
        bool is_sorted = field == cells->sorted_by;
        if (!measure(&column, table, field, &scratch) && field->priority > 0 && !is_sorted)
            continue;
        if (is_sorted) {
            table->sort_column = table->columns.count;
            column.priority = column.priority > 1 ? 1 : column.priority;
        }
        LIST_PUSH(arena, &table->columns, column);
        LIST_PUSH(arena, &cells->columns, field);
    }
    arena->failed = arena->failed || scratch.failed;
    buffer_free(&scratch);
}

int table_finish(const Table **out, Table *table, int status, Error *error)
{
    if (status == 0 && !table->cells->rows_only)
        add_columns(table);
    if (status < 0 || arena_check(&table->shared.arena, error) < 0) {
        shared_release(table);
        return -1;
    }
    *out = table;
    return 0;
}
