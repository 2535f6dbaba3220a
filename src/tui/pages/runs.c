#include "tui/pages/runs.h"

#include "tui/pages/common.h"
#include "view/rows/run.h"

#include <string.h>

static char arm_letter(size_t arm)
{
    return arm < 26 ? (char)('A' + arm) : '#';
}

static Style arm_style(size_t arm)
{
    return (arm ? MEANING_TREATMENT : MEANING_BASELINE) | STYLE_BOLD;
}

static const Run *selected_run(const App *app)
{
    const Row *row = table_view_row(&app->runs_tab->table);
    return row ? row->item : NULL;
}

static bool has_older(const App *app)
{
    const RunList *runs = app->runs.data;
    return runs && runs->has_older;
}

/* A source that cannot be listed leaves the old one in place. */
static void update_new_source(Page *page, App *app)
{
    feed_update(&app->new_source, &app->runtime, false);
    if (app->new_source.error.kind) {
        runtime_complain(&app->runtime, "%s", app->new_source.error.message);
        feed_close(&app->new_source);
    } else if (app->new_source.data) {
        feed_close(&app->runs);
        app->runs = app->new_source;
        app->new_source = (Feed){0};
        picks_clear(&app->picks);
        table_view_free(&page->table);
        app->runtime.message.text[0] = '\0';
    }
}

static void update(Page *page, App *app)
{
    update_new_source(page, app);
    if (app_root(app) == page)
        feed_update(&app->runs, &app->runtime, app->is_paused || runtime_is_typing(&app->runtime));
    if (app->runs.data) {
        Listing listing = listing_of_runs(app->runs.data);
        table_view_follow(&page->table, &app->runtime, &listing, NULL);
    }
}

static void draw(Page *page, App *app, Canvas *canvas, Rect area)
{
    if (app->runs.data)
        page_draw_table(page, app, canvas, area);
    else
        page_draw_waiting(page, app, canvas, area);
}

static Gutter gutter(const Row *row, const void *payload)
{
    const Picks *picks = &((const App *)payload)->picks;
    const Pick *pick = picks_find(picks, row->item);
    Gutter result = {0};
    if (pick) {
        result.style = arm_style(pick->arm);
        result.text[0] = arm_letter(pick->arm);
        if (pick->arm == picks->arms)
            result.text[0] = pick->kind == PICK_PART ? ',' : '+';
    }
    return result;
}

void runs_draw_banner(const App *app, Pen pen)
{
    const Picks *picks = &app->picks;
    static const char *const steps[] = {" PICK THE BASELINE ", " PICK THE TREATMENT ",
                                        " COMPARE OR PICK MORE "};
    size_t shown = picks->arms + (picks_marked(picks) > 0);
    pen_write(&pen, arm_style(picks->arms) | STYLE_INVERTED,
              steps[picks->arms < 2 ? picks->arms : 2]);
    if (shown == 0)
        pen_write(&pen, MEANING_PLAIN, "  the run from before your change");
    for (size_t arm = 0; arm < shown; arm++) {
        Pen share = pen;
        share.end = pen.x + (pen.end - pen.x) / (int)(shown - arm);
        pen_printf(&share, arm_style(arm), "  %c ", arm_letter(arm));
        pen_write_name(&share, MEANING_PLAIN, picks_arm(picks, &pen.canvas->arena, arm, true));
        pen.x = share.x;
    }
}

static void refuse_taken(App *app, const Pick *pick)
{
    runtime_say(&app->runtime, "That run is %s already. Move to another, or press %s to undo.",
                pick->arm ? "a treatment" : "the baseline", keymap_key(&app->keymap, ACTION_BACK));
}

static void toggle_mark(App *app, const Run *run, PickKind kind)
{
    const Pick *pick = picks_find(&app->picks, run);
    if (pick && pick->arm < app->picks.arms)
        refuse_taken(app, pick);
    else if (kind == PICK_JOB && !*run->job)
        runtime_say(&app->runtime, "This run's job is not known");
    else if (pick && (kind != PICK_JOB || pick->kind == PICK_JOB))
        picks_remove(&app->picks, pick);
    else
        picks_mark(&app->picks, run, kind);
}

/* An arm is the run under the cursor, with those marked. */
static bool take_arm(App *app, const Run *run)
{
    Picks *picks = &app->picks;
    const Pick *pick = picks_find(picks, run);
    if (!pick) {
        picks_mark(picks, run, PICK_TRIAL);
    } else if (picks_marked(picks) == 0) {
        if (pick->arm == 0 && picks->arms == 1)
            refuse_taken(app, pick);
        return picks->arms > 1;
    }
    picks->arms++;
    return true;
}

