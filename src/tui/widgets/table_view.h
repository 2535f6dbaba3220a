/* A table on screen: its cursor, its arrangement, and the jobs that keep it up to date. */
#pragma once

#include "tui/app/actions.h"
#include "tui/app/runtime.h"
#include "tui/terminal/canvas.h"

#include <stdint.h>

enum { LIT_ROWS = 128 };

/* What a table is made from: `runs`, or a comparison's `stage` for its shards, or its `view`. */
typedef struct TableSource {
    const RunList *runs;
    const Comparison *comparison;
    size_t treatment;
    ViewKind view;
    const StageResult *stage;
    const char *identity; /* when it changes, the cursor starts at the top; may be NULL */
} TableSource;

/* Zeroed, it is empty. */
typedef struct TableView {
    const Table *table; /* NULL until the first is built */
    TableSource source; /* of `table` */
    size_t cursor;
    Buffer wanted_row; /* the id of the row where the cursor starts, if not at the top */
    size_t top;
    Rect rows_area; /* where the rows were last drawn */

    Arena arena;
    Arrangement arrangement;
    bool is_rearranged;
    Error error; /* why the arrangement could not be applied */

    Job *shown;
    Job *before_empty; /* while there are no rows: the last that had some, and its cursor */
    size_t cursor_before_empty;
    Job *requested; /* the latest: pending, shown or failed */
    bool is_pending;
    Job *search;

    uint64_t lit[LIT_ROWS]; /* the cells that changed, from the row `lit_top` on */
    size_t lit_top;
    double lit_until;
} TableView;

/* What stands before a row: two cells at most. */
typedef struct Gutter {
    char text[16];
    Style style;
} Gutter;

typedef Gutter GutterOf(const Row *row, const void *payload);

/* Rebuilds the table if its source or arrangement changed. The cursor stays on its item. */
void table_view_follow(TableView *view, Runtime *runtime, const TableSource *source);
/* Keeps the arrangement. */
void table_view_clear(TableView *view);
void table_view_free(TableView *view);
/* NULL when there are no rows. */
const Row *table_view_row(const TableView *view);
size_t table_view_count(const TableView *view);

void table_view_arrange(TableView *view, const Arrangement *arrangement);
void table_view_filter(TableView *view, const char *filter);
bool table_view_is_filtered(const TableView *view);
Arrangement arrangement_copy(Arena *arena, const Arrangement *arrangement);

/* table_view_input.c */
/* Moves or sorts; false for any other action. */
bool table_view_act(TableView *view, Action action);
void table_view_step(TableView *view, long rows);
/* Folds or unfolds the metric under the cursor; false if there was nothing to do. */
bool table_view_unfold(TableView *view, bool unfolded);
/* `direction` is 1 or -1, or 0 for forwards from the cursor's own row. */
void table_view_search(TableView *view, Runtime *runtime, const char *text, int direction);
void table_view_finish_search(TableView *view, Runtime *runtime);

/* table_view_draw.c */
void table_view_draw(TableView *view, Runtime *runtime, Canvas *canvas, Rect area,
                     GutterOf *gutter_of, const void *payload);
/* Lights the visible cells that differ from those of `old`, where the cursor was `old_cursor`. */
void table_view_light_changes(TableView *view, Runtime *runtime, const Table *old,
                              size_t old_cursor);
/* "filter x · sort cpu_pct ▾ · 3 of 12 rows" */
const char *table_view_status(const TableView *view, Canvas *canvas);
