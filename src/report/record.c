#include "report/record.h"

#include "base/os/timestamp.h"

#include <math.h>

/* Adds NAME_baseline and NAME_treatment from the variables `a` and `b`. */
#define RECORD_SIDES(record, name, member)                                                         \
    (record_number(record, name "_baseline", a->is_present ? (double)a->member : NAN),             \
     record_number(record, name "_treatment", b->is_present ? (double)b->member : NAN))

static void add(Record *record, Value value)
{
    if (record->count < RECORD_CAPACITY)
        record->values[record->count++] = value;
}

void record_number(Record *record, const char *key, double number)
{
    add(record, (Value){.key = key, .kind = VALUE_NUMBER, .number = number});
}

void record_text(Record *record, const char *key, const char *text)
{
    add(record, (Value){.key = key, .kind = VALUE_TEXT, .text = text});
}

static void record_bool(Record *record, const char *key, bool value)
{
    add(record, (Value){.key = key, .kind = VALUE_BOOL, .number = value});
}

static void record_texts(Record *record, const char *key, const Strings *texts)
{
    add(record, (Value){.key = key, .kind = VALUE_TEXTS, .texts = texts});
}

static void record_shard_diagnosis(Record *record, const StageSide *a, const StageSide *b)
{
    RECORD_SIDES(record, "shards", total_shards);
    RECORD_SIDES(record, "shards_done", shards_done);
    RECORD_SIDES(record, "failed_attempts", failed_attempts);
    RECORD_SIDES(record, "lost_attempts", lost_attempts);
    RECORD_SIDES(record, "wasted_cpu", wasted_cpu);
    RECORD_SIDES(record, "stragglers", stragglers);
}

void record_stage(Record *record, const StageResult *stage)
{
    const StageSide *a = &stage->sides[SIDE_BASELINE];
    const StageSide *b = &stage->sides[SIDE_TREATMENT];
    record_text(record, "pipeline", stage->pipeline);
    record_text(record, "stage", stage->stage);
    record_text(record, "verdict", verdict_name(stage->verdict));
    RECORD_SIDES(record, "cpu", cpu);
    record_number(record, "cpu_delta", stage->cpu_delta);
    record_number(record, "cpu_pct", stage->cpu_pct);
    record_number(record, "cpu_pct_low", stage->cpu_pct_low);
    record_number(record, "cpu_pct_high", stage->cpu_pct_high);
    record_number(record, "cpu_per_item_pct", stage->cpu_per_item_pct);
    record_number(record, "judged_pct", stage->judged_pct);
    record_number(record, "provisional_pct", stage->provisional_pct);
    record_number(record, "provisional_shards",
                  isnan(stage->provisional_pct) ? NAN : (double)stage->provisional_shards);
    record_number(record, "p_value", stage->p_value);
    record_text(record, "p_basis", stage->p_basis);
    record_number(record, "p_shards", stage->p_shards);
    record_number(record, "detectable_pct", stage->detectable_pct);
    record_number(record, "repeats_needed", stage->repeats_needed);
    RECORD_SIDES(record, "mem_peak", mem_peak);
    record_number(record, "mem_peak_delta", stage->mem_peak_delta);
    record_number(record, "mem_peak_pct", stage->mem_peak_pct);
    record_text(record, "work", work_check_name(stage->work));
    record_number(record, "work_pct", stage->work_pct);
    RECORD_SIDES(record, "work", work);
    RECORD_SIDES(record, "items", items);
    record_number(record, "items_delta", stage->items_delta);
    RECORD_SIDES(record, "bytes", bytes);
    record_number(record, "bytes_delta", stage->bytes_delta);
    record_text(record, "stage_baseline", a->is_present ? a->name : NULL);
    record_text(record, "stage_treatment", b->is_present ? b->name : NULL);
    record_text(record, "state_baseline", a->is_present ? run_state_name(a->state) : NULL);
    record_text(record, "state_treatment", b->is_present ? run_state_name(b->state) : NULL);
    record_shard_diagnosis(record, a, b);
    RECORD_SIDES(record, "elapsed", elapsed);
    record_number(record, "elapsed_pct", stage->elapsed_pct);
    record_text(record, "why", stage->why);
    record_texts(record, "notes", &stage->notes);
}

