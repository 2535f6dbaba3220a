#include "tui/app/marking.h"

#include "view/tables/build.h"

static const Row *markable_row(const App *app)
{
    const Page *root = app_root(app);
    return root->view ? page_row(root) : NULL;
}

/* The ids of the chosen rows, and of the rows that stand under those that are headings. */
static Strings with_members(App *app, Arena *arena, const Row *chosen, size_t count)
{
    const TableView *view = &app_root(app)->table;
    Arrangement opened = view->arrangement;
    opened.unfolded = (Strings){0};
    opened.rows_only = true;
    Strings ids = {0};
    for (const Row *row = chosen; row < chosen + count; row++) {
        LIST_PUSH(arena, &ids, row->id);
        if (row->tier == TIER_HEADING)
            LIST_PUSH(arena, &opened.unfolded, row->id);
    }
    if (opened.unfolded.count == 0)
        return ids;
    const Table *table;
    Error error;
    if (table_build(&table, &view->table->listing, &opened, &error)) {
        runtime_complain(&app->runtime, "%s", error.message);
        return (Strings){0};
    }
    Strings members = {0};
    LIST_EACH (row, &table->rows)
        if (row->tier == TIER_ITEM)
            LIST_PUSH(arena, &members, row->id);
    strings_add_all(arena, &ids, &members);
    shared_release(table);
    return ids;
}

/* Marks them all, unless all are marked already. */
static void toggle(App *app, const Row *rows, size_t count)
{
    Arena arena = {0};
    Strings ids = with_members(app, &arena, rows, count);
    bool seen = false;
    LIST_EACH (id, &ids)
        seen |= !notebook_mark(&app->notebook, *id).seen;
    const char *subject = row_title(&arena, rows);
    if (count > 1)
        subject = "all rows shown";
    if (ids.count)
        runtime_say(&app->runtime, "%s: %s", seen ? "Seen" : "Not seen", subject);
    notebook_set_seen(&app->notebook, &ids, seen);
    arena_free(&arena);
}

void marking_toggle_row(App *app)
{
    if (markable_row(app))
        toggle(app, markable_row(app), 1);
}

void marking_toggle_all(App *app)
{
    const Table *table = app_root(app)->table.table;
    if (!markable_row(app))
        return;
    /* Sums follow the rows, and count those that the filter hides as well. */
    size_t count = table->rows.count;
    while (table->items_shown < table->items_total && count > 1 &&
           table->rows.items[count - 1].tier >= TIER_SUM)
        count--;
    toggle(app, table->rows.items, count);
}

static void accept_note(App *app, const char *text)
{
    notebook_set_note(&app->notebook, buffer_text(&app->prompt.subject), text);
}

void marking_ask_for_note(App *app)
{
    static const PromptOps ops = {.hints = "Enter|keep|Esc|cancel|Ctrl-U|clear",
                                  .accept = accept_note};
    const Row *row = markable_row(app);
    notebook_sync(&app->notebook); /* Another screen may just have written one. */
    if (row)
        prompt_open(&app->prompt, &ops, "Note:", notebook_mark(&app->notebook, row->id).note,
                    row->id);
}
