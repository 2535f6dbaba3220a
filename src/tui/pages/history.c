#include "tui/pages/history.h"

#include "tui/pages/common.h"
#include "tui/pages/details.h"
#include "view/history/changes.h"
#include "view/history/courses.h"

/* A chart with its rule, axis and legend, and one line more. */
enum { CHART_HEIGHT = 11, LEAST_TABLE_HEIGHT = 4 };

static const PageOps events_page, history_notes_page, changes_page;

static void follow(Page *page, App *app, Listing listing)
{
    table_view_follow(&page->table, &app->runtime, &listing, NULL);
}

static void reload(App *app)
{
    const Notebook *notebook = &app->notebook;
    app->chronicle.revision = notebook->revision;
    chronicle_reload(&app->chronicle, &app->runtime, &app->loader_options, notebook->given,
                     &notebook->changed);
}

static void update_series(Page *page, App *app)
{
    if (app_history(app) && app->chronicle.revision != app->notebook.revision)
        reload(app);
    chronicle_update(&app->chronicle);
    follow(page, app, history_series_listing(app->chronicle.history));
}

static void update_events(Page *page, App *app)
{
    follow(page, app, history_event_listing(app->chronicle.history));
}

static void update_notes(Page *page, App *app)
{
    follow(page, app, history_note_listing(app->chronicle.history));
}

static void update_changes(Page *page, App *app)
{
    PaneSource above = page_selected_row(page->parent, app);
    Listing listing;
    page->title = above.row ? above.row->name : changes_page.title;
    if (above.row && row_below(&listing, &above.listing, above.row))
        table_view_follow(&page->table, &app->runtime, &listing, above.row->id);
    else
        table_view_clear(&page->table);
}

static void compare_around(App *app, const History *history, const HistoryChange *change)
{
    Arena arena = {0};
    Strings arms = history_arms_around(&arena, history, change);
    if (arms.count > 0)
        app_compare(app, &arms);
    else
        runtime_say(&app->runtime, "These runs came through a pipe, and cannot be read again");
    arena_free(&arena);
}

static void open_row(Page *page, App *app)
{
    PaneSource source = page_selected_row(page, app);
    Listing below;
    if (!source.row)
        return;
    if (history_row_change(source.row))
        compare_around(app, source.listing.owner, history_row_change(source.row));
    else if (row_below(&below, &source.listing, source.row))
        app_push(app, &changes_page);
    else
        details_open_row(app);
}

/* Series, events and notes follow each other. */
static void step_view(const Page *page, App *app, bool is_forward)
{
    static const PageOps *const order[] = {&history_page, &events_page, &history_notes_page};
    while (page->ops == &changes_page)
        page = page->parent;
    size_t index = 0;
    while (index + 1 < COUNT_OF(order) && order[index] != page->ops)
        index++;
    index = (index + (is_forward ? 1 : COUNT_OF(order) - 1)) % COUNT_OF(order);
    app_close_pages(app);
    if (index > 0)
        app_push(app, order[index]);
}

static void step_problem(Page *page, App *app, long direction)
{
    TableView *view = &page->table;
    long count = (long)table_view_count(view);
    for (long row = (long)view->cursor + direction; row >= 0 && row < count; row += direction) {
        if (view->table->rows.items[row].is_problem) {
            table_view_step(view, row - (long)view->cursor);
            return;
        }
    }
    runtime_say(&app->runtime, "There is no further problem that way");
}

static bool act(Page *page, App *app, Action action)
{
    if (action == ACTION_OPEN || action == ACTION_RIGHT)
        open_row(page, app);
    else if (action == ACTION_NEXT_VIEW || action == ACTION_PREVIOUS_VIEW)
        step_view(page, app, action == ACTION_NEXT_VIEW);
    else if (action == ACTION_NEXT_PROBLEM || action == ACTION_PREVIOUS_PROBLEM)
        step_problem(page, app, action == ACTION_NEXT_PROBLEM ? 1 : -1);
    else if (action == ACTION_RELOAD)
        reload(app);
    else
        return page_act_on_table(page, app, action);
    return true;
}

static void hint(const Page *page, const App *app, Hints *hints)
{
    (void)app;
    const Row *row = page_row(page);
    if (row)
        hints_add(hints, ACTION_OPEN,
                  history_row_change(row) ? "compare the runs around it" : NULL);
    if (page->parent)
        hints_add(hints, ACTION_BACK, NULL);
    if (page->ops == &history_page || page->ops == &events_page)
        hints_add(hints, ACTION_NEXT_VIEW, page->parent ? "notes" : "events");
    hints_add_all(hints, (Action[]){ACTION_FILTER, ACTION_SORT_NEXT, ACTION_EXPORT, ACTION_NONE});
    if (!page->parent)
        hints_add(hints, ACTION_CLOSE, NULL);
    hints_add_all(hints, (Action[]){ACTION_THRESHOLDS, ACTION_RELOAD, ACTION_NONE});
}

/* The chart is the point of these pages, so the table gives way to it. */
static void draw_with_chart(Page *page, App *app, Canvas *canvas, Rect area)
{
    int room = area.height - CHART_HEIGHT, wanted = (int)table_view_count(&page->table) + 1;
    if (room < LEAST_TABLE_HEIGHT || app->hides_preview || !page_row(page)) {
        page_draw_table(page, app, canvas, area);
        return;
    }
    Rect rows = rect_take_top(&area, int_min(wanted, room));
    table_view_draw(&page->table, &app->runtime, canvas, rows, NULL, app);
    canvas_highlight(canvas, rows, buffer_text(&app->search));
    PaneSource source = page_selected_row(page, app);
    pane_view_follow(&page->pane, &app->runtime, &source);
    pane_view_draw(&page->pane, canvas, area, false);
}

#define HISTORY_TABLE .act = act, .hints = hint, .subject = page_selected_row, .is_table = true

const PageOps history_page = {HISTORY_TABLE, .update = update_series, .draw = page_draw_table};
static const PageOps events_page = {HISTORY_TABLE, .update = update_events, .draw = page_draw_table,
                                    .title = "events"};
static const PageOps history_notes_page = {HISTORY_TABLE, .update = update_notes,
                                           .draw = page_draw_table, .title = "notes"};
static const PageOps changes_page = {HISTORY_TABLE, .update = update_changes,
                                     .draw = draw_with_chart, .title = "changes"};