void record_series(Record *record, const SeriesResult *series)
{
    const SeriesSide *a = &series->baseline;
    const SeriesSide *b = &series->treatment;
    record_text(record, "metric", series->metric);
    record_text(record, "scenario", series->scenario);
    record_text(record, "unit", series->unit);
    record_text(record, "verdict", verdict_name(series->verdict));
    record_number(record, "n_baseline", (double)a->summary.count);
    record_number(record, "n_treatment", (double)b->summary.count);
    RECORD_SIDES(record, "mean", summary.mean);
    record_number(record, "delta", series->delta);
    record_number(record, "change", series->change);
    record_number(record, "change_low", series->change_low);
    record_number(record, "change_high", series->change_high);
    record_number(record, "p_value", series->p_value);
    record_number(record, "q_value", series->q_value);
    record_text(record, "test", series->test);
    record_text(record, "better", direction_name(series->better));
    record_bool(record, "flagged", series->is_flagged);
    RECORD_SIDES(record, "median", summary.median);
    RECORD_SIDES(record, "p90", summary.p90);
    RECORD_SIDES(record, "p99", summary.p99);
    RECORD_SIDES(record, "min", summary.min);
    RECORD_SIDES(record, "max", summary.max);
    RECORD_SIDES(record, "deviation", summary.deviation);
    record_text(record, "why", series->why);
    record_texts(record, "notes", &series->notes);
}

void record_metric(Record *record, const MetricSummary *metric)
{
    record_text(record, "metric", metric->metric);
    record_text(record, "verdict", verdict_name(metric->verdict));
    record_number(record, "scenarios", (double)metric->scenarios);
    record_number(record, "significant", (double)metric->significant);
    record_number(record, "flagged", (double)metric->flagged);
    record_number(record, "mean_change", metric->mean_change);
    record_number(record, "significant_mean_change", metric->significant_mean_change);
    record_number(record, "geomean_change", metric->geomean_change);
}

void record_failure(Record *record, const Failure *failure)
{
    record_text(record, "arm", side_name(failure->side));
    record_text(record, "execution_id", failure->execution->id);
    record_text(record, "pipeline", failure->execution->pipeline);
    record_text(record, "stage", failure->stage);
    record_text(record, "verdict", verdict_name(failure->verdict));
    record_bool(record, "abandoned", failure->is_abandoned);
    record_text(record, "cause", cause_name(failure->cause));
    record_text(record, "summary", failure->summary);
    record_texts(record, "evidence", &failure->evidence);
}

void record_shard(Record *record, const Shard *shard)
{
    double last = shard->result->mem_last;
    record_number(record, "shard", shard->index);
    record_number(record, "attempts", (double)shard->attempt_count);
    record_text(record, "status", row_status_name(shard->result->status));
    record_text(record, "state", shard_state_name(shard->state));
    record_number(record, "mem_peak", shard->mem_peak > 0 ? shard->mem_peak : NAN);
    record_number(record, "mem_last", last > 0 ? last : NAN);
    record_number(record, "wasted_cpu", shard->wasted_cpu);
}

void record_run(Record *record, Arena *arena, const Run *run)
{
    record_text(record, "name", run->name);
    record_text(record, "arm", run->arm);
    record_text(record, "time",
                isnan(run->time) ? NULL : arena_strdup(arena, timestamp_iso(run->time).text));
    record_text(record, "job", *run->job ? run->job : NULL);
    record_text(record, "status", run_state_name(run->state));
    record_number(record, "cpu", run->cpu);
    record_number(record, "mem_peak", run->mem_peak);
    record_number(record, "trials", (double)run->trials);
    record_number(record, "series", (double)run->series);
    record_text(record, "about", run->about);
}

void record_cells(Record *record, Arena *arena, const Table *table, size_t row)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        const Column *column = &table->columns.items[i];
        Cell cell;
        table_cell(&cell, table, row, i);
        if (column->kind == COLUMN_NUMBER)
            record_number(record, column->key, isnan(cell.value) ? cell.rank : cell.value);
        else if (column->kind != COLUMN_BAR)
            record_text(record, column->key, arena_strdup(arena, cell.text));
    }
}
