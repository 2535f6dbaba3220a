#include "tui/state/app.h"

#include <stdlib.h>

Page *app_push(App *app, const PageOps *ops)
{
    Page *page = calloc(1, sizeof *page);
    if (page) {
        page->ops = ops;
        page->id = ops->id;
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
    page_release(page);
    free(page);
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
    return app_root(app) == &app->tabs[TAB_RUNS];
}

const Feed *app_feed(const App *app)
{
    return app_is_picking(app) ? &app->runs : &app->session.feed;
}

bool app_has_data(const App *app)
{
    if (app_is_picking(app))
        return app->runs.data != NULL;
    return app->session.comparison != NULL;
}

const Error *app_error(const App *app)
{
    if (!app_is_picking(app))
        return session_error(&app->session);
    return app->runs.error.kind ? &app->runs.error : NULL;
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
    for (Tab tab = 0; tab < TAB_COUNT; tab++)
        if (app->tabs[tab].ops->update)
            app->tabs[tab].ops->update(&app->tabs[tab], app);
    update_chain(app->front, app);
}

bool app_has_tab(const App *app, Tab tab)
{
    const Contrast *contrast = session_contrast(&app->session);
    if (tab == TAB_RUNS)
        return true;
    if (!contrast || tab == TAB_NOTES)
        return contrast != NULL;
    return tab == TAB_SERIES ? contrast->has_series : contrast->has_stages;
}

void app_show_tab(App *app, Tab tab)
{
    app_close_pages(app);
    app->front = tab == TAB_RUNS || app->session.comparison ? &app->tabs[tab] : &app->loading;
}

void app_compare(App *app, const Strings *arms)
{
    app_close_pages(app);
    notebook_close(&app->notebook);
    session_close(&app->session);
    for (Tab tab = 0; tab < TAB_COUNT; tab++) {
        if (tab != TAB_RUNS) {
            table_view_clear(&app->tabs[tab].table);
            pane_view_free(&app->tabs[tab].pane);
        }
    }
    feed_open(&app->session.feed, app->runs.connection, arms, app->options->refresh);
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
