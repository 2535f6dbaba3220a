#include "tui/state/app.h"

#include <stdlib.h>

Page *app_push(App *app, const PageOps *ops)
{
    Page *page = calloc(1, sizeof *page);
    if (page) {
        page->ops = ops;
        page->id = ops->id;
        page->title = ops->title;
        page->parent = app->front;
        app->front = page;
    }
    return page;
}

void app_pop(App *app)
{
    Page *page = app->front;
    if (!page->parent)
        return;
    app->front = page->parent;
    bool goes_on = !page->ops->is_overlay && page_is_skipped(app->front);
    page_release(page);
    free(page);
    if (goes_on)
        app_pop(app);
}

void app_close_pages(App *app)
{
    while (app->front->parent)
        app_pop(app);
}

Page *app_root(const App *app)
{
    Page *page = app->front;
    while (page->parent)
        page = page->parent;
    return page;
}

bool app_is_picking(const App *app)
{
    return app_root(app) == app->runs_tab;
}

const History *app_history(const App *app)
{
    return app_is_picking(app) ? app->chronicle.history : NULL;
}

const Feed *app_feed(const App *app)
{
    return app_is_picking(app) ? &app->runs : &app->session.feed;
}

bool app_has_data(const App *app)
{
    if (app_is_picking(app))
        return app->runs.data || app->chronicle.history;
    return app->session.comparison != NULL;
}

const Error *app_error(const App *app)
{
    if (!app_is_picking(app))
        return session_error(&app->session);
    const Error *error = app_history(app) ? &app->chronicle.error : &app->runs.error;
    return error->kind ? error : NULL;
}

Inventory app_inventory(const App *app)
{
    if (app->runs.answered.kind == LIST_JOBS)
        return inventory_of_jobs(app->runs.data);
    return inventory_of_runs(app->runs.data);
}

static void update_chain(Page *page, App *app)
{
    if (!page->parent)
        return;
    update_chain(page->parent, app);
    if (page->ops->update)
        page->ops->update(page, app);
}

void app_update_pages(App *app)
{
    LIST_EACH (tab, &app->tabs)
        if (tab->ops->update)
            tab->ops->update(tab, app);
    update_chain(app->front, app);
}

bool app_has_tab(const App *app, const Page *tab)
{
    const Session *session = &app->session;
    if (!session->comparison || !tab->view)
        return session->comparison || tab == app->runs_tab;
    /* Where stages could have failed, it is worth seeing that none did. */
    if (tab->view->lists_failures && session_contrast(session)->has_stages)
        return true;
    Listing listing = listing_of(tab->view, session->comparison, session->treatment);
    return listing_is_offered(&listing);
}

bool app_shows_tab(const App *app, const Page *tab)
{
    return tab == app_root(app) || app_has_tab(app, tab);
}

size_t app_count_failures(const App *app, const Page *tab, size_t treatment)
{
    if (!app->session.comparison || !tab->view || !tab->view->lists_failures)
        return 0;
    Listing listing = listing_of(tab->view, app->session.comparison, treatment);
    return listing_count(&listing);
}

void app_show_tab(App *app, Page *tab)
{
    app_close_pages(app);
    app->front = tab == app->runs_tab || app->session.comparison ? tab : &app->loading;
}

void app_compare(App *app, const Strings *arms)
{
    app_close_pages(app);
    notebook_close(&app->notebook);
    session_close(&app->session);
    LIST_EACH (tab, &app->tabs) {
        if (tab != app->runs_tab) {
            table_view_clear(&tab->table);
            pane_view_free(&tab->pane);
        }
    }
    feed_open(&app->session.feed, app->runs.connection, arms, app->request->options->refresh);
    picks_clear(&app->picks);
    chore_drop(&app->recents);
    app->walks_problems = false;
    app->front = &app->loading;
}

const char *app_expand_path(Arena *arena, const char *path)
{
    const char *home = getenv("HOME");
    if (home && text_starts_with(path, "~/"))
        return arena_printf(arena, "%s%s", home, path + 1);
    return path;
}
