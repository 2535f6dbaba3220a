#include "view/tables/layout.h"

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

double field_figure(const Field *field, const Row *row)
{
    double figure = NAN;
    if (field->offset)
        memcpy(&figure, (const char *)row->item + field->offset, sizeof figure);
    return figure;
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
    field->fill(cell, &(Place){table, row, field_figure(field, row)});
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

int table_finish(const Table **out, Table *table, int status, Error *error)
{
    if (status == 0 && !table->cells->rows_only)
        table_add_columns(table);
    if (status < 0 || arena_check(&table->shared.arena, error) < 0) {
        shared_release(table);
        return -1;
    }
    *out = table;
    return 0;
}
