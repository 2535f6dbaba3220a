#include "view/tables/sort.h"

#include "base/text/text.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

typedef struct SortKey {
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

/* A column sorts by what it shows, and any other field by what it holds. */
static void read_key(SortKey *key, const Place *at)
{
    const char *text;
    if (at->field->title) {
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
    key->number *= key->direction;
}

void table_sort_rows(Table *table, Rows *rows)
{
    if (!table->sorted_by || rows->count < 2)
        return;
    Arena scratch = {0};
    SortKey *keys = ARENA_NEW(&scratch, SortKey, rows->count);
    if (keys) {
        int direction = table->descending ? -1 : 1;
        for (size_t i = 0; i < rows->count; i++) {
            keys[i] = (SortKey){
                .number = NAN, .direction = direction, .position = i, .row = rows->items[i]};
            Place at = table_place(table, &rows->items[i], table->sorted_by, &scratch);
            if (at.field)
                read_key(&keys[i], &at);
        }
        qsort(keys, rows->count, sizeof *keys, compare_keys);
        for (size_t i = 0; i < rows->count; i++)
            rows->items[i] = keys[i].row;
    }
    table->shared.arena.failed |= scratch.failed;
    arena_free(&scratch);
}

static const Field *find_by_key_or_title(const Table *table, const char *name)
{
    const Field *found = field_find(table->fields.items, table->fields.count, name);
    LIST_EACH (field, &table->titled)
        if (!found && *name && strcasecmp((*field)->title, name) == 0)
            found = *field;
    return found;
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
    if (!sort || !*sort)
        sort = table->listing.view->default_sort;
    if (!sort)
        return 0;
    table->descending = *sort == '-';
    const char *name = sort + table->descending;
    table->sorted_by = find_by_key_or_title(table, name);
    return table->sorted_by ? 0 : refuse_sort(table, name, error);
}
