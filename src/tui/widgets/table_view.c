#include "tui/widgets/table_view.h"

#include <string.h>

#define LIT_SECONDS 1.5

/* A table of up to this many items is built between two frames. */
enum { SMALL_TABLE = 1000 };

typedef struct RowSearch {
    const Table *table;
    const char *text;
    size_t start;
    int direction;
    size_t found;
} RowSearch;

typedef struct TableRequest {
    TableSource source;
    Arrangement arrangement;
} TableRequest;

Arrangement arrangement_copy(Arena *arena, const Arrangement *arrangement)
{
    Arrangement copy = {.filter = arena_strdup(arena, arrangement->filter),
                        .sort = arena_strdup(arena, arrangement->sort),
                        .grouped = arrangement->grouped};
    LIST_EACH (id, &arrangement->unfolded)
        LIST_PUSH(arena, &copy.unfolded, arena_strdup(arena, *id));
    return copy;
}

void table_view_arrange(TableView *view, const Arrangement *arrangement)
{
    Arena arena = {0};
    view->arrangement = arrangement_copy(&arena, arrangement);
    arena_free(&view->arena);
    view->arena = arena;
    view->is_rearranged = true;
}

void table_view_filter(TableView *view, const char *filter)
{
    Arrangement arrangement = view->arrangement;
    arrangement.filter = *filter ? filter : NULL;
    table_view_arrange(view, &arrangement);
}

bool table_view_is_filtered(const TableView *view)
{
    return view->arrangement.filter && *view->arrangement.filter;
}

static int build(Job *job)
{
    const TableRequest *request = job->input;
    const TableSource *source = &request->source;
    const Table *table = NULL;
    int status;
    if (source->runs)
        status = table_of_runs(&table, source->runs, &request->arrangement, &job->error);
    else if (source->stage)
        status = table_of_shards(&table, source->comparison, source->stage, &request->arrangement,
                                 &job->error);
    else
        status = table_of_view(&table, source->comparison, source->treatment, source->view,
                               &request->arrangement, &job->error);
    job->result = table;
    return status;
}

static size_t item_count(const TableSource *source)
{
    if (source->runs)
        return source->runs->runs.count;
    if (source->stage)
        return source->stage->sides[SIDE_BASELINE].shards.count +
               source->stage->sides[SIDE_TREATMENT].shards.count;
    const Contrast *contrast = &source->comparison->contrasts.items[source->treatment];
    if (source->view == VIEW_FAILURES)
        return contrast->stages.failures.count;
    return source->view == VIEW_STAGES ? contrast->stages.rows.count : contrast->series.rows.count;
}

static bool is_requested(const TableView *view, const TableSource *source)
{
    if (!view->requested || view->is_rearranged)
        return false;
    const TableSource *old = &((const TableRequest *)view->requested->input)->source;
    return old->runs == source->runs && old->comparison == source->comparison &&
           old->treatment == source->treatment && old->view == source->view &&
           old->stage == source->stage;
}

static void request_table(TableView *view, Runtime *runtime, const TableSource *source)
{
    job_drop(&view->requested);
    Job *job = view->requested = job_new(build, sizeof(TableRequest));
    view->is_pending = job != NULL;
    view->is_rearranged = false;
    if (!job)
        return;
    *(TableRequest *)job->input =
        (TableRequest){*source, arrangement_copy(&job->shared.arena, &view->arrangement)};
    shared_hold(job, source->runs ? (const void *)source->runs : source->comparison);
    if (item_count(source) <= SMALL_TABLE)
        job_run_here(job);
    else
        job_start(job, &runtime->lanes[LANE_TABLES]);
}

static bool same_text(const char *a, const char *b)
{
    return strcmp(a ? a : "", b ? b : "") == 0;
}

/* The cursor keeps its item, and its line on the screen. */
static void keep_selection(TableView *view, const char *id, bool is_filtered_anew)
{
    size_t line = view->cursor - view->top, count = table_view_count(view);
    const Row *row = table_view_row(view);
    if (!row || strcmp(row->id, id) != 0) {
        size_t found = table_find(view->table, id);
        if (found != SIZE_MAX)
            view->cursor = found;
        else if (is_filtered_anew || count == 0)
            view->cursor = 0;
        else if (view->cursor >= count)
            view->cursor = count - 1;
    }
    view->top = view->cursor > line ? view->cursor - line : 0;
}

