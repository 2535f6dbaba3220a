#include "tui/pages/details.h"

#include "tui/pages/common.h"

#include <string.h>

typedef struct ShardRequest {
    Loader *loader;
    const Shard *shard;
} ShardRequest;

static const void *selected_item(const Page *page, RowKind kind)
{
    const Row *row = table_view_row(&page_with_table(page)->table);
    return row && row->kind == kind ? row->item : NULL;
}

static const StageResult *stage_with_shards(const Page *page)
{
    const StageResult *stage = selected_item(page, ROW_STAGE);
    return stage && (stage->sides[SIDE_BASELINE].shards.count ||
                     stage->sides[SIDE_TREATMENT].shards.count)
               ? stage
               : NULL;
}

static const Failure *failure_with_shards(const Page *page)
{
    const Failure *failure = selected_item(page, ROW_FAILURE);
    return failure && failure->shards.count ? failure : NULL;
}

static bool act_on_detail(Page *page, App *app, Action action)
{
    if (page_act_on_pane(page, app, action))
        return true;
    if (action != ACTION_OPEN && action != ACTION_RIGHT)
        return false;
    if (stage_with_shards(page))
        app_push(app, &shards_page);
    else if (failure_with_shards(page))
        app_push(app, &shard_page);
    else if (pane_view_has_log(&page->pane) || selected_item(page, ROW_FAILURE))
        page->pane.shows_error = page->pane.opens_at_error = true;
    else if (selected_item(page, ROW_STAGE))
        runtime_say(&app->runtime, "There are no shards to show for this row");
    return true;
}

static void hint_pane(const Page *page, const App *app, Hints *hints)
{
    hints_add(hints, ACTION_BACK, NULL);
    if (pane_view_has_log(&page->pane)) {
        hints_add(hints, app->search.length ? ACTION_NEXT_MATCH : ACTION_SEARCH, NULL);
        hints_add(hints, ACTION_WRAP, page->pane.options.cuts_logs ? NULL : "no wrap");
    }
    if (page->parent->ops->gutter) {
        hints_add(hints, ACTION_NEXT_ROW, NULL);
        hints_add(hints, ACTION_MAXIMIZE, app->is_maximized ? "split" : NULL);
    }
    hints_add_all(hints, (Action[]){ACTION_EXPORT, ACTION_NEXT_PROBLEM, ACTION_MARK, ACTION_NOTE,
                                    ACTION_NONE});
}

static void hint_detail(const Page *page, const App *app, Hints *hints)
{
    if (stage_with_shards(page))
        hints_add(hints, ACTION_OPEN, "shards");
    else if (selected_item(page, ROW_FAILURE))
        hints_add(hints, ACTION_OPEN, "error lines");
    hint_pane(page, app, hints);
}

const PageOps detail_page = {.id = "pane",
                             .draw = page_draw_pane,
                             .act = act_on_detail,
                             .hints = hint_detail,
                             .subject = page_selected_row};

static void update_shards(Page *page, App *app)
{
    const StageResult *stage = selected_item(page->parent, ROW_STAGE);
    TableSource source = page_with_table(page->parent)->table.source;
    if (!stage) {
        table_view_clear(&page->table);
        return;
    }
    source.stage = stage;
    source.identity = stage->id;
    table_view_follow(&page->table, &app->runtime, &source);
}

static bool act_on_shards(Page *page, App *app, Action action)
{
    if (action != ACTION_OPEN && action != ACTION_RIGHT)
        return page_act_on_table(page, app, action);
    if (selected_item(page, ROW_SHARD))
        app_push(app, &shard_page);
    return true;
}

static void hint_shards(const Page *page, const App *app, Hints *hints)
{
    (void)page;
    (void)app;
    hints_add(hints, ACTION_OPEN, "attempts and logs");
    hints_add_all(hints, (Action[]){ACTION_BACK, ACTION_FILTER, ACTION_SORT_NEXT, ACTION_EXPORT,
                                    ACTION_NONE});
}

const PageOps shards_page = {.id = "rows",
                             .update = update_shards,
                             .draw = page_draw_table,
                             .act = act_on_shards,
                             .hints = hint_shards,
                             .name = "shards",
                             .gutter = page_mark_gutter};

static const Shard *requested_shard(const Job *job)
{
    return job ? ((const ShardRequest *)job->input)->shard : NULL;
}

static bool is_same_shard(const Shard *a, const Shard *b)
{
    return a && b && a->index == b->index && strcmp(a->execution->id, b->execution->id) == 0 &&
           strcmp(a->stage->name, b->stage->name) == 0;
}

static PaneSource shard_subject(const Page *page, const App *app)
{
    PaneSource source = page_selected_row(page, app);
    const Failure *failure = failure_with_shards(page);
    if (failure)
        source.shard = &failure->shards.items[page->choice % failure->shards.count];
    if (is_same_shard(source.shard, requested_shard(page->fetch.last_good)))
        source.detail = page->fetch.last_good->result;
    return source;
}

static int fetch_shard(Job *job)
{
    const ShardRequest *request = job->input;
    const Shard *shard = request->shard;
    const ShardDetail *detail = NULL;
    int status = loader_fetch_shard(&detail, request->loader, shard->execution, shard->stage,
                                    shard->index, &job->error);
    job->result = detail;
    return status;
}

/* A shard is fetched again only when its execution has been. */
static void update_shard(Page *page, App *app)
{
    ShardFetch *fetch = &page->fetch;
    if (job_is_done(fetch->job) && !fetch->job->status && fetch->last_good != fetch->job) {
        shared_release(fetch->last_good);
        fetch->last_good = shared_retain(fetch->job);
    }
    PaneSource source = shard_subject(page, app);
    const Shard *requested = requested_shard(fetch->job);
    if (!source.shard)
        return;
    page->pane.opens_at_error = source.shard->state != SHARD_DONE;
    if (is_same_shard(source.shard, requested) &&
        (requested->execution == source.shard->execution || !job_is_done(fetch->job)))
        return;
    job_drop(&fetch->job);
    fetch->job = job_new(fetch_shard, sizeof(ShardRequest));
    if (fetch->job) {
        const Connection *connection = app->session.feed.connection;
        *(ShardRequest *)fetch->job->input = (ShardRequest){connection->loader, source.shard};
        shared_hold(fetch->job, source.owner);
        job_start(fetch->job, connection->lane);
    }
}

static bool act_on_shard(Page *page, App *app, Action action)
{
    const Failure *failure = failure_with_shards(page);
    if (action == ACTION_RELOAD)
        job_drop(&page->fetch.job);
    if (action == ACTION_OPEN)
        page->pane.shows_error = true;
    else if (failure && action == ACTION_NEXT_ROW)
        page->choice++;
    else if (failure && action == ACTION_PREVIOUS_ROW)
        page->choice += failure->shards.count - 1;
    else
        return page_act_on_pane(page, app, action);
    return true;
}

static void hint_shard(const Page *page, const App *app, Hints *hints)
{
    const Failure *failure = failure_with_shards(page);
    if (page->pane.top > 0)
        hints_add(hints, ACTION_TOP, "attempts");
    if (failure)
        hints_add(hints, ACTION_BOTTOM, "memory");
    if (failure && failure->shards.count > 1)
        hints_add(hints, ACTION_NEXT_ROW, "next shard");
    hint_pane(page, app, hints);
}

const PageOps shard_page = {.id = "shard",
                            .update = update_shard,
                            .draw = page_draw_pane,
                            .act = act_on_shard,
                            .hints = hint_shard,
                            .subject = shard_subject};
