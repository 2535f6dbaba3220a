#include "view/tables/layout.h"

#include <math.h>
#include <string.h>

#define FIGURE(member) offsetof(StageResult, member)

static const StageResult *stage_at(const Place *at)
{
    return at->row->item;
}

static bool is_paired(const StageResult *stage)
{
    return stage->sides[SIDE_BASELINE].is_present && stage->sides[SIDE_TREATMENT].is_present;
}

static bool is_provisional(const StageResult *stage)
{
    return isnan(stage->cpu_pct) && !isnan(stage->provisional_pct);
}

/* The arm that has yet to finish, if there is one. */
static const StageSide *side_in_progress(const StageResult *stage)
{
    const StageSide *a = &stage->sides[SIDE_BASELINE];
    const StageSide *b = &stage->sides[SIDE_TREATMENT];
    if (b->state != RUN_FINISHED)
        return b;
    return a->state != RUN_FINISHED || !b->is_present ? a : b;
}

static void fill_stage(Cell *cell, const Place *at)
{
    bool is_sum = stage_at(at)->kind != STAGE_SINGLE;
    cell_text(cell, at->row->name, is_sum ? MEANING_HEADING : MEANING_PLAIN);
}

static void cell_cpu(Cell *cell, const StageSide *side)
{
    if (!side->is_present)
        return;
    cell_number(cell, side->cpu, number_seconds, MEANING_PLAIN);
    if (side->state != RUN_FINISHED && !isnan(side->cpu)) {
        cell_printf(cell, ">%s", number_seconds(side->cpu).text);
        cell->meaning = run_state_meaning(side->state);
    }
}

static void fill_cpu_baseline(Cell *cell, const Place *at)
{
    cell_cpu(cell, &stage_at(at)->sides[SIDE_BASELINE]);
}

static void fill_cpu_treatment(Cell *cell, const Place *at)
{
    cell_cpu(cell, &stage_at(at)->sides[SIDE_TREATMENT]);
}

static void fill_cpu_delta(Cell *cell, const Place *at)
{
    if (!isnan(at->figure))
        cell_number(cell, at->figure, format_seconds_change, MEANING_PLAIN);
}

static void fill_cpu_pct(Cell *cell, const Place *at)
{
    const StageResult *stage = stage_at(at);
    if (is_provisional(stage)) {
        cell_printf(cell, "%s*", number_change(stage->provisional_pct).text);
        cell->meaning = MEANING_WARNING;
        return;
    }
    bool is_judged = stage->judged_pct == stage->cpu_pct;
    cell_number(cell, stage->cpu_pct, number_change,
                is_judged ? stage_cpu_meaning(stage, at->table->settings) : MEANING_QUIET);
}

static void fill_bar(Cell *cell, const Place *at)
{
    const StageResult *stage = stage_at(at);
    if (is_provisional(stage))
        cell_bar(cell, at, stage->provisional_pct, MEANING_WARNING);
    else
        cell_bar(cell, at, stage->judged_pct, stage_cpu_meaning(stage, at->table->settings));
}

static void fill_interval(Cell *cell, const Place *at)
{
    cell_interval(cell, stage_at(at)->cpu_pct_low, stage_at(at)->cpu_pct_high);
}

static void fill_per_item(Cell *cell, const Place *at)
{
    const StageResult *stage = stage_at(at);
    bool is_judged = stage->judged_pct == at->figure && stage->judged_pct != stage->cpu_pct;
    cell->rank = at->figure;
    if (is_judged)
        cell_number(cell, at->figure, number_change, stage_cpu_meaning(stage, at->table->settings));
}

static void fill_memory_delta(Cell *cell, const Place *at)
{
    cell_number(cell, at->figure, number_bytes_change,
                stage_memory_meaning(stage_at(at), at->table->settings));
}

static void fill_p_value(Cell *cell, const Place *at)
{
    if (isnan(at->figure) && !isnan(stage_at(at)->cpu_pct)) {
        cell_text(cell, "untested", MEANING_WARNING);
        return;
    }
    bool is_significant = at->figure < at->table->settings->significance.value;
    cell_number(cell, at->figure, number_p_value, is_significant ? MEANING_PLAIN : MEANING_QUIET);
}

static void fill_verdict(Cell *cell, const Place *at)
{
    const StageResult *stage = stage_at(at);
    const StageSide *side = side_in_progress(stage);
    cell_verdict(cell, stage->verdict);
    if (stage->verdict != VERDICT_RUNNING || !side->is_present)
        return;
    if (side->shards_done < side->total_shards)
        cell_printf(cell, "running %.0f/%.0f", side->shards_done, side->total_shards);
    else if (isnan(side->total_shards) && side->shards_done > 0)
        cell_printf(cell, "running %.0f/?", side->shards_done);
}

static void fill_work(Cell *cell, const Place *at)
{
    const StageResult *stage = stage_at(at);
    if (!is_paired(stage))
        return;
    cell_text(cell, work_check_name(stage->work),
              stage->work == WORK_DIFFERS ? MEANING_WARNING : MEANING_QUIET);
    if (stage->work == WORK_DIFFERS && !isnan(stage->work_pct))
        cell_printf(cell, "differs %s", number_change(stage->work_pct).text);
}

static void fill_items_delta(Cell *cell, const Place *at)
{
    if (!isnan(at->figure))
        cell_number(cell, at->figure, format_count_change, MEANING_QUIET);
}

