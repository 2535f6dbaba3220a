#include "tui/app/typeahead.h"

#include "tui/app/commands.h"
#include <string.h>

static bool has_failed_to_load(const App *app)
{
    return !app_has_data(app) && app_error(app);
}

static bool lacks_rows(const App *app)
{
    if (!app_has_data(app))
        return true;
    /* A key that follows a search is meant for what it finds. */
    const Feed *runs = &app->runs;
    if (app->front == app->runs_tab && !app->prompt.ops && runs->is_asked &&
        (runs->query.kind != runs->answered.kind ||
         strcmp(runs->query.search, runs->answered.search) != 0))
        return true;
    LIST_EACH (tab, &app->tabs)
        if (tab->table.is_pending && !tab->table.table)
            return true;
    return app->front->table.is_pending && !app->front->table.table;
}

/* Whether a worker has yet to finish what the last key asked for. */
static bool is_working(const App *app)
{
    const Page *list = page_with_table(app->front);
    return app->session.is_rejudging || app->session.is_asked ||
           (list && (list->table.is_pending || list->table.search));
}

/*
 * A slow load must not lock a person in. But behind other keys, `q` may be a letter of a filter,
 * or the end of a list of things to do; so there it needs a pause, and no question before it.
 */
static bool acts_without_data(App *app, int key)
{
    unsigned traits = action_table[app->keymap.actions[key]].traits;
    if (app->typed.count == 0 && traits & CHANGES_TAB && app->session.comparison)
        return true;
    if (app->typed.count == 0)
        return app->prompt.ops || app->front->ops->is_overlay || traits & (LEAVES | NEEDS_NO_DATA);
    LIST_EACH (earlier, &app->typed)
        if (action_table[app->keymap.actions[*earlier]].traits & ASKS)
            return false;
    return traits & LEAVES && !runtime_is_typing(&app->runtime);
}

void typeahead_press(App *app, KeyPress press)
{
    bool must_wait = app->typed.count > 0 || (lacks_rows(app) && !has_failed_to_load(app));
    if (!must_wait || press.key == KEYCODE_LOST || acts_without_data(app, press.key)) {
        app->typed.count = app->replayed = 0;
        commands_press(app, press);
    } else if (press.key != KEYCODE_CLICK) {
        LIST_PUSH(&app->arena, &app->typed, press.key);
        app->runtime.last_key = app->runtime.now;
    }
}

bool typeahead_replay(App *app)
{
    if (app->typed.count == 0)
        return false;
    if (has_failed_to_load(app)) {
        app->typed.count = app->replayed = 0;
        runtime_say(&app->runtime, "Nothing loaded, so the keys typed meanwhile were dropped");
        return false;
    }
    if (lacks_rows(app) || (is_working(app) && !app->prompt.ops))
        return false;
    int key = app->typed.items[app->replayed++];
    if (app->replayed == app->typed.count)
        app->typed.count = app->replayed = 0;
    commands_press(app, (KeyPress){.key = key});
    return true;
}
