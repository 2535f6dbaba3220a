/* A report as one table. What holds for a whole treatment is on that treatment's first row. */
#include "report/csv/csv.h"

#include "base/os/timestamp.h"
#include "report/outline.h"

#include <math.h>

/* The rows are walked twice: first for their keys, then to be written. */
typedef struct Walk {
    Csv csv;
    Outline *outline;
    const Chapter *chapter;
    bool is_writing;
    bool is_first; /* of the chapter's rows */
    Record record;
} Walk;

static Record *begin_row(Walk *walk, const char *kind)
{
    const Contrast *contrast = walk->chapter->contrast;
    Record *record = &walk->record;
    record->count = 0;
    record_text(record, "baseline", contrast->baseline->name);
    record_text(record, "treatment", contrast->treatment->name);
    record_text(record, "overall", outcome_name(contrast->finding.outcome));
    record_text(record, "kind", kind);
    return record;
}

static void add_closing_columns(Walk *walk, const char *id)
{
    Arena *arena = &walk->csv.arena;
    const Report *report = walk->outline->report;
    const Contrast *contrast = walk->chapter->contrast;
    Record *record = &walk->record;
    if (report->marks && report->marks->all.count) {
        const Mark *mark = id ? marks_find(report->marks, contrast->treatment->name, id) : NULL;
        record_text(record, "seen", mark && mark->seen ? "true" : "false");
        record_text(record, "triage_note", mark ? mark->note : NULL);
    }
    if (!walk->is_first)
        return;
    Strings notes = notes_all(arena, contrast);
    Strings marks = notes_of_marks(arena, contrast, report->marks);
    strings_add_all(arena, &notes, &marks);
    record_text(record, "overall_summary", walk->chapter->summary);
    record_text(record, "overall_notes", strings_join(arena, &notes, " · "));
    record_text(record, "settings", settings_line(arena, &report->comparison->settings));
    record_text(record, "command", walk->outline->command);
}

/* `id` may be NULL. */
static void end_row(Walk *walk, const char *id)
{
    if (!walk->is_writing) {
        csv_add_keys(&walk->csv, &walk->record);
        return;
    }
    add_closing_columns(walk, id);
    csv_write_row(&walk->csv, &walk->record);
    walk->is_first = false;
}

static void walk_failure(Walk *walk, const Failure *failure)
{
    size_t rows = failure->shards.count ? failure->shards.count : 1;
    for (size_t i = 0; i < rows; i++) {
        Record *record = begin_row(walk, "failure");
        record_failure(record, failure);
        if (failure->shards.count)
            record_shard(record, &failure->shards.items[i]);
        bool has_log = failure->error_line < failure->logs.count;
        record_text(record, "error_line",
                    has_log ? failure->logs.items[failure->error_line].text : NULL);
        end_row(walk, failure->id);
    }
}

static void walk_row(Walk *walk, const Row *row)
{
    static const char *const stage_kinds[] = {"stage", "pipeline", "total"};
    if (row->kind == ROW_FAILURE) {
        walk_failure(walk, row->item);
        return;
    }
    if (row->kind == ROW_STAGE) {
        const StageResult *stage = row->item;
        record_stage(begin_row(walk, stage_kinds[stage->kind]), stage);
    } else if (row->kind == ROW_SERIES) {
        const SeriesResult *series = row->item;
        record_series(begin_row(walk, "series"), series);
        record_text(&walk->record, "dimensions",
                    dimensions_line(&walk->csv.arena, &series->dimensions));
    } else {
        record_metric(begin_row(walk, "metric"), row->item);
    }
    end_row(walk, row->id);
}

/* Gives a view's keys, which are the same whatever rows it has. */
static void walk_blank_row(Walk *walk, ViewKind view)
{
    static const Execution execution;
    Shard shard = {.result = &(Attempt){0}};
    Failure failure = {.execution = &execution, .shards = {&shard, 1, 1}};
    const Row rows[] = {
        [VIEW_STAGES] = {.kind = ROW_STAGE, .item = &(StageResult){0}},
        [VIEW_SERIES] = {.kind = ROW_SERIES, .item = &(SeriesResult){0}},
        [VIEW_METRICS] = {.kind = ROW_METRIC, .item = &(MetricSummary){0}},
        [VIEW_FAILURES] = {.kind = ROW_FAILURE, .item = &failure},
    };
    walk_row(walk, &rows[view]);
}

static void walk_table(Walk *walk, const char *kind, const Table *table)
{
    for (size_t row = 0; row < table->rows.count; row++) {
        record_cells(begin_row(walk, kind), &walk->csv.arena, table, row);
        end_row(walk, table->rows.items[row].id);
    }
}

static void walk_chart(Walk *walk, const char *kind, const Chart *chart)
{
    LIST_EACH (trace, &chart->traces) {
        for (size_t i = 0; i < trace->y.count; i++) {
            Record *record = begin_row(walk, kind);
            record_text(record, "name", trace->label);
            record_number(record, "x", i < trace->x.count ? trace->x.items[i] : NAN);
            record_number(record, "value", trace->y.items[i]);
            record_text(record, "unit", chart->unit);
            end_row(walk, NULL);
        }
    }
}

static void walk_log(Walk *walk, const char *kind, const LogLines *logs)
{
    LIST_EACH (line, logs) {
        ShortText time = timestamp_iso(line->time);
        record_text(begin_row(walk, kind), "text", line->text);
        record_text(&walk->record, "time", isnan(line->time) ? NULL : time.text);
        end_row(walk, NULL);
    }
}

/* A row's kind is the title that it stands under. */
static void walk_pane(Walk *walk, const Pane *pane)
{
    const char *kind = "title";
    record_text(begin_row(walk, kind), "text", pane->title);
    end_row(walk, NULL);
    LIST_EACH (block, &pane->blocks) {
        kind = block->title ? block->title : kind;
        if (block->kind == BLOCK_TEXT) {
            record_text(begin_row(walk, kind), "text", block->text);
            end_row(walk, NULL);
        } else if (block->kind == BLOCK_TABLE) {
            walk_table(walk, kind, block->table);
        } else if (block->kind == BLOCK_CHART) {
            walk_chart(walk, kind, &block->chart);
        } else {
            walk_log(walk, kind, &block->logs);
        }
    }
}

static void walk_chapter(Walk *walk)
{
    const Report *report = walk->outline->report;
    if (report->pane)
        walk_pane(walk, report->pane);
    if (report->table)
        walk_table(walk, "row", report->table);
    for (ViewKind view = 0; view < VIEW_ALL; view++) {
        const Table *table = walk->chapter->tables[view];
        if (table && !walk->is_writing)
            walk_blank_row(walk, view);
        for (size_t i = 0; table && walk->is_writing && i < table->rows.count; i++)
            walk_row(walk, &table->rows.items[i]);
    }
}

void write_csv(Buffer *out, Outline *outline)
{
    Walk walk = {.csv = {.out = out}, .outline = outline, .is_first = true};
    LIST_EACH (chapter, &outline->chapters) {
        walk.chapter = chapter;
        walk_chapter(&walk);
    }
    walk.chapter = outline->chapters.items;
    begin_row(&walk, NULL);
    add_closing_columns(&walk, NULL);
    csv_add_keys(&walk.csv, &walk.record);
    csv_write_header(&walk.csv);

    walk.is_writing = true;
    LIST_EACH (chapter, &outline->chapters) {
        walk.chapter = chapter;
        walk.is_first = true;
        walk_chapter(&walk);
    }
    csv_finish(&walk.csv);
}
