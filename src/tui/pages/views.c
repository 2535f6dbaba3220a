#include "tui/pages/views.h"

#include "tui/pages/common.h"
#include "tui/pages/details.h"
#include "tui/widgets/table_keys.h"

#include <stdio.h>

static void update_view(Page *page, App *app)
{
    const Session *session = &app->session;
    if (!session->comparison)
        return;
    Listing listing = listing_of(page->view, session->comparison, session->treatment);
    table_view_follow(&page->table, &app->runtime, &listing, NULL);
}

static bool is_folded(const Page *page, const Row *row)
{
    return row->tier == TIER_HEADING &&
           !strings_contain(&page->table.arrangement.unfolded, row->id);
}

/* Shows whether a row is seen or has a note, or else whether a heading is folded. */
static Gutter gutter(const Row *row, const void *payload)
{
    const App *app = payload;
    Mark mark = notebook_mark(&app->notebook, row->id);
    Gutter result = {.style = ROLE_KEY};
    const char *tick = app->terminal.charset == CHARSET_ASCII ? "x" : "✓";
    snprintf(result.text, sizeof result.text, "%s%s", mark.seen ? tick : "", *mark.note ? "*" : "");
    if (!*result.text && row->tier == TIER_HEADING)
        result.text[0] = is_folded(app_root(app), row) ? '+' : '-';
    return result;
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
            details_open_row(app);
    } else if (action == ACTION_LEFT) {
        table_view_unfold(&page->table, false);
    } else if (action == ACTION_FOLD && page->view->can_group) {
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
    if (row)
        hints_add(hints, ACTION_OPEN, is_folded(page, row) ? "unfold" : NULL);
    if (row && arrangement->grouped && !is_folded(page, row))
        hints_add(hints, ACTION_LEFT, "fold");
    if (table_view_is_filtered(&page->table))
        hints_add(hints, ACTION_BACK, "clear filter");
    hint_treatments(app, hints);
    hints_add_all(hints, (Action[]){ACTION_NEXT_PROBLEM, ACTION_FILTER, ACTION_THRESHOLDS,
                                    ACTION_EXPORT, ACTION_CLOSE, ACTION_NONE});
    if (page->view->can_group)
        hints_add(hints, ACTION_FOLD, arrangement->grouped ? "flat list" : "by metric");
    if (app->session.feed.interval > 0)
        hints_add(hints, ACTION_PAUSE, app->is_paused ? "resume" : NULL);
    hints_add_all(hints, (Action[]){ACTION_SEARCH, ACTION_SORT_NEXT, ACTION_MARK, ACTION_MARK_ALL,
                                    ACTION_NOTE, ACTION_COPY, ACTION_SWAP, ACTION_NONE});
}

const PageOps view_page = {.update = update_view,
                           .draw = page_draw_table,
                           .act = act_on_view,
                           .hints = hint_view,
                           .subject = page_selected_row,
                           .gutter = gutter,
                           .is_table = true};

static PaneSource notes_subject(const Page *page, const App *app)
{
    (void)page;
    const Session *session = &app->session;
    return (PaneSource){.owner = session->comparison,
                        .listing = listing_of(NULL, session->comparison, session->treatment)};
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
    app_show_tab(app, app->runs_tab);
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
    .draw = page_draw_waiting, .act = act_on_loading, .hints = hint_loading};
