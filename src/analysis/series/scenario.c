#include "analysis/series/scenario.h"

#include "analysis/series/metric.h"
#include "base/memory/buffer.h"

#include <string.h>

typedef struct KeyUse {
    Dimension first;
    size_t rows_of_metric; /* that have the key, among those of the metric in hand */
    size_t rows;           /* that have it, among all */
    bool varies;
} KeyUse;

typedef struct KeyUses {
    Arena arena;
    Map by_key;
    LIST(KeyUse) all;
} KeyUses;

/* NULL when memory runs out. */
static KeyUse *use_of(KeyUses *uses, const Dimension *dimension)
{
    size_t index = map_index(&uses->arena, &uses->by_key, dimension->key, uses->all.count);
    if (index >= uses->all.count)
        LIST_PUSH(&uses->arena, &uses->all, (KeyUse){.first = *dimension});
    return uses->arena.failed ? NULL : &uses->all.items[index];
}

/* A key with a single value still tells a metric's rows apart when only some of them have it. */
static void survey_metric(KeyUses *uses, const SeriesResult *rows, size_t count)
{
    LIST(size_t) seen = {0};
    for (size_t i = 0; i < count; i++) {
        LIST_EACH (dimension, &rows[i].dimensions) {
            KeyUse *use = use_of(uses, dimension);
            if (!use)
                return;
            if (use->rows_of_metric++ == 0)
                LIST_PUSH(&uses->arena, &seen, (size_t)(use - uses->all.items));
            use->rows++;
            use->varies = use->varies || strcmp(use->first.value, dimension->value) != 0;
        }
    }
    LIST_EACH (index, &seen) {
        KeyUse *use = &uses->all.items[*index];
        use->varies = use->varies || use->rows_of_metric != count;
        use->rows_of_metric = 0;
    }
}

static void write_scenario(Buffer *out, const KeyUses *uses, const SeriesResult *row)
{
    LIST_EACH (dimension, &row->dimensions) {
        size_t index = map_get(&uses->by_key, dimension->key);
        if (index >= uses->all.count || !uses->all.items[index].varies)
            continue;
        if (out->length > 0)
            buffer_putc(out, ' ');
        buffer_puts(out, dimension->key);
        buffer_putc(out, '=');
        buffer_puts(out, dimension->value);
    }
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp(((const Dimension *)a)->key, ((const Dimension *)b)->key);
}

void series_name_scenarios(SeriesAnalysis *analysis, Arena *arena)
{
    KeyUses uses = {0};
    for (size_t first = 0, count; first < analysis->rows.count; first += count) {
        count = series_rows_of_metric(analysis, first);
        survey_metric(&uses, analysis->rows.items + first, count);
    }
    LIST_EACH (row, &analysis->rows) {
        Buffer scenario = {0};
        write_scenario(&scenario, &uses, row);
        row->scenario = buffer_move_to(arena, &scenario);
    }
    LIST_EACH (use, &uses.all) {
        if (!use->varies && use->rows == analysis->rows.count)
            LIST_PUSH(arena, &analysis->constant_dimensions, use->first);
    }
    LIST_SORT(&analysis->constant_dimensions, compare_keys);
    arena->failed = arena->failed || uses.arena.failed;
    arena_free(&uses.arena);
}