static void open_comparison(App *app)
{
    Strings arms = {0};
    Arena *arena = &app->picks.arena;
    for (size_t arm = 0; arm < app->picks.arms; arm++)
        LIST_PUSH(arena, &arms, picks_arm(&app->picks, arena, arm, false));
    app_compare(app, &arms);
    picks_clear(&app->picks);
}

static void load_older(App *app)
{
    if (!has_older(app)) {
        runtime_say(&app->runtime, "There are no older runs");
    } else if (!app->runs.is_asked) {
        app->runs.pages++;
        feed_reload(&app->runs);
    }
}

static bool act_on_run(App *app, const Run *run, Action action)
{
    switch (action) {
    case ACTION_OPEN:
        if (take_arm(app, run) && app->picks.arms > 1)
            open_comparison(app);
        return true;
    case ACTION_ADD_TREATMENT:
        take_arm(app, run);
        return true;
    case ACTION_SWAP:
        if (app->picks.arms > 1 || (app->picks.arms == 1 && take_arm(app, run)))
            picks_swap(&app->picks);
        return app->picks.arms > 0;
    case ACTION_MARK:
        toggle_mark(app, run, PICK_TRIAL);
        return true;
    case ACTION_MARK_PART:
        toggle_mark(app, run, PICK_PART);
        return true;
    case ACTION_MARK_JOB:
        toggle_mark(app, run, PICK_JOB);
        return true;
    default:
        return false;
    }
}

static bool act(Page *page, App *app, Action action)
{
    const Run *run = selected_run(app);
    bool is_at_end = page->table.cursor + 1 >= table_view_count(&page->table);
    bool moves_down = action == ACTION_DOWN || action == ACTION_PAGE_DOWN;
    if (action == ACTION_OLDER || (moves_down && is_at_end && has_older(app))) {
        load_older(app);
        return true;
    }
    return (run && act_on_run(app, run, action)) ||
           page_act_on_table(page, app, action == ACTION_SEARCH ? ACTION_FILTER : action) ||
           (action == ACTION_BACK && picks_undo(&app->picks));
}

static void hint_picking(const App *app, const Run *run, Hints *hints)
{
    const Picks *picks = &app->picks;
    bool has_marks = picks_marked(picks) > 0;
    if (has_marks)
        hints_add(hints, ACTION_OPEN, "take this and the marked");
    else if (picks->arms > 1 && !picks_find(picks, run))
        hints_add(hints, ACTION_OPEN, "add this and compare");
    else
        hints_add(hints, ACTION_OPEN, picks->arms ? "compare" : "take baseline");
    hints_add(hints, ACTION_MARK, "mark trials");
    if (has_marks)
        hints_add(hints, ACTION_MARK_PART, NULL);
    if (picks->arms)
        hints_add(hints, ACTION_ADD_TREATMENT, NULL);
    hints_add(hints, ACTION_SEARCH, "filter");
    if (has_older(app))
        hints_add(hints, ACTION_OLDER, NULL);
}

static void hint(const Page *page, const App *app, Hints *hints)
{
    if (selected_run(app))
        hint_picking(app, selected_run(app), hints);
    else if (has_older(app))
        hints_add(hints, ACTION_OLDER, NULL);
    if (table_view_is_filtered(&page->table))
        hints_add(hints, ACTION_BACK, "clear filter");
    else if (app->picks.all.count)
        hints_add(hints, ACTION_BACK, "undo");
    hints_add(hints, ACTION_SOURCE, NULL);
    hints_add(hints, ACTION_CLOSE, NULL);
    if (selected_run(app) && *selected_run(app)->job)
        hints_add(hints, ACTION_MARK_JOB, NULL);
    if (app->picks.arms)
        hints_add(hints, ACTION_SWAP, NULL);
}

const PageOps runs_page = {.update = update,
                           .draw = draw,
                           .act = act,
                           .hints = hint,
                           .subject = page_selected_row,
                           .gutter = gutter,
                           .is_table = true};

static void open_source(App *app, const char *text)
{
    if (!*text)
        return;
    Arena arena = {0};
    LoaderOptions options = app->loader_options;
    options.sources = (Strings){0};
    LIST_PUSH(&arena, &options.sources, app_expand_path(&arena, text));
    Connection *connection;
    Error error;
    if (strcmp(text, "-") == 0) {
        runtime_complain(&app->runtime, "Standard input can be named only on the command line");
    } else if (connection_open(&connection, &app->runtime, &options, &error)) {
        runtime_complain(&app->runtime, "%s", error.message);
    } else {
        feed_open(&app->new_source, connection, NULL, app->request->options->refresh);
        connection_close(connection);
        app_show_tab(app, app->runs_tab);
    }
    arena_free(&arena);
}

void runs_ask_for_source(App *app)
{
    static const PromptOps ops = {.hints = "Enter|open|Esc|cancel", .accept = open_source};
    prompt_open(&app->prompt, &ops, "Source (URL, folder, file or demo):", "", "");
}
