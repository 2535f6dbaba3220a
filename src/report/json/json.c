#include "report/json/json.h"

#include "report/outline.h"

#include <math.h>
#include <string.h>

#define REPORT_VERSION 1
/* Down to the members of a row. */
#define INDENTED_LEVELS 5

static void write_dimensions(JsonWriter *json, const char *key, const Dimensions *dimensions)
{
    json_begin_object(json, key);
    LIST_EACH (dimension, dimensions)
        json_write_string(json, dimension->key, dimension->value);
    json_end_object(json);
}

static void write_skew(JsonWriter *json, const char *key, const Skew *skew)
{
    bool is_known = skew->worst_shard >= 0;
    json_begin_object(json, key);
    json_write_number(json, "median", is_known ? skew->median : NAN);
    json_write_number(json, "worst", is_known ? skew->worst : NAN);
    json_write_number(json, "worst_shard", is_known ? (double)skew->worst_shard : NAN);
    json_end_object(json);
}

static void write_skews(JsonWriter *json, const char *key, const StageSide *side)
{
    if (!side->shards.count) {
        json_write_string(json, key, NULL);
        return;
    }
    json_begin_object(json, key);
    write_skew(json, "cpu", &side->cpu_skew);
    write_skew(json, "items", &side->items_skew);
    write_skew(json, "memory", &side->memory_skew);
    json_end_object(json);
}

static void write_stage(JsonWriter *json, const char *key, const StageResult *stage)
{
    Record record = {0};
    record_stage(&record, stage);
    json_begin_object(json, key);
    json_write_record(json, &record);
    json_write_doubles(json, "trial_cpu_baseline", &stage->sides[SIDE_BASELINE].trial_cpu);
    json_write_doubles(json, "trial_cpu_treatment", &stage->sides[SIDE_TREATMENT].trial_cpu);
    write_skews(json, "skew_baseline", &stage->sides[SIDE_BASELINE]);
    write_skews(json, "skew_treatment", &stage->sides[SIDE_TREATMENT]);
    json_write_string(json, "id", stage->id);
    json_end_object(json);
}

static void write_failure_details(JsonWriter *json, const Failure *failure)
{
    json_begin_array(json, "shards");
    LIST_EACH (shard, &failure->shards) {
        Record record;
        record.count = 0;
        record_shard(&record, shard);
        json_begin_object(json, NULL);
        json_write_record(json, &record);
        json_end_object(json);
    }
    json_end_array(json);
    json_write_log(json, "log", &failure->logs);
}

static void write_row(JsonWriter *json, const Row *row)
{
    if (row->kind == ROW_STAGE) {
        if (((const StageResult *)row->item)->kind == STAGE_SINGLE)
            write_stage(json, NULL, row->item);
        return;
    }
    Record record;
    record.count = 0;
    if (row->kind == ROW_SERIES)
        record_series(&record, row->item);
    else if (row->kind == ROW_METRIC)
        record_metric(&record, row->item);
    else
        record_failure(&record, row->item);
    json_begin_object(json, NULL);
    json_write_record(json, &record);
    if (row->kind == ROW_SERIES)
        write_dimensions(json, "dimensions", &((const SeriesResult *)row->item)->dimensions);
    if (row->kind == ROW_FAILURE)
        write_failure_details(json, row->item);
    json_write_string(json, "id", row->id);
    json_end_object(json);
}

/* `table` may be NULL. */
static void write_rows(JsonWriter *json, const char *key, const Table *table)
{
    json_begin_array(json, key);
    for (size_t i = 0; table && i < table->rows.count; i++)
        write_row(json, &table->rows.items[i]);
    json_end_array(json);
}

static void write_stages(JsonWriter *json, const Chapter *chapter)
{
    const StageAnalysis *stages = &chapter->contrast->stages;
    write_rows(json, "stages", chapter->tables[VIEW_STAGES]);
    json_begin_array(json, "pipelines");
    for (size_t i = 0; chapter->tables[VIEW_STAGES] && i < stages->pipelines.count; i++)
        write_stage(json, NULL, &stages->pipelines.items[i]);
    json_end_array(json);
    if (chapter->contrast->has_stages)
        write_stage(json, "total", &stages->total);
    else
        json_write_string(json, "total", NULL);
}

