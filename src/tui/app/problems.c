#include "tui/app/problems.h"

#include "tui/pages/details.h"
#include "tui/pages/views.h"

static const Tab order[] = {TAB_FAILURES, TAB_STAGES, TAB_SERIES};

/* A row's place in the walk through those tabs. */
typedef struct Stop {
    size_t step; /* in `order` */
    size_t row;
} Stop;

typedef struct Problems {
    Arena arena;
    LIST(Stop) stops;
    size_t seen;
    bool is_filtered;
} Problems;

static void collect(Problems *problems, const App *app)
{
    for (size_t step = 0; step < COUNT_OF(order); step++) {
        const TableView *view = &app->tabs[order[step]].table;
        problems->is_filtered |= table_view_is_filtered(view);
        if (view->source.treatment != app->session.treatment)
            continue;
        for (size_t i = 0; i < table_view_count(view); i++) {
            const Row *row = &view->table->rows.items[i];
            if (row->is_problem && notebook_mark(&app->notebook, row->id).seen)
                problems->seen++;
            else if (row->is_problem)
                LIST_PUSH(&problems->arena, &problems->stops, (Stop){step, i});
        }
    }
}

static int compare_stops(Stop a, Stop b)
{
    if (a.step != b.step)
        return a.step < b.step ? -1 : 1;
    return (a.row > b.row) - (a.row < b.row);
}

/* False when the walk starts from one of its ends. */
static bool current_stop(Stop *stop, const App *app)
{
    const Page *root = app_root(app);
    for (size_t step = 0; app->walks_problems && step < COUNT_OF(order); step++) {
        if (root == &app->tabs[order[step]]) {
            *stop = (Stop){step, root->table.cursor};
            return true;
        }
    }
    return false;
}

static void go_to(App *app, Stop stop)
{
    bool keeps_pane = app->front->ops == &detail_page;
    app_show_tab(app, order[stop.step]);
    TableView *view = &app->front->table;
    table_view_step(view, (long)stop.row - (long)view->cursor);
    if (keeps_pane)
        app_push(app, &detail_page);
    app->walks_problems = true;
}

/* Goes to the treatment's next problem after `from`, which may be NULL; false if there is none. */
static bool visit(App *app, const Stop *from, int direction, Problems *problems)
{
    problems->stops.count = 0;
    collect(problems, app);
    size_t count = problems->stops.count;
    for (size_t i = 0; i < count; i++) {
        size_t index = direction > 0 ? i : count - 1 - i;
        if (!from || compare_stops(problems->stops.items[index], *from) == direction) {
            go_to(app, problems->stops.items[index]);
            runtime_say(&app->runtime, "Problem %zu of %zu", index + 1, count);
            return true;
        }
    }
    return false;
}

static void show_treatment(App *app, size_t treatment)
{
    app->session.treatment = treatment;
    app_update_pages(app);
}

static void begin_at_failure(App *app)
{
    const Comparison *comparison = app->session.comparison;
    for (size_t i = 0; i < comparison->contrasts.count; i++) {
        size_t treatment = (app->session.treatment + i) % comparison->contrasts.count;
        if (comparison->contrasts.items[treatment].stages.failures.count) {
            show_treatment(app, treatment);
            return;
        }
    }
}

void problems_step(App *app, int direction)
{
    if (!app->walks_problems)
        begin_at_failure(app);
    Stop stop;
    Problems problems = {0};
    bool is_found = visit(app, current_stop(&stop, app) ? &stop : NULL, direction, &problems);
    for (size_t i = 0; !is_found && i < app->session.comparison->contrasts.count; i++) {
        size_t count = app->session.comparison->contrasts.count;
        show_treatment(app, (app->session.treatment + (direction > 0 ? 1 : count - 1)) % count);
        is_found = visit(app, NULL, direction, &problems);
    }
    if (!is_found)
        runtime_say(&app->runtime, "No problems%s%s", problems.seen ? " left unseen" : "",
                    problems.is_filtered ? " among the filtered rows" : "");
    arena_free(&problems.arena);
}

static const Row *markable_row(App *app)
{
    const Page *root = app_root(app);
    const Row *row = root->ops == &view_page ? table_view_row(&root->table) : NULL;
    return row && row->kind != ROW_TEXT ? row : NULL;
}

void problems_toggle_seen(App *app)
{
    const Row *row = markable_row(app);
    if (!row)
        return;
    bool seen = !notebook_mark(&app->notebook, row->id).seen;
    Arena arena = {0};
    runtime_say(&app->runtime, "%s: %s", seen ? "Seen" : "Not seen", row_title(&arena, row));
    arena_free(&arena);
    notebook_set_seen(&app->notebook, row->id, seen);
}

static void accept_note(App *app, const char *text, const char *row)
{
    notebook_set_note(&app->notebook, row, text);
}

void problems_ask_for_note(App *app)
{
    static const PromptOps ops = {.hints = "Enter|keep|Esc|cancel|Ctrl-U|clear",
                                  .accept = accept_note};
    const Row *row = markable_row(app);
    notebook_sync(&app->notebook); /* Another screen may just have written one. */
    if (row)
        prompt_open(&app->prompt, &ops, "Note:", notebook_mark(&app->notebook, row->id).note,
                    row->id);
}
