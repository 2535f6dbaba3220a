#include "view/tables/layout.h"

#include "base/text/text.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

typedef struct SortKey {
    double number;    /* negated in a descending sort */
    const char *text; /* NULL when the number decides */
    int direction;
    size_t position;
} SortKey;

/* Unknown comes last in either direction, and ties keep their order. */
static int compare_keys(const void *left, const void *right)
{
    const SortKey *a = left;
    const SortKey *b = right;
    int order = 0;
    if (a->text && b->text)
        order = a->direction * text_compare_natural(a->text, b->text);
    else if (a->text || b->text)
        order = a->text ? -1 : 1;
    else if (isnan(a->number) || isnan(b->number))
        order = !!isnan(a->number) - !!isnan(b->number);
    else
        order = (a->number > b->number) - (a->number < b->number);
    return order ? order : (a->position > b->position) - (a->position < b->position);
}

static SortKey sort_key(Arena *arena, const Table *table, const Row *row, size_t position)
{
    const Field *field = table->cells->sorted_by;
    Cell cell;
    field_cell(&cell, table->cells, field, row);
    SortKey key = {.direction = table->descending ? -1 : 1, .position = position};
    key.number = key.direction * (isnan(cell.rank) ? cell.value : cell.rank);
    if (isnan(key.number) && field->kind != COLUMN_NUMBER && *cell.text)
        key.text = cell.text == cell.storage.text ? arena_strdup(arena, cell.text) : cell.text;
    return key;
}

void table_sort_rows(Table *table, Row *rows, size_t count)
{
    if (!table->cells->sorted_by || count < 2)
        return;
    Arena scratch = {0};
    SortKey *keys = ARENA_NEW(&scratch, SortKey, count);
    Row *unsorted = ARENA_NEW(&scratch, Row, count);
    if (keys && unsorted) {
        for (size_t i = 0; i < count; i++) {
            unsorted[i] = rows[i];
            keys[i] = sort_key(&scratch, table, &rows[i], i);
        }
        qsort(keys, count, sizeof *keys, compare_keys);
        for (size_t i = 0; i < count; i++)
            rows[i] = unsorted[keys[i].position];
    }
    if (scratch.failed)
        table->shared.arena.failed = true;
    arena_free(&scratch);
}

const Field *layout_sort_field(const Layout *layout, const char *sort)
{
    const char *key = sort + (*sort == '-');
    for (size_t i = 0; *key && i < layout->field_count; i++) {
        const Field *field = &layout->fields[i];
        if (strcasecmp(field->key, key) == 0 || strcasecmp(field->title, key) == 0)
            return field;
    }
    return NULL;
}

static int refuse_sort(Table *table, const char *sort, Error *error)
{
    Arena *arena = &table->shared.arena;
    const Layout *layout = table->cells->layout;
    Strings keys = {0};
    for (size_t i = 0; i < layout->field_count; i++)
        if (layout->fields[i].kind != COLUMN_BAR)
            LIST_PUSH(arena, &keys, layout->fields[i].key);
    return error_set(error, ERROR_USAGE, "cannot sort %s by '%.100s'; choose from %s", layout->noun,
                     sort + (*sort == '-'), strings_join(arena, &keys, ", "));
}

int table_arrange(Table *table, const Arrangement *arrangement, Error *error)
{
    const Layout *layout = table->cells->layout;
    bool is_chosen = arrangement && arrangement->sort && *arrangement->sort;
    const char *sort = is_chosen ? arrangement->sort : layout->default_sort;
    if (sort) {
        table->cells->sorted_by = layout_sort_field(layout, sort);
        table->descending = *sort == '-';
        if (!table->cells->sorted_by)
            return refuse_sort(table, sort, error);
    }
    table->cells->rows_only = arrangement && arrangement->rows_only;
    table->items_total = table->rows.count;
    if (arrangement && arrangement->filter && table_filter(table, arrangement->filter, error) < 0)
        return -1;
    table->items_shown = table->rows.count;
    if (is_chosen)
        table_sort_rows(table, table->rows.items, table->rows.count);
    return 0;
}
