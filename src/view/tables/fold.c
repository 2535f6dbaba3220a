#include "view/tables/fold.h"

#include "base/text/text.h"
#include "view/tables/group.h"
#include "view/tables/query.h"

#include <math.h>
#include <string.h>

typedef struct Folder {
    Table *table;
    Arena *arena;
    const FoldInput *input;
    Strings by;
    const char *columns; /* NULL when nothing is spread */
    TableAxis *spread;
    Map varying; /* the keys of the dimensions that tell rows apart */
    Map by_id;
} Folder;

static const char *name_key(const Table *table)
{
    return table->titled.items[0]->key;
}

/* Without `by`, a group has all that names a row, but for the key that is spread. */
static void place_by_name(RowGroup *group, const Folder *folder, Ingredient ingredient)
{
    Arena *arena = folder->arena;
    const Row *row = ingredient.row;
    const char *spread = folder->columns && !folder->input->spans_treatments ? folder->columns : "";
    const char *keys[] = {"pipeline", name_key(ingredient.table)};
    size_t count = row->tier == TIER_SUM ? 1 : COUNT_OF(keys);
    for (size_t i = 0; i < count && row->tier != TIER_TOTAL; i++) {
        const char *value = ingredient_value(ingredient, keys[i], arena).text;
        if (value && *value && strcmp(keys[i], spread) != 0)
            LIST_PUSH(arena, &group->where, (Dimension){keys[i], value});
    }
    if (!row->ops->dimensions)
        return;
    LIST_EACH (dimension, row->ops->dimensions(row)) {
        if (map_get(&folder->varying, dimension->key) == MAP_MISSING ||
            strcmp(dimension->key, spread) == 0)
            continue;
        LIST_PUSH(arena, &group->where, *dimension);
        LIST_PUSH(arena, &group->varying, *dimension);
    }
}

static const char *words_of(Arena *arena, const Dimensions *dimensions, bool is_quoted)
{
    Buffer out = {0};
    LIST_EACH (dimension, dimensions) {
        const char *value = is_quoted ? query_quote(arena, dimension->value) : dimension->value;
        buffer_printf(&out, "%s%s=%s", out.length ? " " : "", dimension->key, value);
    }
    return buffer_move_to(arena, &out);
}

static const char *name_of(const Folder *folder, const RowGroup *group, const Row *row)
{
    if (folder->by.count)
        return "";
    if (folder->input->spans_treatments)
        return row->name;
    Strings names = {0};
    for (size_t i = 0; i + group->varying.count < group->where.count; i++)
        LIST_PUSH(folder->arena, &names, group->where.items[i].value);
    return strings_join(folder->arena, &names, ": ");
}

/* NULL when memory runs out. */
static RowGroup *group_for(Folder *folder, Ingredient ingredient)
{
    Arena *arena = folder->arena;
    Rows *rows = &folder->table->rows;
    RowGroup found = {0};
    LIST_EACH (key, &folder->by)
        LIST_PUSH(arena, &found.where, (Dimension){*key, fold_value(ingredient, *key, arena)});
    if (folder->by.count)
        found.varying = found.where;
    else
        place_by_name(&found, folder, ingredient);
    bool is_one_row = !folder->by.count && folder->input->spans_treatments;
    const char *id = is_one_row ? ingredient.row->id : words_of(arena, &found.where, true);
    size_t index = map_get(&folder->by_id, id);
    if (index != MAP_MISSING)
        return (RowGroup *)rows->items[index].item;

    found.scenario = words_of(arena, &found.varying, false);
    found.filter = is_one_row ? NULL : arena_strdup(arena, folder->table->arrangement->filter);
    found.across = ARENA_NEW(arena, Blend *, folder->spread->values.count + 1);
    RowGroup *group = ARENA_NEW(arena, RowGroup, 1);
    Row row = {arena_printf(arena, "group:%s", id), group, &group_ops,
               name_of(folder, &found, ingredient.row), .tier = ingredient.row->tier};
    if (arena->failed || !LIST_PUSH(arena, rows, row))
        return NULL;
    map_put(arena, &folder->by_id, id, rows->count - 1);
    *group = found;
    return group;
}

