#include "tui/widgets/lighting.h"

#include <string.h>

enum { NEARBY_ROWS = 200 };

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

void lighting_find(Lighting *lighting, const Table *table, size_t cursor, const Table *old,
                   size_t old_cursor, int height)
{
    /* Drawing may yet scroll by up to a screenful. */
    size_t reach = (size_t)int_min(height, LIT_ROWS / 2);
    *lighting = (Lighting){.top = cursor > reach ? cursor - reach : 0};
    for (size_t i = 0; i < 2 * reach && lighting->top + i < table->rows.count; i++) {
        size_t row = lighting->top + i;
        size_t old_row = find_near(old, table->rows.items[row].id, old_cursor);
        for (size_t column = 0; column < table->columns.count && column < LIT_COLUMNS; column++)
            if (table->columns.items[column].kind != COLUMN_BAR &&
                cell_changed(table, row, column, old, old_row))
                lighting->columns[i] |= UINT64_C(1) << column;
    }
}

uint64_t lighting_of_row(const Lighting *lighting, size_t row)
{
    if (row < lighting->top || row >= lighting->top + LIT_ROWS)
        return 0;
    return lighting->columns[row - lighting->top];
}
