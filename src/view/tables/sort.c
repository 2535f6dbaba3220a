#include "view/tables/sort.h"

#include "base/text/text.h"

#include <math.h>
#include <stdlib.h>

/* A unit is compared with this many families at most, so that odd data cannot make sorting slow. */
#define MOST_FAMILIES 64

typedef struct SortKey {
    size_t family;    /* of its unit; times and sizes have no order, so each stay together */
    double number;    /* negated in a descending sort */
    const char *text; /* NULL when the number decides */
    int direction;
    size_t position;
    Row row;
} SortKey;

/* Unknown comes last in either direction. */
static int compare_contents(const SortKey *a, const SortKey *b)
{
    if (a->text && b->text)
        return a->direction * text_compare_natural(a->text, b->text);
    if (a->text || b->text)
        return a->text ? -1 : 1;
    if (isnan(a->number) || isnan(b->number))
        return !!isnan(a->number) - !!isnan(b->number);
    if (a->family != b->family)
        return a->family < b->family ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

/* Ties keep their order. */
static int compare_keys(const void *left, const void *right)
{
    const SortKey *a = left;
    const SortKey *b = right;
    int order = compare_contents(a, b);
    return order ? order : (a->position > b->position) - (a->position < b->position);
}

UnitScale sort_scale_of(UnitScales *scales, Arena *arena, const char *unit)
{
    size_t index = map_get(&scales->by_unit, unit);
    if (index < scales->all.count)
        return scales->all.items[index];
    UnitScale scale = {.factor = NAN};
    for (size_t i = 0; i < scales->families.count && i < MOST_FAMILIES && isnan(scale.factor); i++)
        scale = (UnitScale){i, unit_factor(unit, scales->families.items[i])};
    if (isnan(scale.factor)) {
        scale = (UnitScale){scales->families.count, 1};
        LIST_PUSH(arena, &scales->families, unit);
    }
    if (LIST_PUSH(arena, &scales->all, scale))
        map_put(arena, &scales->by_unit, unit, scales->all.count - 1);
    return scale;
}

/* A column sorts by what it shows, and any other field by what it holds. */
static void read_key(SortKey *key, const Place *at, UnitScales *scales)
{
    const char *text;
    if (at->field->title || at->field->show) {
        Cell cell;
        place_cell(&cell, *at);
        key->number = isnan(cell.rank) ? cell.value : cell.rank;
        text = cell.text == cell.storage.text ? arena_strdup(at->arena, cell.text) : cell.text;
    } else {
        Value value = field_value(at);
        key->number = value.number;
        text = isnan(value.number) ? value_line(at->arena, &value) : "";
    }
    if (isnan(key->number) && at->field->kind != COLUMN_NUMBER && *text)
        key->text = text;
    if (at->field->has_row_unit) {
        UnitScale scale = sort_scale_of(scales, at->arena, at->row->ops->unit(at->row));
        key->family = scale.family;
        key->number *= scale.factor;
    }
    key->number *= key->direction;
}

void table_sort_rows(Table *table, Rows *rows)
{
    if (!table->sorted_by || rows->count < 2)
        return;
    Arena scratch = {0};
    SortKey *keys = ARENA_NEW(&scratch, SortKey, rows->count);
    if (keys) {
        UnitScales scales = {0};
        int direction = table->descending ? -1 : 1;
        for (size_t i = 0; i < rows->count; i++) {
            keys[i] = (SortKey){
                .number = NAN, .direction = direction, .position = i, .row = rows->items[i]};
            Place at = table_place(table, &rows->items[i], table->sorted_by, &scratch);
            if (at.field)
                read_key(&keys[i], &at, &scales);
        }
        qsort(keys, rows->count, sizeof *keys, compare_keys);
        for (size_t i = 0; i < rows->count; i++)
            rows->items[i] = keys[i].row;
    }
    table->shared.arena.failed |= scratch.failed;
    arena_free(&scratch);
}

static int refuse_sort(Table *table, const char *name, Error *error)
{
    Arena *arena = &table->shared.arena;
    Strings keys = {0};
    LIST_EACH (field, &table->titled)
        if ((*field)->kind != COLUMN_BAR)
            LIST_PUSH(arena, &keys, (*field)->key);
    return error_set(error, ERROR_USAGE,
                     "cannot sort %s by '%.100s'; choose from %s, or any other field of the JSON",
                     table->listing.view->name, name, strings_join(arena, &keys, ", "));
}

int table_choose_sort(Table *table, const Arrangement *arrangement, Error *error)
{
    const char *sort = arrangement->sort;
    if (!sort && !table->is_folded)
        sort = table->listing.view->default_sort;
    if (!sort)
        return 0;
    table->descending = *sort == '-';
    const char *name = sort + table->descending;
    table->sorted_by = table_field(table, name);
    if (arrangement->is_lenient && !table->sorted_by)
        return table_choose_sort(table, &(Arrangement){0}, error);
    return table->sorted_by ? 0 : refuse_sort(table, name, error);
}