static void fill_bytes_delta(Cell *cell, const Place *at)
{
    if (!isnan(at->figure))
        cell_number(cell, at->figure, number_bytes_change, MEANING_QUIET);
}

static void fill_shards(Cell *cell, const Place *at)
{
    const StageSide *side = side_in_progress(stage_at(at));
    if (!side->is_present || isnan(side->total_shards))
        return;
    cell_number(cell, side->total_shards, number_count, MEANING_QUIET);
    if (side->state != RUN_FINISHED) {
        cell_printf(cell, "%s/%s", number_count(side->shards_done).text,
                    number_count(side->total_shards).text);
        cell->meaning = run_state_meaning(side->state);
    }
}

static const Field fields[] = {
    {"stage", "stage", COLUMN_TEXT, 0, fill_stage, 0},
    {"cpu_baseline", "cpu A", COLUMN_NUMBER, 4, fill_cpu_baseline, 0},
    {"cpu_treatment", "cpu B", COLUMN_NUMBER, 4, fill_cpu_treatment, 0},
    {"cpu_delta", "cpu_delta", COLUMN_NUMBER, 8, fill_cpu_delta, FIGURE(cpu_delta)},
    {"cpu_pct", "cpu_pct", COLUMN_NUMBER, 0, fill_cpu_pct, 0},
    {"bar", "", COLUMN_BAR, 3, fill_bar, 0},
    {"cpu_pct_low", "95% interval", COLUMN_NUMBER, 7, fill_interval, 0},
    {"cpu_per_item_pct", "per item", COLUMN_NUMBER, 2, fill_per_item, FIGURE(cpu_per_item_pct)},
    {"mem_peak_treatment", "peak B", COLUMN_NUMBER, 11, fill_known_bytes,
     FIGURE(sides[SIDE_TREATMENT].mem_peak)},
    {"mem_peak_delta", "mem_peak_delta", COLUMN_NUMBER, 1, fill_memory_delta,
     FIGURE(mem_peak_delta)},
    {"p_value", "p-value", COLUMN_NUMBER, 1, fill_p_value, FIGURE(p_value)},
    {"verdict", "verdict", COLUMN_WORD, 0, fill_verdict, 0},
    {"work", "work", COLUMN_WORD, 6, fill_work, 0},
    {"items_delta", "items_delta", COLUMN_NUMBER, 13, fill_items_delta, FIGURE(items_delta)},
    {"bytes_delta", "bytes_delta", COLUMN_NUMBER, 15, fill_bytes_delta, FIGURE(bytes_delta)},
    {"shards", "shards", COLUMN_NUMBER, 12, fill_shards, 0},
    {"p_shards", "p_shards", COLUMN_NUMBER, 14, fill_known_p_value, FIGURE(p_shards)},
    {"elapsed_pct", "wall (noisy)", COLUMN_NUMBER, 9, fill_known_change, FIGURE(elapsed_pct)},
};

static const char *stage_property(const Row *row, const char *key)
{
    const StageResult *stage = row->item;
    if (strcmp(key, "verdict") == 0)
        return verdict_name(stage->verdict);
    if (strcmp(key, "work") == 0)
        return work_check_name(stage->work);
    if (strcmp(key, "pipeline") == 0)
        return stage->pipeline;
    return strcmp(key, "stage") == 0 ? stage->stage : NULL;
}

const Layout stage_layout = {
    .noun = "stages",
    .fields = fields,
    .field_count = COUNT_OF(fields),
    .default_sort = "-cpu_pct",
    .property = stage_property,
};

Row row_of_stage(Arena *arena, const StageResult *stage, bool with_pipeline)
{
    const char *name = stage->kind == STAGE_SINGLE ? stage->stage : "sum";
    if (stage->kind == STAGE_TOTAL)
        name = "total";
    else if (*stage->pipeline && (with_pipeline || stage->kind == STAGE_PIPELINE_SUM))
        name = arena_printf(arena, "%s: %s", stage->pipeline, name);
    bool is_problem = verdict_is_problem(stage->verdict) && !stage->is_unproven_gain;
    return (Row){stage->id, stage, ROW_STAGE, is_problem, name};
}

static bool has_several_pipelines(const StageAnalysis *analysis)
{
    LIST_EACH (stage, &analysis->rows)
        if (strcmp(stage->pipeline, analysis->rows.items[0].pipeline) != 0)
            return true;
    return false;
}

int stage_table_fill(Table *table, const Contrast *contrast, const Arrangement *arrangement,
                     Error *error)
{
    Arena *arena = &table->shared.arena;
    const StageAnalysis *analysis = &contrast->stages;
    bool with_pipeline = has_several_pipelines(analysis);
    bool has_problem = false;
    table->when_empty = "These arms have no stages in common.";
    LIST_EACH (stage, &analysis->rows) {
        Row row = row_of_stage(arena, stage, with_pipeline);
        LIST_PUSH(arena, &table->rows, row);
        table_fit_bar(table, is_provisional(stage) ? stage->provisional_pct : stage->judged_pct);
        has_problem = has_problem || row.is_problem;
    }
    if (table_arrange(table, arrangement, error) < 0)
        return -1;
    if (!table->rows.count)
        return 0;
    LIST_EACH (sum, &analysis->pipelines)
        LIST_PUSH(arena, &table->rows, row_of_stage(arena, sum, true));
    Row total = row_of_stage(arena, &analysis->total, false);
    total.is_problem = total.is_problem && !has_problem;
    LIST_PUSH(arena, &table->rows, total);
    return 0;
}
