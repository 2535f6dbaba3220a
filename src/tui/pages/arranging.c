#include "tui/pages/arranging.h"

#include "view/tables/keys.h"

#include <string.h>

/* Past this many rows, finding completions would make typing lag. */
enum { MOST_ROWS_TO_COMPLETE = 50000 };

static void ask(App *app, const PromptOps *ops, const char *label, const char *text)
{
    prompt_open(&app->prompt, ops, label, text ? text : "", text ? text : "");
    prompt_complete(&app->prompt, app);
}

/* An answer that was refused stays to be mended, and Esc still gives what was there before. */
static void insist(App *app, const PromptOps *ops, const char *text)
{
    const TableView *view = &app->front->table;
    Prompt *prompt = &app->prompt;
    if (view->is_pending || !view->error.kind || strcmp(text, buffer_text(&prompt->subject)) == 0)
        return;
    runtime_complain(&app->runtime, "%s", view->error.message);
    prompt_open(prompt, ops, buffer_text(&prompt->label), text, buffer_text(&prompt->subject));
    prompt->is_suggestion = false;
    prompt_complete(prompt, app);
}

static const PromptOps filter_ops, groups_ops, columns_ops;

static void change_filter(App *app, const char *text)
{
    table_view_filter(&app->front->table, text);
}

static void accept_filter(App *app, const char *text)
{
    insist(app, &filter_ops, text);
}

static Strings complete_filter(App *app, Arena *arena, const char *text, size_t *start)
{
    const Table *table = app->front->table.table;
    if (!table || table->items_total > MOST_ROWS_TO_COMPLETE)
        return (Strings){0};
    return keys_complete(arena, &table->listing, text, start);
}

static const PromptOps filter_ops = {
    .hints = "Enter|keep|Esc|cancel|Tab|complete||text  KEY=V,V  KEY!=V  KEY>5%  !not",
    .change = change_filter,
    .accept = accept_filter,
    .cancel = change_filter,
    .complete = complete_filter};

void arranging_ask_for_filter(App *app)
{
    ask(app, &filter_ops, "Filter:", app->front->table.arrangement.filter);
}

/* The columns are others now, so the sort goes. */
static void regroup(App *app, const char *by, const char *columns)
{
    TableView *view = &app->front->table;
    Arrangement arrangement = {.filter = view->arrangement.filter,
                               .by = by && *by ? by : NULL,
                               .columns = columns && *columns ? columns : NULL};
    table_view_arrange(view, &arrangement);
}

/* The keys that begin like the last one typed, and are not among those before it. */
static Strings complete_key(const App *app, Arena *arena, const char *text, size_t *start,
                            bool for_columns)
{
    const Table *table = app->front->table.table;
    const char *comma = strrchr(text, ',');
    *start = comma ? (size_t)(comma - text) + 1 : 0;
    Strings earlier = text_split(arena, arena_strndup(arena, text, *start), ',');
    Strings keys = table ? keys_to_fold(arena, &table->listing, for_columns) : (Strings){0};
    Strings words = {0};
    LIST_EACH (key, &keys)
        if (text_starts_with(*key, text + *start) && !strings_contain(&earlier, *key))
            LIST_PUSH(arena, &words, *key);
    return words;
}

static Strings complete_groups(App *app, Arena *arena, const char *text, size_t *start)
{
    return complete_key(app, arena, text, start, false);
}

static Strings complete_columns(App *app, Arena *arena, const char *text, size_t *start)
{
    return complete_key(app, arena, text, start, true);
}

static void change_groups(App *app, const char *text)
{
    regroup(app, text, app->front->table.arrangement.columns);
}

static void change_columns(App *app, const char *text)
{
    regroup(app, app->front->table.arrangement.by, text);
}

static void accept_groups(App *app, const char *text)
{
    insist(app, &groups_ops, text);
}

static void accept_columns(App *app, const char *text)
{
    insist(app, &columns_ops, text);
}

static const PromptOps groups_ops = {
    .hints = "Tab|next key|,|and another|Enter|keep|Ctrl-U|none|Esc|cancel",
    .change = change_groups,
    .accept = accept_groups,
    .cancel = change_groups,
    .complete = complete_groups};

static const PromptOps columns_ops = {.hints = "Tab|next key|Enter|keep|Ctrl-U|none|Esc|cancel",
                                      .change = change_columns,
                                      .accept = accept_columns,
                                      .cancel = change_columns,
                                      .complete = complete_columns};

static void ask_for_keys(App *app, const PromptOps *ops, const char *label, const char *keys)
{
    ask(app, ops, label, keys);
    if (app->prompt.completions.words.count || keys)
        return;
    prompt_close(&app->prompt);
    runtime_say(&app->runtime, "These rows have no dimension that varies");
}

void arranging_ask_for_groups(App *app)
{
    ask_for_keys(app, &groups_ops, "Group by:", app->front->table.arrangement.by);
}

void arranging_ask_for_columns(App *app)
{
    ask_for_keys(app, &columns_ops, "Columns of:", app->front->table.arrangement.columns);
}
