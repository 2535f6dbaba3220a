#include "view/tables/layout.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

static const Shard *shard_at(const Place *at)
{
    return at->row->item;
}

static Side side_at(const Place *at)
{
    const Shards *baseline = &at->table->stage->sides[SIDE_BASELINE].shards;
    uintptr_t offset = (uintptr_t)shard_at(at) - (uintptr_t)baseline->items;
    return offset < baseline->count * sizeof(Shard) ? SIDE_BASELINE : SIDE_TREATMENT;
}

static const StageSide *stage_side_at(const Place *at)
{
    return &at->table->stage->sides[side_at(at)];
}

static void fill_index(Cell *cell, const Place *at)
{
    cell->value = shard_at(at)->index;
    cell_printf(cell, "%d", shard_at(at)->index);
}

static void fill_arm(Cell *cell, const Place *at)
{
    cell_text(cell, side_letter(side_at(at)), side_meaning(side_at(at)));
}

static void fill_trial(Cell *cell, const Place *at)
{
    if (stage_side_at(at)->trial_cpu.count > 1)
        cell_tally(cell, shard_at(at)->trial + 1, MEANING_QUIET);
}

static void fill_state(Cell *cell, const Place *at)
{
    const Shard *shard = shard_at(at);
    if (shard->state == SHARD_DONE && shard->is_straggler)
        cell_text(cell, "straggler", MEANING_WARNING);
    else if (shard->state == SHARD_DONE && shard->attempt_count > 1)
        cell_text(cell, "retried", MEANING_WARNING);
    else
        cell_text(cell, shard_state_name(shard->state), shard_state_meaning(shard->state));
}

static void fill_cpu(Cell *cell, const Place *at)
{
    cell_number(cell, shard_at(at)->result->cpu, number_seconds, MEANING_PLAIN);
}

static void fill_against_median(Cell *cell, const Place *at)
{
    const Shard *shard = shard_at(at);
    double ratio = shard->result->cpu / stage_side_at(at)->cpu_skew.median;
    if (shard->state != SHARD_DONE || !isfinite(ratio))
        return;
    cell->value = ratio;
    cell->meaning = shard->is_straggler ? MEANING_WARNING : MEANING_QUIET;
    cell_printf(cell, "%.1fx", fmin(ratio, 1e15));
}

static void fill_peak(Cell *cell, const Place *at)
{
    bool is_over = at->figure > at->table->settings->mem_limit;
    cell_number(cell, at->figure, number_bytes, is_over ? MEANING_WORSE : MEANING_PLAIN);
}

static void fill_items(Cell *cell, const Place *at)
{
    cell_number(cell, shard_at(at)->result->items, number_count, MEANING_PLAIN);
}

static void fill_attempts(Cell *cell, const Place *at)
{
    size_t count = shard_at(at)->attempt_count;
    cell_tally(cell, count, count > 1 ? MEANING_WARNING : MEANING_QUIET);
}

static void fill_wasted(Cell *cell, const Place *at)
{
    if (at->figure > 0)
        cell_number(cell, at->figure, number_seconds, MEANING_WARNING);
}

static void fill_elapsed(Cell *cell, const Place *at)
{
    const Attempt *result = shard_at(at)->result;
    cell_number(cell, result->updated - result->started, number_seconds, MEANING_QUIET);
}

static void fill_execution(Cell *cell, const Place *at)
{
    cell_text(cell, shard_at(at)->execution->id, MEANING_QUIET);
}

static const Field fields[] = {
    {"shard", "shard", COLUMN_NUMBER, 0, fill_index, 0},
    {"arm", "arm", COLUMN_WORD, 0, fill_arm, 0},
    {"trial", "trial", COLUMN_NUMBER, 3, fill_trial, 0},
    {"state", "state", COLUMN_WORD, 0, fill_state, 0},
    {"cpu", "cpu", COLUMN_NUMBER, 0, fill_cpu, 0},
    {"cpu_ratio", "vs median", COLUMN_NUMBER, 4, fill_against_median, 0},
    {"mem_peak", "mem_peak", COLUMN_NUMBER, 1, fill_peak, offsetof(Shard, mem_peak)},
    {"items", "items", COLUMN_NUMBER, 5, fill_items, 0},
    {"attempts", "attempts", COLUMN_NUMBER, 2, fill_attempts, 0},
    {"wasted_cpu", "wasted", COLUMN_NUMBER, 6, fill_wasted, offsetof(Shard, wasted_cpu)},
    {"elapsed", "wall (noisy)", COLUMN_NUMBER, 7, fill_elapsed, 0},
    {"execution_id", "execution", COLUMN_TEXT, 8, fill_execution, 0},
};

static const Layout layout = {.noun = "shards", .fields = fields, .field_count = COUNT_OF(fields)};

static int urgency(const Shard *shard)
{
    if (shard->state == SHARD_FAILED)
        return 4;
    if (shard->state == SHARD_LOST)
        return 3;
    return shard->is_straggler ? 2 : shard->attempt_count > 1;
}

static int compare_rows(const void *left, const void *right)
{
    const Shard *a = ((const Row *)left)->item;
    const Shard *b = ((const Row *)right)->item;
    if (urgency(a) != urgency(b))
        return urgency(b) - urgency(a);
    double cpu_a = fmax(a->result->cpu, -1);
    double cpu_b = fmax(b->result->cpu, -1);
    if (cpu_a != cpu_b)
        return cpu_a < cpu_b ? 1 : -1;
    if (a->index != b->index)
        return a->index < b->index ? -1 : 1;
    return strcmp(((const Row *)left)->id, ((const Row *)right)->id);
}

int table_of_shards(const Table **out, const Comparison *comparison, const StageResult *stage,
                    const Arrangement *arrangement, Error *error)
{
    Table *table = table_new(&layout, comparison);
    if (!table)
        return error_no_memory(error);
    Arena *arena = &table->shared.arena;
    table->cells->settings = &comparison->settings;
    table->cells->stage = stage;
    table->when_empty = stage->kind == STAGE_SINGLE
                            ? "There are no worker rows for this stage."
                            : "A sum has no shards of its own. Open one of its stages.";
    for (Side side = 0; side < SIDE_COUNT; side++) {
        LIST_EACH (shard, &stage->sides[side].shards) {
            const char *id = arena_printf(arena, "shard %d of %s in %s (%s%zu)", shard->index,
                                          shard->stage->name, shard->execution->id,
                                          side_letter(side), shard->trial + 1);
            LIST_PUSH(arena, &table->rows, (Row){id, shard, ROW_SHARD, urgency(shard) > 0, id});
        }
    }
    LIST_SORT(&table->rows, compare_rows);
    return table_finish(out, table, table_arrange(table, arrangement, error), error);
}
