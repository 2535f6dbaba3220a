#include "tui/state/page.h"

void hints_add(Hints *hints, Action action, const char *label)
{
    if (hints->count < COUNT_OF(hints->items))
        hints->items[hints->count++] = (Hint){action, label};
}

void hints_add_all(Hints *hints, const Action *actions)
{
    for (; *actions != ACTION_NONE; actions++)
        hints_add(hints, *actions, NULL);
}

void page_release(Page *page)
{
    table_view_free(&page->table);
    pane_view_free(&page->pane);
    job_drop(&page->fetch.job);
    job_drop(&page->fetch.last_good);
}

Page *page_with_table(const Page *page)
{
    while (page && !page->ops->gutter)
        page = page->parent;
    return (Page *)page;
}

PaneSource page_selected_row(const Page *page, const App *app)
{
    (void)app;
    const TableView *view = &page_with_table(page)->table;
    const Row *row = table_view_row(view);
    if (!row || row->kind == ROW_TEXT)
        return (PaneSource){0};
    return (PaneSource){.owner = view->table,
                        .runs = view->source.runs,
                        .run = row->kind == ROW_RUN ? row->item : NULL,
                        .comparison = view->source.comparison,
                        .treatment = view->source.treatment,
                        .row = row,
                        .shard = row->kind == ROW_SHARD ? row->item : NULL};
}
