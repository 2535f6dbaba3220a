#include "tui/pages/views.h"

#include "tui/pages/common.h"
#include "tui/pages/details.h"
#include "tui/widgets/table_keys.h"

static void update_view(Page *page, App *app)
{
    const Session *session = &app->session;
    if (session->comparison)
        table_view_follow(&page->table, &app->runtime,
                          &(TableSource){.comparison = session->comparison,
                                         .treatment = session->treatment,
                                         .view = page->view});
}

static void open_row(Page *page, App *app)
{
    if (!page_selected_row(page, app).owner)
        return;
    Page *detail = app_push(app, &detail_page);
    if (detail && page->pane.shown &&
        ((const PaneSource *)page->pane.shown->input)->row == table_view_row(&page->table))
        pane_view_adopt(&detail->pane, &page->pane);
}

static void toggle_grouping(Page *page)
{
    Arrangement arrangement = page->table.arrangement;
    arrangement.grouped = !arrangement.grouped;
    table_view_arrange(&page->table, &arrangement);
}

static bool act_on_view(Page *page, App *app, Action action)
{
    if (action == ACTION_OPEN || action == ACTION_RIGHT) {
        if (!table_view_unfold(&page->table, true))
            open_row(page, app);
    } else if (action == ACTION_LEFT) {
        table_view_unfold(&page->table, false);
    } else if (action == ACTION_FOLD && page->view == VIEW_SERIES) {
        toggle_grouping(page);
    } else {
        return page_act_on_table(page, app, action);
    }
    return true;
}

static void hint_treatments(const App *app, Hints *hints)
{
    if (app->session.comparison && app->session.comparison->contrasts.count > 1)
        hints_add(hints, ACTION_NEXT_TREATMENT, NULL);
}

static void hint_view(const Page *page, const App *app, Hints *hints)
{
    const Row *row = table_view_row(&page->table);
    const Arrangement *arrangement = &page->table.arrangement;
    bool is_folded = row && row->kind == ROW_METRIC && arrangement->grouped &&
                     !strings_contain(&arrangement->unfolded, row->id);
    if (row)
        hints_add(hints, ACTION_OPEN, is_folded ? "unfold" : NULL);
    if (row && arrangement->grouped && !is_folded)
        hints_add(hints, ACTION_LEFT, "fold");
    if (table_view_is_filtered(&page->table))
        hints_add(hints, ACTION_BACK, "clear filter");
    hint_treatments(app, hints);
    hints_add_all(hints, (Action[]){ACTION_NEXT_PROBLEM, ACTION_FILTER, ACTION_THRESHOLDS,
                                    ACTION_EXPORT, ACTION_CLOSE, ACTION_NONE});
    if (page->view == VIEW_SERIES)
        hints_add(hints, ACTION_FOLD, arrangement->grouped ? "flat list" : "by metric");
    if (app->session.feed.interval > 0)
        hints_add(hints, ACTION_PAUSE, app->is_paused ? "resume" : NULL);
    hints_add_all(hints, (Action[]){ACTION_SEARCH, ACTION_SORT_NEXT, ACTION_MARK, ACTION_NOTE,
                                    ACTION_COPY, ACTION_SWAP, ACTION_NONE});
}

const PageOps view_page = {.update = update_view,
                           .draw = page_draw_table,
                           .act = act_on_view,
                           .hints = hint_view,
                           .subject = page_selected_row,
                           .gutter = page_mark_gutter};

static PaneSource notes_subject(const Page *page, const App *app)
{
    (void)page;
    const Session *session = &app->session;
    return (PaneSource){.owner = session->comparison,
                        .comparison = session->comparison,
                        .treatment = session->treatment};
}

static void hint_notes(const Page *page, const App *app, Hints *hints)
{
    (void)page;
    hint_treatments(app, hints);
    hints_add_all(hints, (Action[]){ACTION_NEXT_PROBLEM, ACTION_SEARCH, ACTION_THRESHOLDS,
                                    ACTION_EXPORT, ACTION_CLOSE, ACTION_NONE});
}

const PageOps notes_page = {
    .draw = page_draw_pane, .act = page_act_on_pane, .hints = hint_notes, .subject = notes_subject};

static bool act_on_loading(Page *page, App *app, Action action)
{
    (void)page;
    if (action != ACTION_BACK)
        return false;
    session_close(&app->session);
    app_show_tab(app, TAB_RUNS);
    return true;
}

static void hint_loading(const Page *page, const App *app, Hints *hints)
{
    (void)page;
    hints_add(hints, ACTION_BACK, "pick runs");
    if (session_error(&app->session))
        hints_add(hints, ACTION_RELOAD, "try again");
    hints_add(hints, ACTION_CLOSE, NULL);
}

const PageOps loading_page = {
    .draw = page_draw_waiting, .act = act_on_loading, .hints = hint_loading, .name = "Comparison"};