static void show_requested(TableView *view, Runtime *runtime)
{
    const TableView old = *view;
    const TableRequest *request = view->requested->input;
    view->shown = shared_retain(view->requested);
    view->table = view->shown->result;
    view->source = request->source;
    view->lighting.until = 0;
    job_drop(&view->search);

    const Row *row = table_view_row(&old);
    if (row) {
        job_drop(&view->before_empty);
        view->before_empty = table_view_count(view) ? NULL : shared_retain(old.shown);
        view->cursor_before_empty = old.cursor;
    } else if (view->before_empty) {
        row = &((const Table *)view->before_empty->result)->rows.items[view->cursor_before_empty];
    }
    if (row && same_text(old.source.identity, view->source.identity)) {
        const TableRequest *before = old.shown->input;
        keep_selection(view, row->id,
                       !same_text(before->arrangement.filter, request->arrangement.filter));
        if (old.source.comparison != view->source.comparison) {
            lighting_find(&view->lighting, view->table, view->cursor, old.table, old.cursor,
                          view->rows_area.height);
            view->lighting.until = runtime->now + LIT_SECONDS;
        }
    } else {
        view->cursor = view->top = 0;
        if (view->wanted_row.length)
            keep_selection(view, view->wanted_row.data, true);
        buffer_free(&view->wanted_row);
    }
    shared_release(old.shown);
}

/* With no earlier table to keep showing, the sort is given up, and then the filter. */
static void simplify_arrangement(TableView *view, Runtime *runtime)
{
    Arrangement *arrangement = &view->arrangement;
    if (!arrangement->sort && !arrangement->filter)
        return;
    if (!arrangement->sort)
        arrangement->filter = NULL;
    arrangement->sort = NULL;
    view->is_rearranged = true;
    runtime->wake_at = runtime->now;
}

static int search_rows(Job *job)
{
    RowSearch *search = job->input;
    size_t count = search->table->rows.count;
    for (size_t i = 0; i < count && !cancel_requested(job->cancel); i++) {
        size_t distance = i + (search->direction != 0);
        search->found =
            (search->start + (search->direction < 0 ? count - distance : distance)) % count;
        if (table_row_contains(search->table, search->found, search->text))
            return 0;
    }
    return error_set(&job->error, ERROR_NOT_FOUND, "No row contains \"%s\"", search->text);
}

void table_view_search(TableView *view, Runtime *runtime, const char *text, int direction)
{
    job_drop(&view->search);
    if (!view->table || !*text || !(view->search = job_new(search_rows, sizeof(RowSearch))))
        return;
    Job *job = view->search;
    *(RowSearch *)job->input = (RowSearch){view->table, arena_strdup(&job->shared.arena, text),
                                           view->cursor, direction, 0};
    shared_hold(job, view->table);
    if (table_view_count(view) <= SMALL_TABLE / 2)
        job_run_here(job);
    else
        job_start(job, &runtime->lanes[LANE_TABLES]);
}

static void finish_search(TableView *view, Runtime *runtime)
{
    if (!job_is_done(view->search))
        return;
    if (view->search->status)
        runtime_complain(runtime, "%s", view->search->error.message);
    else
        view->cursor = ((const RowSearch *)view->search->input)->found;
    job_drop(&view->search);
}

void table_view_follow(TableView *view, Runtime *runtime, const TableSource *source)
{
    if (!is_requested(view, source))
        request_table(view, runtime, source);
    if (view->is_pending && job_is_done(view->requested)) {
        view->is_pending = false;
        if (view->requested->status) {
            view->error = view->requested->error;
            if (!view->table)
                simplify_arrangement(view, runtime);
        } else {
            if (view->table)
                view->error = (Error){0};
            show_requested(view, runtime);
        }
    }
    finish_search(view, runtime);
}

void table_view_clear(TableView *view)
{
    job_drop(&view->shown);
    job_drop(&view->before_empty);
    job_drop(&view->requested);
    job_drop(&view->search);
    *view = (TableView){
        .arena = view->arena, .arrangement = view->arrangement, .wanted_row = view->wanted_row};
}

void table_view_free(TableView *view)
{
    table_view_clear(view);
    arena_free(&view->arena);
    buffer_free(&view->wanted_row);
    *view = (TableView){0};
}

size_t table_view_count(const TableView *view)
{
    return view->table ? view->table->rows.count : 0;
}

const Row *table_view_row(const TableView *view)
{
    return view->cursor < table_view_count(view) ? &view->table->rows.items[view->cursor] : NULL;
}

void table_view_step(TableView *view, long rows)
{
    int last = (int)table_view_count(view) - 1;
    view->cursor = (size_t)int_clamp((int)((long)view->cursor + rows), 0, last);
    job_drop(&view->search);
}