static void write_series(JsonWriter *json, const Chapter *chapter)
{
    const SeriesAnalysis *series = &chapter->contrast->series;
    write_rows(json, "series", chapter->tables[VIEW_SERIES]);
    if (chapter->tables[VIEW_SERIES]) {
        json_begin_array(json, "metrics");
        LIST_EACH (metric, &series->metrics)
            write_row(json, &(Row){.id = metric->id, .kind = ROW_METRIC, .item = metric});
        json_end_array(json);
    } else {
        write_rows(json, "metrics", chapter->tables[VIEW_METRICS]);
    }
    if (!chapter->contrast->has_series)
        return;
    json_write_string(json, "rule", series->rule == RULE_SCENARIO ? "scenario" : "row");
    write_dimensions(json, "constant_dimensions", &series->constant_dimensions);
    json_begin_object(json, "geomean");
    json_write_number(json, "worse_by", series->geomean_change);
    json_write_number(json, "rows", (double)series->geomean_rows);
    json_write_number(json, "left_out", (double)series->geomean_left_out);
    json_end_object(json);
}

static void write_arm(JsonWriter *json, const char *key, const Arm *arm)
{
    json_begin_object(json, key);
    json_write_string(json, "name", arm->name);
    json_write_string(json, "arm", arm->spec);
    json_begin_array(json, "trials");
    LIST_EACH (trial, &arm->trials) {
        json_begin_array(json, NULL);
        LIST_EACH (execution, &trial->executions)
            json_write_string(json, NULL, (*execution)->id);
        json_end_array(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void write_marks(JsonWriter *json, const Marks *marks, const Arm *treatment)
{
    json_begin_array(json, "marks");
    for (size_t i = 0; marks && i < marks->all.count; i++) {
        const Mark *mark = &marks->all.items[i];
        if (strcmp(mark->treatment, treatment->name) != 0)
            continue;
        json_begin_object(json, NULL);
        json_write_string(json, "id", mark->row);
        json_write_bool(json, "seen", mark->seen);
        json_write_string(json, "note", mark->note);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_chapter(JsonWriter *json, Outline *outline, const Chapter *chapter)
{
    const Contrast *contrast = chapter->contrast;
    Strings notes = notes_all(&outline->shared.arena, contrast);
    json_begin_object(json, NULL);
    write_arm(json, "treatment", contrast->treatment);
    json_write_string(json, "verdict", outcome_name(contrast->finding.outcome));
    json_write_string(json, "label",
                      outcome_label(contrast->finding.outcome, contrast->finding.gain));
    json_write_string(json, "summary", chapter->summary);
    json_write_strings(json, "notes", &notes);
    write_stages(json, chapter);
    write_series(json, chapter);
    write_rows(json, "failures", chapter->tables[VIEW_FAILURES]);
    write_marks(json, outline->report->marks, contrast->treatment);
    json_end_object(json);
}

void write_json(Buffer *out, Outline *outline)
{
    const Report *report = outline->report;
    JsonWriter json = {.out = out, .indented_levels = INDENTED_LEVELS};
    json_begin_object(&json, NULL);
    json_write_string(&json, "format", "abscope-report");
    json_write_number(&json, "version", REPORT_VERSION);
    json_write_string(&json, "verdict", outcome_name(outline->overall.outcome));
    write_arm(&json, "baseline", outline->chapters.items->contrast->baseline);
    json_write_settings(&json, &outline->shared.arena, &report->comparison->settings);
    json_write_string(&json, "command", outline->command);
    json_begin_array(&json, "comparisons");
    LIST_EACH (chapter, &outline->chapters)
        write_chapter(&json, outline, chapter);
    json_end_array(&json);
    if (report->pane)
        json_write_pane(&json, "pane", report->pane);
    if (report->table)
        json_write_table(&json, "table", report->table);
    json_end_object(&json);
    buffer_putc(out, '\n');
}