static void add_row(Folder *folder, Ingredient ingredient)
{
    Arena *arena = folder->arena;
    bool keeps_sums = !folder->by.count && folder->input->spans_treatments;
    if (map_get(&folder->input->kept, ingredient.row->id) == MAP_MISSING ||
        (!keeps_sums && fold_is_sum(ingredient, arena)))
        return;
    RowGroup *group = group_for(folder, ingredient);
    if (!group)
        return;
    LIST_PUSH(arena, &group->whole.rows, ingredient);
    if (!folder->columns)
        return;
    size_t column = map_get(&folder->spread->by_value,
                            fold_column(folder->input, ingredient, folder->columns, arena));
    if (arena->failed)
        return;
    if (!group->across[column])
        group->across[column] = ARENA_NEW(arena, Blend, 1);
    if (group->across[column])
        LIST_PUSH(arena, &group->across[column]->rows, ingredient);
}

static void finish_group(Folder *folder, Row *row)
{
    RowGroup *group = (RowGroup *)row->item;
    blend_finish(&group->whole, folder->arena);
    group->largest = folder->columns ? 0 : fmax(0, fabs(group->whole.change.change));
    for (size_t i = 0; i < folder->spread->values.count; i++) {
        if (!group->across[i])
            continue;
        blend_finish(group->across[i], folder->arena);
        group->largest = fmax(group->largest, fabs(group->across[i]->change.change));
    }
    row->is_quiet = true;
    LIST_EACH (ingredient, &group->whole.rows) {
        row->is_problem |= ingredient->row->is_problem;
        row->is_quiet &= ingredient->row->is_quiet;
    }
    table_fit_bar(folder->table, group->whole.change.change);
}

static int compare_groups(const void *left, const void *right)
{
    const Row *a = left;
    const Row *b = right;
    const RowGroup *x = a->item;
    const RowGroup *y = b->item;
    if (a->tier != b->tier)
        return a->tier < b->tier ? -1 : 1;
    if (x->whole.verdict != y->whole.verdict)
        return x->whole.verdict < y->whole.verdict ? -1 : 1;
    if (x->largest != y->largest)
        return x->largest > y->largest ? -1 : 1;
    int order = text_compare_natural(a->id, b->id);
    return order ? order : strcmp(a->id, b->id);
}

static void add_key_fields(Folder *folder)
{
    Table *table = folder->table;
    TableAxis *axes = ARENA_NEW(folder->arena, TableAxis, folder->by.count);
    for (size_t i = 0; axes && i < folder->by.count; i++) {
        axes[i].key = folder->by.items[i];
        LIST_EACH (row, &table->rows)
            axis_add_value(&axes[i], folder->arena,
                           ((const RowGroup *)row->item)->where.items[i].value);
        axis_order(&axes[i], folder->arena);
        Field field = axis_field(table, &axes[i]);
        field.get = get_axis_value;
        LIST_PUSH(folder->arena, &table->fields, field);
    }
}

static void add_fields(Folder *folder)
{
    const Table *source = folder->input->tables.items[0];
    bool has_details = !folder->by.count && folder->input->spans_treatments;
    if (folder->columns)
        group_add_matrix(folder->table, folder->spread, has_details ? source : NULL);
    else
        group_add_figures(folder->table);
    if (folder->by.count) {
        add_key_fields(folder);
        return;
    }
    group_add_name(folder->table, name_key(source));
    table_add_axes(folder->table);
}

void table_fold(Table *table, const FoldInput *input)
{
    Arena *arena = &table->shared.arena;
    const Arrangement *arrangement = table->arrangement;
    Folder folder = {table, arena, input, .spread = ARENA_NEW(arena, TableAxis, 1)};
    Strings by = fold_split_keys(arena, arrangement->by);
    if (arena->failed)
        return;
    LIST_EACH (key, &by)
        strings_add(arena, &folder.by, "%s", fold_find_key(input, *key, arena));
    if (arrangement->columns) {
        folder.columns = input->spans_treatments
                             ? KEY_OF_TREATMENTS
                             : fold_find_key(input, arrangement->columns, arena);
        *folder.spread = fold_survey(input, folder.columns, arena);
    }
    LIST_EACH (source, &input->tables) {
        Axes axes = axes_of(arena, &(*source)->rows);
        LIST_EACH (axis, &axes)
            map_add(arena, &folder.varying, axis->key);
    }
    LIST_EACH (source, &input->tables)
        LIST_EACH (row, &(*source)->rows)
            add_row(&folder, (Ingredient){*source, row});
    if (arena->failed)
        return;
    LIST_EACH (row, &table->rows)
        finish_group(&folder, row);
    LIST_SORT(&table->rows, compare_groups);
    add_fields(&folder);
}
