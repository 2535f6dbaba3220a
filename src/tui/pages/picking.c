#include "tui/pages/picking.h"

#include "base/os/timestamp.h"
#include "tui/state/app.h"

#include <string.h>

static char arm_letter(size_t arm)
{
    return arm < 26 ? (char)('A' + arm) : '#';
}

static Style arm_style(size_t arm)
{
    return (arm ? MEANING_TREATMENT : MEANING_BASELINE) | STYLE_BOLD;
}

static Pickable pickable_of(const App *app, const Row *row)
{
    const Job *job = row_job(row);
    if (job)
        return (Pickable){job->name, job->arm, "", NULL, job->state};
    const Run *run = row->item;
    job = row_job(page_row(app->runs_tab));
    return (Pickable){run->name, run->arm, run->job, job ? job->arm : NULL, run->state};
}

/* The last good job before the selected one, among the newest jobs or else those found. */
static const Job *suggested_baseline(const App *app)
{
    const Job *job = row_job(page_row(app->front)), *baseline = NULL;
    if (!job || app->picks.all.count)
        return NULL;
    if (app->newest_jobs)
        baseline = job_list_baseline(app->newest_jobs, job);
    return baseline ? baseline : job_list_baseline(app->runs_tab->table.table->listing.owner, job);
}

Gutter picking_gutter(const Row *row, const void *payload)
{
    const App *app = payload;
    Pickable pickable = pickable_of(app, row);
    const Pick *pick = picks_find(&app->picks, &pickable);
    const Job *suggested = suggested_baseline(app);
    Gutter result = {0};
    if (pick) {
        result.style = arm_style(pick->arm);
        result.text[0] = arm_letter(pick->arm);
        if (pick->arm == app->picks.arms)
            result.text[0] = pick->kind == PICK_PART ? ',' : '+';
    } else if (suggested && strcmp(suggested->arm, pickable.arm) == 0) {
        result = (Gutter){"a", MEANING_BASELINE};
    }
    return result;
}

static void draw_suggestion(const App *app, Pen pen, const Job *baseline)
{
    const char *age = arena_printf(&pen.canvas->arena, " (%s old)",
                                   timestamp_age(timestamp_now() - baseline->started).text);
    pen_printf(&pen, ROLE_KEY, "  %s", keymap_key(&app->keymap, ACTION_SUGGESTED));
    pen_write(&pen, MEANING_PLAIN, " compares with ");
    Pen name = pen;
    name.end -= canvas_measure(pen.canvas, age);
    pen_write_name(&name, MEANING_BASELINE, baseline->name);
    pen.x = name.x;
    pen_write(&pen, MEANING_QUIET, age);
}

void picking_draw_banner(const App *app, Pen pen)
{
    const Picks *picks = &app->picks;
    static const char *const steps[] = {" PICK THE BASELINE ", " PICK THE TREATMENT ",
                                        " COMPARE OR PICK MORE "};
    size_t shown = picks->arms + (picks_marked(picks) > 0);
    pen_write(&pen, arm_style(picks->arms) | STYLE_INVERTED,
              steps[picks->arms < 2 ? picks->arms : 2]);
    if (suggested_baseline(app))
        draw_suggestion(app, pen, suggested_baseline(app));
    else if (shown == 0)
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

static void toggle_mark(App *app, const Pickable *run, PickKind kind)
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
static bool take_arm(App *app, const Pickable *run)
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
}

/* `baseline` may be NULL. */
static void open_at_once(App *app, const Job *baseline, const Pickable *run)
{
    Arena arena = {0};
    Strings arms = {0};
    if (baseline)
        LIST_PUSH(&arena, &arms, arena_strdup(&arena, baseline->arm));
    LIST_PUSH(&arena, &arms, arena_strdup(&arena, run->arm));
    app_compare(app, &arms);
    arena_free(&arena);
}

static void take_suggestion(App *app, const Pickable *run)
{
    if (suggested_baseline(app))
        open_at_once(app, suggested_baseline(app), run);
    else if (app->picks.all.count)
        runtime_say(&app->runtime, "You have begun to pick; %s undoes that",
                    keymap_key(&app->keymap, ACTION_BACK));
    else if (row_job(page_row(app->front)))
        runtime_say(&app->runtime, "No earlier job in this list finished the same pipelines");
    else
        runtime_say(&app->runtime, "A baseline is suggested only among jobs");
}

static bool act_on_run(App *app, const Pickable *run, Action action)
{
    switch (action) {
    case ACTION_OPEN:
        if (take_arm(app, run) && app->picks.arms > 1)
            open_comparison(app);
        return true;
    case ACTION_SUGGESTED:
        take_suggestion(app, run);
        return true;
    case ACTION_TRIAGE:
        open_at_once(app, NULL, run);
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
        toggle_mark(app, run, row_job(page_row(app->front)) ? PICK_TRIAL : PICK_JOB);
        return true;
    default:
        return false;
    }
}

bool picking_act(App *app, Action action)
{
    const Row *row = page_row(app->front);
    if (!row)
        return false;
    Pickable run = pickable_of(app, row);
    return act_on_run(app, &run, action);
}

void picking_hint(const App *app, Hints *hints)
{
    const Picks *picks = &app->picks;
    if (!page_row(app->front))
        return;
    Pickable run = pickable_of(app, page_row(app->front));
    bool has_marks = picks_marked(picks) > 0;
    if (has_marks)
        hints_add(hints, ACTION_OPEN, "take this and the marked");
    else if (picks->arms > 1 && !picks_find(picks, &run))
        hints_add(hints, ACTION_OPEN, "add this and compare");
    else
        hints_add(hints, ACTION_OPEN, picks->arms ? "compare" : "take baseline");
    if (picks->all.count == 0 && (run.state == RUN_FAILED || run.state == RUN_STOPPED))
        hints_add(hints, ACTION_TRIAGE, "why it died");
    if (picks->all.count)
        hints_add(hints, ACTION_MARK, "mark trials");
    if (has_marks)
        hints_add(hints, ACTION_MARK_PART, NULL);
    if (picks->arms)
        hints_add(hints, ACTION_ADD_TREATMENT, NULL);
}

void picking_hint_more(const App *app, Hints *hints)
{
    if (!page_row(app->front))
        return;
    Pickable run = pickable_of(app, page_row(app->front));
    if (app->picks.all.count == 0)
        hints_add(hints, ACTION_MARK, "mark trials");
    if (app->picks.all.count == 0 && run.state != RUN_FAILED && run.state != RUN_STOPPED)
        hints_add(hints, ACTION_TRIAGE, NULL);
    if (*run.job)
        hints_add(hints, ACTION_MARK_JOB, NULL);
    if (app->picks.arms)
        hints_add(hints, ACTION_SWAP, NULL);
}
