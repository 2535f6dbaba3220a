#include "report/outline.h"

#include <string.h>

#define LINES_AFTER_ERROR 3
/* Past this many series, their summary by metric comes first. */
#define FEW_SERIES 30

const char *outline_view_title(ViewKind view)
{
    static const char *const titles[] = {"Stages", "Series", "Metrics", "Failures"};
    return titles[view];
}

static bool is_given(const char *text)
{
    return text && *text;
}

static bool is_for_people(Format format)
{
    return format != FORMAT_CSV && format != FORMAT_JSON;
}

/* A summary adds something when it spans scenarios, and one of them moved. */
static bool has_telling_metric(const SeriesAnalysis *series)
{
    LIST_EACH (metric, &series->metrics)
        if (metric->scenarios > 1 && metric->verdict < VERDICT_UNCHANGED)
            return true;
    return false;
}

static bool holds_view(const Report *report, const Contrast *contrast, ViewKind view)
{
    if (report->pane || report->table)
        return false;
    if (report->view == view)
        return true;
    if (view == VIEW_METRICS && !is_for_people(report->format))
        return false;
    if (view == VIEW_METRICS && report->view == VIEW_SERIES)
        return report->arrangement.grouped;
    if (report->view != VIEW_ALL)
        return false;
    if (view == VIEW_METRICS)
        return !is_given(report->arrangement.filter) && has_telling_metric(&contrast->series);
    if (view == VIEW_FAILURES)
        return contrast->stages.failures.count > 0;
    return view == VIEW_STAGES ? contrast->has_stages : contrast->has_series;
}

/* A sort applies to the tables that have its key. When none has, the first one refuses it. */
static bool some_table_sorts(const Report *report)
{
    LIST_EACH (contrast, &report->comparison->contrasts)
        for (ViewKind view = 0; view < VIEW_ALL; view++)
            if (holds_view(report, contrast, view) && view_sorts_by(view, report->arrangement.sort))
                return true;
    return false;
}

static int add_tables(Outline *outline, Chapter *chapter, Error *error)
{
    const Report *report = outline->report;
    for (ViewKind view = 0; view < VIEW_ALL; view++) {
        if (!holds_view(report, chapter->contrast, view))
            continue;
        Arrangement arrangement = {
            .filter = report->arrangement.filter,
            .sort = report->arrangement.sort,
            .rows_only = !is_for_people(report->format),
        };
        if (is_given(arrangement.sort) && !view_sorts_by(view, arrangement.sort) &&
            some_table_sorts(report))
            arrangement.sort = NULL;
        if (table_of_view(&chapter->tables[view], report->comparison, chapter->treatment, view,
                          &arrangement, error) < 0)
            return -1;
        bool is_held = shared_hold(outline, chapter->tables[view]);
        shared_release(chapter->tables[view]);
        if (!is_held)
            return error_no_memory(error);
    }
    return 0;
}

static int add_chapter(Outline *outline, size_t treatment, Error *error)
{
    Arena *arena = &outline->shared.arena;
    const Contrast *contrast = &outline->report->comparison->contrasts.items[treatment];
    bool is_long = contrast->series.rows.count > FEW_SERIES;
    Chapter chapter = {.treatment = treatment,
                       .contrast = contrast,
                       .order = {VIEW_STAGES, VIEW_FAILURES, is_long ? VIEW_METRICS : VIEW_SERIES,
                                 is_long ? VIEW_SERIES : VIEW_METRICS}};
    chapter.banner = banner_of(arena, contrast);
    chapter.summary = strings_join(arena, &chapter.banner.parts, " · ");
    if (add_tables(outline, &chapter, error) < 0)
        return -1;
    if (contrast->finding.outcome > outline->overall.outcome)
        outline->overall.outcome = contrast->finding.outcome;
    if (contrast->finding.gain > outline->overall.gain)
        outline->overall.gain = contrast->finding.gain;
    LIST_PUSH(arena, &outline->chapters, chapter);
    return arena_check(arena, error);
}

int outline_new(Outline **out, const Report *report, Error *error)
{
    size_t count = report->comparison->contrasts.count;
    if (report->treatment != ALL_TREATMENTS && report->treatment >= count)
        return error_set(error, ERROR_USAGE, "the comparison has no such treatment");
    Outline *outline = SHARED_NEW(Outline);
    if (!outline)
        return error_no_memory(error);
    outline->report = report;
    Buffer command = {0};
    report_command(&command, report);
    outline->command = buffer_move_to(&outline->shared.arena, &command);
    for (size_t i = 0; i < count; i++) {
        bool is_wanted = report->treatment == ALL_TREATMENTS || report->treatment == i;
        if (is_wanted && add_chapter(outline, i, error) < 0) {
            shared_release(outline);
            return -1;
        }
    }
    *out = outline;
    return 0;
}

