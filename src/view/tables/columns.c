/* Chooses a table's columns and measures them. */
#include "view/tables/layout.h"

#include "base/memory/map.h"
#include "base/text/text.h"

#include <math.h>
#include <string.h>

#define BAND_COUNT 1021
/* Leaves the sign, the exponent and one bit more: no band spans two powers of ten. */
#define BITS_BELOW_BAND 51
/* Tiny figures lose their trailing zeros, so the two ends alone might both be short. */
#define FEWEST_MEASURED 16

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

/* Figures of one unit, sign and size, of which the lowest and the highest have been measured. */
typedef struct Band {
    uint64_t key;
    double low;
    double high;
    size_t measured;
} Band;

/* Formatting is what a long table costs, and a figure between two of its band is no wider. */
static bool is_measured(Band *bands, const Layout *layout, const Field *field, const Row *row)
{
    if (!layout->unit || !field->offset || row->kind == ROW_METRIC)
        return false;
    double figure = field_figure(field, row);
    uint64_t key;
    memcpy(&key, &figure, sizeof key);
    key >>= BITS_BELOW_BAND;
    const char *unit = layout->unit(row);
    key = hash_bytes(hash_bytes(HASH_START, &key, sizeof key), unit, strlen(unit));
    Band *band = &bands[key % BAND_COUNT];
    if (band->key != key)
        *band = (Band){key, figure, figure, 0};
    if (band->measured >= FEWEST_MEASURED && figure >= band->low && figure <= band->high)
        return true;
    *band = (Band){key, fmin(band->low, figure), fmax(band->high, figure), band->measured + 1};
    return false;
}

/* False when the column has nothing to show. */
static bool measure(Column *column, const Table *table, const Field *field, Buffer *scratch)
{
    Band bands[BAND_COUNT] = {0};
    bool has_content = false;
    LIST_EACH (row, &table->rows) {
        if (is_measured(bands, table->cells->layout, field, row))
            continue;
        Cell cell;
        field_cell(&cell, table->cells, field, row);
        size_t width = cell_width(scratch, cell.text);
        if (width > column->width)
            column->width = width;
        has_content = has_content || width || !isnan(cell.value);
    }
    return has_content;
}

void table_add_columns(Table *table)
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
