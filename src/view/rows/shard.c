#include "view/rows/shard.h"

#include "view/panes/shard.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

static const StageResult *stage_of(const Listing *listing)
{
    return listing->parent;
}

static const Shard *shard_at(const Place *at)
{
    return at->row->item;
}

static Side side_at(const Place *at)
{
    const Shards *baseline = &stage_of(at->listing)->sides[SIDE_BASELINE].shards;
    uintptr_t offset = (uintptr_t)shard_at(at) - (uintptr_t)baseline->items;
    return offset < baseline->count * sizeof(Shard) ? SIDE_BASELINE : SIDE_TREATMENT;
}

static const StageSide *stage_side_at(const Place *at)
{
    return &stage_of(at->listing)->sides[side_at(at)];
}

static void show_index(Cell *cell, const Place *at)
{
    cell->value = shard_at(at)->index;
    cell_printf(cell, "%d", shard_at(at)->index);
}

static void show_arm(Cell *cell, const Place *at)
{
    cell_text(cell, side_letter(side_at(at)), side_meaning(side_at(at)));
}

static void show_trial(Cell *cell, const Place *at)
{
    if (stage_side_at(at)->trial_cpu.count > 1)
        cell_tally(cell, shard_at(at)->trial + 1, MEANING_QUIET);
}

static void show_state(Cell *cell, const Place *at)
{
    const Shard *shard = shard_at(at);
    if (shard->state == SHARD_DONE && shard->is_straggler)
        cell_text(cell, "straggler", MEANING_WARNING);
    else if (shard->state == SHARD_DONE && shard->attempt_count > 1)
        cell_text(cell, "retried", MEANING_WARNING);
    else
        cell_text(cell, shard_state_name(shard->state), shard_state_meaning(shard->state));
}

static void show_cpu(Cell *cell, const Place *at)
{
    cell_number(cell, shard_at(at)->result->cpu, number_seconds, MEANING_PLAIN);
}

static void show_against_median(Cell *cell, const Place *at)
{
    const Shard *shard = shard_at(at);
    double ratio = shard->result->cpu / stage_side_at(at)->cpu_skew.median;
    if (shard->state != SHARD_DONE || !isfinite(ratio))
        return;
    cell->value = ratio;
    cell->meaning = shard->is_straggler ? MEANING_WARNING : MEANING_QUIET;
    cell_printf(cell, "%.1fx", fmin(ratio, 1e15));
}

static void show_peak(Cell *cell, const Place *at)
{
    bool is_over = at->figure > at->settings->mem_limit;
    cell_number(cell, at->figure, number_bytes, is_over ? MEANING_WORSE : MEANING_PLAIN);
}

static void show_items(Cell *cell, const Place *at)
{
    cell_number(cell, shard_at(at)->result->items, number_count, MEANING_PLAIN);
}

static void show_attempts(Cell *cell, const Place *at)
{
    size_t count = shard_at(at)->attempt_count;
    cell_tally(cell, count, count > 1 ? MEANING_WARNING : MEANING_QUIET);
}

static void show_wasted(Cell *cell, const Place *at)
{
    if (at->figure > 0)
        cell_number(cell, at->figure, number_seconds, MEANING_WARNING);
}

static void show_elapsed(Cell *cell, const Place *at)
{
    const Attempt *result = shard_at(at)->result;
    cell_number(cell, result->updated - result->started, number_seconds, MEANING_QUIET);
}

static void show_execution(Cell *cell, const Place *at)
{
    cell_text(cell, shard_at(at)->execution->id, MEANING_QUIET);
}

/* A table of shards is exported as it is shown, so most of these need no getter. */
static const Field fields[] = {
    {"shard", AS_COUNT, COLUMN(10, "shard", 0), .show = show_index},
    {"arm", AS_WORD, COLUMN(20, "arm", 0), .show = show_arm},
    {"trial", AS_COUNT, COLUMN(30, "trial", 3), .show = show_trial},
    {"state", AS_WORD, COLUMN(40, "state", 0), .show = show_state},
    {"cpu", AS_SECONDS, COLUMN(50, "cpu", 0), .show = show_cpu},
    {"cpu_ratio", .kind = COLUMN_NUMBER, COLUMN(60, "vs median", 4), .show = show_against_median},
    {"mem_peak", MEMBER(Shard, mem_peak), AS_BYTES, COLUMN(70, "mem_peak", 1), .show = show_peak},
    {"items", AS_COUNT, COLUMN(80, "items", 5), .show = show_items},
    {"attempts", AS_COUNT, COLUMN(90, "attempts", 2), .show = show_attempts},
    {"wasted_cpu", MEMBER(Shard, wasted_cpu), AS_SECONDS, COLUMN(100, "wasted", 6),
     .show = show_wasted},
    {"elapsed", AS_SECONDS, COLUMN(110, "wall (noisy)", 7), .show = show_elapsed},
    {"execution_id", COLUMN(120, "execution", 8), .show = show_execution},
};

static const char *shard_title(Arena *arena, const Row *row)
{
    return arena_printf(arena, "shard %d", ((const Shard *)row->item)->index);
}

static Shards own_shard(const Row *row)
{
    return (Shards){(Shard *)row->item, 1, 1};
}

static const RowOps shard_ops = {
    .name = "shard",
    .fields = fields,
    .field_count = COUNT_OF(fields),
    .title = shard_title,
    .open_hint = "attempts and logs",
    .describe = describe_shard,
    .shards = own_shard,
    .skips_pane = true,
};

static int urgency(const Shard *shard)
{
    if (shard->state == SHARD_FAILED)
        return 4;
    if (shard->state == SHARD_LOST)
        return 3;
    if (shard->is_straggler)
        return 2;
    return shard->attempt_count > 1;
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

static size_t count_shards(const Listing *listing)
{
    const StageSide *sides = stage_of(listing)->sides;
    return sides[SIDE_BASELINE].shards.count + sides[SIDE_TREATMENT].shards.count;
}

static void add_shards(Table *table)
{
    Arena *arena = &table->shared.arena;
    const StageResult *stage = stage_of(&table->listing);
    if (stage->kind != STAGE_SINGLE)
        table->when_empty = "A sum has no shards of its own. Open one of its stages.";
    for (Side side = 0; side < SIDE_COUNT; side++) {
        LIST_EACH (shard, &stage->sides[side].shards) {
            Row row = {.item = shard, .ops = &shard_ops, .is_problem = urgency(shard) > 0};
            row.id = row.name = arena_printf(arena, "shard %d of %s in %s (%s%zu)", shard->index,
                                             shard->stage->name, shard->execution->id,
                                             side_letter(side), shard->trial + 1);
            LIST_PUSH(arena, &table->rows, row);
        }
    }
    LIST_SORT(&table->rows, compare_rows);
}

const View shard_view = {
    .name = "shards",
    .title = "Shards",
    .ops = &shard_ops,
    .when_empty = "There are no worker rows for this stage.",
    .count = count_shards,
    .add_rows = add_shards,
};