const char *outline_arm_label(Outline *outline, const Chapter *chapter, Side side)
{
    const Contrast *contrast = chapter->contrast;
    const char *name = (side == SIDE_BASELINE ? contrast->baseline : contrast->treatment)->name;
    if (strcmp(name, side_letter(side)) == 0)
        return name;
    return arena_printf(&outline->shared.arena, "%s (%s)", name, side_letter(side));
}

NoteGroups outline_notes(Outline *outline, const Chapter *chapter)
{
    Arena *arena = &outline->shared.arena;
    const Report *report = outline->report;
    NoteGroups groups = {0};
    Strings marks = notes_of_marks(arena, chapter->contrast, report->marks);
    if (marks.count)
        LIST_PUSH(arena, &groups, (NoteGroup){"Triage notes", marks});
    for (NoteKind kind = 0; !report->pane && kind < NOTE_KIND_COUNT; kind++) {
        Strings lines = notes_of(arena, report->comparison, chapter->contrast, kind);
        if (lines.count)
            LIST_PUSH(arena, &groups, (NoteGroup){notes_title(kind), lines});
    }
    return groups;
}

static void add_arm(Arena *arena, Strings *lines, const char *role, const Arm *arm)
{
    LIST_PUSH(arena, lines,
              arena_printf(arena, "%s: %s (%s)", role, arm->spec, arm_contents(arena, arm)));
}

Strings outline_record(Outline *outline)
{
    Arena *arena = &outline->shared.arena;
    Strings lines = {0};
    add_arm(arena, &lines, "Baseline (A)", outline->chapters.items->contrast->baseline);
    LIST_EACH (chapter, &outline->chapters)
        add_arm(arena, &lines, "Treatment (B)", chapter->contrast->treatment);
    strings_add(arena, &lines, "Settings: %s",
                settings_line(arena, &outline->report->comparison->settings));
    return lines;
}

const char *outline_filter_note(Outline *outline, const Table *table)
{
    if (!table->rows.count)
        return table->when_empty;
    if (table->items_shown == table->items_total)
        return NULL;
    return arena_printf(&outline->shared.arena, "The filter shows %zu of %zu rows.",
                        table->items_shown, table->items_total);
}

const Pane *outline_failure(Outline *outline, const Chapter *chapter, const Row *row)
{
    const Pane *pane = NULL;
    Error error;
    bool is_held =
        pane_of_row(&pane, outline->report->comparison, chapter->treatment, row, &error) == 0 &&
        shared_hold(outline, pane);
    shared_release(pane);
    if (!is_held)
        outline->shared.arena.failed = true;
    return is_held ? pane : NULL;
}

size_t outline_log_excerpt(size_t *first, const Block *log, size_t most)
{
    size_t count = log->logs.count < most ? log->logs.count : most;
    size_t end = log->error_line + 1 + (count > 2 * LINES_AFTER_ERROR ? LINES_AFTER_ERROR : 0);
    end = end > log->logs.count ? log->logs.count : end;
    *first = end > count ? end - count : 0;
    return count;
}

Indexes outline_columns(Arena *arena, const Table *table, bool verdict_leads)
{
    Indexes columns = {0};
    size_t names = 1;
    while (names < table->columns.count && table->columns.items[names].kind == COLUMN_TEXT)
        names++;
    for (size_t i = 0; i < table->columns.count; i++) {
        const Column *column = &table->columns.items[i];
        if (column->priority > PRIORITY_REPORTED || !LIST_PUSH(arena, &columns, i))
            continue;
        if (verdict_leads && columns.count > names && strcmp(column->key, "verdict") == 0) {
            size_t *place = columns.items + names;
            memmove(place + 1, place, (columns.count - names - 1) * sizeof *place);
            *place = i;
        }
    }
    return columns;
}

bool outline_row_is_quiet(const Row *row)
{
    if (row->kind == ROW_STAGE) {
        const StageResult *stage = row->item;
        return stage->kind != STAGE_TOTAL && stage->verdict == VERDICT_UNCHANGED;
    }
    if (row->kind == ROW_SERIES)
        return ((const SeriesResult *)row->item)->verdict >= VERDICT_UNCHANGED;
    if (row->kind == ROW_METRIC)
        return ((const MetricSummary *)row->item)->verdict >= VERDICT_UNCHANGED;
    return false;
}
